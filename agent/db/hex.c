#include "agent/db/hex.h"

void db_write_hex(struct buf *out, struct str bytes)
{
    static const char digits[] = "0123456789abcdef";

    buf_puts(out, "\\x");
    for (size_t i = 0; i < bytes.len; i++) {
        buf_putc(out, digits[(unsigned char)bytes.ptr[i] >> 4]);
        buf_putc(out, digits[bytes.ptr[i] & 0xF]);
    }
}
