#include "base/json_write.h"

#include <inttypes.h>

#include "base/utf8.h"

static bool is_plain(unsigned char byte)
{
    return byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
}

/* Copies eight bytes, and tells whether all are plain. A byte's top bit ends up set only if it, or
 * one below it, is not. */
static bool copy_word(char *to, const char *from)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;

    memcpy(&word, from, sizeof(word));
    memcpy(to, &word, sizeof(word));
    uint64_t flags =
        word | (word - ones * 0x20) | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    return (flags & ones * 0x80) == 0;
}

/* Copies the plain bytes that the text starts with, and counts them. It needs room for the whole.
 */
static inline size_t copy_plain(char *to, struct str text)
{
    const size_t word = sizeof(uint64_t);
    size_t at = 0;

    while (at + word <= text.len && copy_word(to + at, text.ptr + at))
        at += word;
    if (at && at + word > text.len && copy_word(to + text.len - word, text.ptr + text.len - word))
        return text.len;
    for (; at < text.len && is_plain((unsigned char)text.ptr[at]); at++)
        to[at] = text.ptr[at];
    return at;
}

/* Writes the character that starts rest, which is not plain, and returns its length. */
static size_t write_special(struct buf *out, struct str rest)
{
    unsigned char byte = (unsigned char)rest.ptr[0];

    if (byte >= 0x80) {
        size_t length = utf8_char_len(rest);

        buf_add(out, length ? str_slice(rest, 0, length) : STR(UTF8_REPLACEMENT));
        return length ? length : 1;
    }
    buf_putc(out, '\\');
    if (byte == '\n')
        buf_putc(out, 'n');
    else if (byte == '\t')
        buf_putc(out, 't');
    else if (byte == '\r')
        buf_putc(out, 'r');
    else if (byte >= 0x20)
        buf_putc(out, (char)byte);
    else
        buf_printf(out, "u%04x", byte);
    return 1;
}

void json_write_escaped(struct buf *out, struct str text)
{
    for (size_t at = 0; at < text.len;) {
        size_t plain = copy_plain(buf_reserve(out, text.len - at), str_from(text, at));

        out->len += plain;
        at += plain;
        if (at < text.len)
            at += write_special(out, str_from(text, at));
    }
}

void json_write_str(struct buf *out, struct str text)
{
    char *to = buf_reserve(out, text.len + 1);

    *to++ = '"';
    size_t plain = copy_plain(to, text);
    out->len += 1 + plain;
    if (plain < text.len)
        json_write_escaped(out, str_from(text, plain));
    buf_putc(out, '"');
}

void json_comma(struct buf *out)
{
    if (out->len && out->ptr[out->len - 1] != '{' && out->ptr[out->len - 1] != '[')
        buf_putc(out, ',');
}

void json_key(struct buf *out, const char *key)
{
    json_comma(out);
    buf_putc(out, '"');
    buf_puts(out, key);
    buf_add(out, STR("\":"));
}

void json_put_str(struct buf *out, const char *key, struct str text)
{
    json_key(out, key);
    json_write_str(out, text);
}

void json_put_text(struct buf *out, const char *key, const char *text)
{
    json_put_str(out, key, str_of(text));
}

void json_put_int(struct buf *out, const char *key, int64_t value)
{
    json_key(out, key);
    buf_printf(out, "%" PRId64, value);
}

void json_put_bool(struct buf *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? STR("true") : STR("false"));
}

void json_put_raw(struct buf *out, const char *key, struct str json)
{
    json_key(out, key);
    buf_add(out, json);
}
