#include "agent/db/dialect.h"

const char *dialect_text_type(enum db_engine engine)
{
    return engine == DB_MYSQL ? "char" : "text";
}

void dialect_write_string(struct buf *out, enum db_engine engine, struct str text)
{
    buf_putc(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\'' || (text.ptr[i] == '\\' && engine == DB_MYSQL))
            buf_putc(out, text.ptr[i]);
        buf_putc(out, text.ptr[i]);
    }
    buf_putc(out, '\'');
}
