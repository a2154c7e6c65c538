/* A growing run of bytes. A zeroed one is empty and ready. */
#pragma once

#include <stdarg.h>

#include "base/str.h"

struct buf {
    char *ptr;
    size_t len;
    size_t cap;
};

void buf_grow(struct buf *buf, size_t extra);

/* Room for extra bytes at the returned address; add what was written there to len. */
static inline char *buf_reserve(struct buf *buf, size_t extra)
{
    if (!buf->ptr || buf->cap - buf->len < extra)
        buf_grow(buf, extra);
    return buf->ptr + buf->len;
}

static inline void buf_add(struct buf *buf, struct str s)
{
    if (s.len)
        memcpy(buf_reserve(buf, s.len), s.ptr, s.len);
    buf->len += s.len;
}

static inline void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, str_of(text));
}

static inline void buf_putc(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

/* Valid until the buffer next changes. */
static inline struct str buf_str(const struct buf *buf)
{
    return (struct str){ buf->ptr ? buf->ptr : "", buf->len };
}

PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
PRINTF_LIKE(2, 0) void buf_vprintf(struct buf *buf, const char *format, va_list args);
/* Doubles any quote within the text, as SQL does. */
void buf_add_quoted(struct buf *buf, struct str text, char quote);
/* Puts a NUL after the contents, without counting it. */
const char *buf_cstr(struct buf *buf);
/* Removes the first count bytes. */
void buf_drop(struct buf *buf, size_t count);
/* Leaves the buffer empty and ready. */
void buf_free(struct buf *buf);
