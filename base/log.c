#include "base/log.h"

#include <ctype.h>
#include <stdio.h>

void log_line(const char *format, ...)
{
    struct buf line = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&line, format, args);
    va_end(args);
    for (size_t i = 0; i < line.len; i++) {
        if (iscntrl((unsigned char)line.ptr[i]))
            line.ptr[i] = ' ';
    }
    fprintf(stderr, "assay: %s\n", buf_cstr(&line));
    buf_free(&line);
}

void log_err(const struct err *err)
{
    struct buf text = { 0 };

    err_write_text(&text, err);
    log_line("%s", buf_cstr(&text));
    buf_free(&text);
}
