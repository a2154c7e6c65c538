#include "base/buf.h"

#include <assert.h>
#include <stdio.h>

#include "base/mem.h"

void buf_grow(struct buf *buf, size_t extra)
{
    assert(extra < SIZE_MAX / 2 - buf->len);
    buf->cap = max_size(max_size(buf->cap * 2, 128), buf->len + extra);
    buf->ptr = mem_realloc(buf->ptr, buf->cap);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    char *end = buf_reserve(buf, 64);
    size_t room = buf->cap - buf->len;
    va_list again;

    va_copy(again, args);
    int length = vsnprintf(end, room, format, args);
    assert(length >= 0);
    if ((size_t)length >= room)
        vsnprintf(buf_reserve(buf, (size_t)length + 1), (size_t)length + 1, format, again);
    va_end(again);
    buf->len += (size_t)length;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

const char *buf_cstr(struct buf *buf)
{
    *buf_reserve(buf, 1) = '\0';
    return buf->ptr;
}

void buf_drop(struct buf *buf, size_t count)
{
    assert(count <= buf->len);
    buf->len -= count;
    if (buf->len && count)
        memmove(buf->ptr, buf->ptr + count, buf->len);
}

void buf_free(struct buf *buf)
{
    free(buf->ptr);
    *buf = (struct buf){ 0 };
}

void buf_add_quoted(struct buf *buf, struct str text, char quote)
{
    buf_putc(buf, quote);
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == quote)
            buf_putc(buf, quote);
        buf_putc(buf, text.ptr[i]);
    }
    buf_putc(buf, quote);
}
