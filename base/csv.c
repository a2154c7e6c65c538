#include "base/csv.h"

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

void csv_add_text(struct buf *out, struct str text)
{
    if (!text.ptr)
        return;

    struct str trimmed = str_trim(text);
    bool is_formula = trimmed.len && is_one_of(trimmed.ptr[0], "=+-@");
    bool needs_quotes = is_formula || text.len == 0;

    /* Spreadsheets in much of the world split at semicolons, and would start a new cell there. */
    for (size_t i = 0; i < text.len && !needs_quotes; i++)
        needs_quotes = is_one_of(text.ptr[i], ",;\"\t\r\n");
    if (!needs_quotes) {
        buf_add(out, text);
        return;
    }
    buf_puts(out, is_formula ? "\"'" : "\"");
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '"')
            buf_putc(out, '"');
        buf_putc(out, text.ptr[i]);
    }
    buf_putc(out, '"');
}
