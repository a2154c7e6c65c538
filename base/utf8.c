#include "base/utf8.h"

#include <utf8proc.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

size_t utf8_char_len(struct str s)
{
    utf8proc_int32_t code_point;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)s.ptr, (utf8proc_ssize_t)s.len, &code_point);

    return length > 0 ? (size_t)length : 0;
}

static bool starts_with_ascii_word(struct str s)
{
    uint64_t word;

    if (s.len < sizeof(word))
        return false;
    memcpy(&word, s.ptr, sizeof(word));
    return (word & 0x8080808080808080) == 0;
}

bool utf8_valid(struct str s)
{
    for (size_t at = 0; at < s.len;) {
        if (starts_with_ascii_word(str_from(s, at))) {
            at += sizeof(uint64_t);
            continue;
        }
        size_t length = (unsigned char)s.ptr[at] < 0x80 ? 1 : utf8_char_len(str_from(s, at));

        if (length == 0)
            return false;
        at += length;
    }
    return true;
}

size_t utf8_count(struct str s)
{
    size_t count = 0;

    for (size_t i = 0; i < s.len; i++)
        count += !is_continuation(s.ptr[i]);
    return count;
}

struct str utf8_prefix(struct str s, size_t max)
{
    if (s.len <= max)
        return s;
    while (max > 0 && is_continuation(s.ptr[max]))
        max--;
    return str_slice(s, 0, max);
}

void utf8_add_shortened(struct buf *out, struct str s, size_t max)
{
    buf_add(out, utf8_prefix(s, max));
    if (s.len > max)
        buf_puts(out, "…");
}

struct str utf8_skip_bom(struct str s)
{
    return str_starts(s, STR("\xEF\xBB\xBF")) ? str_from(s, 3) : s;
}
