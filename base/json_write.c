#include "base/json_write.h"

#include <assert.h>

#include <inttypes.h>

#include "base/utf8.h"

#define HALF sizeof(uint64_t)

static bool is_plain(unsigned char byte)
{
    return byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
}

/* Whether any of sixteen bytes is not plain. As signed, those from 0x80 are below 0x20 too. */
static inline bool has_special(const char *first_half, const char *second_half)
{
    typedef uint64_t halves __attribute__((vector_size(16)));
    typedef signed char lanes __attribute__((vector_size(16)));
    uint64_t first, second;

    memcpy(&first, first_half, HALF);
    memcpy(&second, second_half, HALF);

    lanes bytes = (lanes)(halves){ first, second };
    halves found = (halves)((bytes < 0x20) | (bytes == '"') | (bytes == '\\'));
    return found[0] | found[1];
}

/* Counts the plain bytes that the text starts with. */
static inline size_t count_plain(struct str text)
{
    size_t at = 0;

    while (at + 2 * HALF < text.len && !has_special(text.ptr + at, text.ptr + at + HALF))
        at += 2 * HALF;
    /* The last halves overlap each other, or what came before. */
    if (text.len >= HALF && text.len - at <= 2 * HALF &&
        !has_special(text.ptr + min_size(at, text.len - HALF), text.ptr + text.len - HALF))
        return text.len;
    while (at < text.len && is_plain((unsigned char)text.ptr[at]))
        at++;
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
        size_t plain = count_plain(str_from(text, at));

        buf_add(out, (struct str){ text.ptr + at, plain });
        at += plain;
        if (at < text.len)
            at += write_special(out, str_from(text, at));
    }
}

__attribute__((always_inline)) static inline void write_str(struct buf *out, struct str text)
{
    size_t plain = count_plain(text);
    char *to = buf_reserve(out, plain + 2);

    out->len += plain + 2;
    *to = '"';
    assert(plain <= text.len);
    *str_copy_to(to + 1, (struct str){ text.ptr, plain }) = '"';
    if (plain < text.len) {
        out->len--;
        json_write_escaped(out, str_from(text, plain));
        buf_putc(out, '"');
    }
}

void json_write_str(struct buf *out, struct str text)
{
    write_str(out, text);
}

void json_write_strs(struct buf *out, const struct str *texts, size_t count)
{
    buf_putc(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i)
            buf_putc(out, ',');
        if (texts[i].ptr)
            write_str(out, texts[i]);
        else
            buf_add(out, STR("null"));
    }
    buf_putc(out, ']');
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

void json_put_strs(struct buf *out, const char *key, const struct str *texts, size_t count)
{
    json_put_raw(out, key, STR("["));
    for (size_t i = 0; i < count; i++) {
        json_comma(out);
        json_write_str(out, texts[i]);
    }
    buf_putc(out, ']');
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
