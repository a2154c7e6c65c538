#include "sandbox/worker/text.h"

size_t text_count_newlines(struct str text)
{
    size_t count = 0, at = 0;

    /* A block of fixed size with a narrow sum is what the compiler turns into vector code. */
    for (; text.len - at >= 128; at += 128) {
        uint8_t in_block = 0;

        for (size_t i = 0; i < 128; i++)
            in_block += text.ptr[at + i] == '\n';
        count += in_block;
    }
    for (; at < text.len; at++)
        count += text.ptr[at] == '\n';
    return count;
}

size_t text_line_start(struct str text, size_t at)
{
    const char *newline = at ? memrchr(text.ptr, '\n', at) : NULL;

    return newline ? (size_t)(newline - text.ptr) + 1 : 0;
}

size_t text_line_end(struct str text, size_t at)
{
    const char *newline = at < text.len ? memchr(text.ptr + at, '\n', text.len - at) : NULL;

    return newline ? (size_t)(newline - text.ptr) + 1 : text.len;
}

struct str text_chomp(struct str line)
{
    line.len -= line.len && line.ptr[line.len - 1] == '\n';
    return line;
}

size_t text_decode(struct str text, wchar_t *character)
{
    if (text.len && (unsigned char)text.ptr[0] < 0x80) {
        *character = (unsigned char)text.ptr[0];
        return 1;
    }
    size_t length = mbrtowc(character, text.ptr, text.len, &(mbstate_t){ 0 });
    return length <= text.len ? length : 0;
}

bool text_take(struct str *text, const char *prefix)
{
    if (!str_starts(*text, str_of(prefix)))
        return false;
    *text = str_from(*text, strlen(prefix));
    return true;
}

bool text_take_number(struct str *text, uint64_t *number)
{
    struct str digits = { text->ptr, 0 };

    for (; text_starts_with_any(*text, "0123456789"); digits.len++)
        *text = str_from(*text, 1);
    if (digits.len && !str_to_u64(digits, number))
        *number = UINT64_MAX;
    return digits.len > 0;
}

bool text_starts_with_any(struct str text, const char *bytes)
{
    return text.len && text.ptr[0] && strchr(bytes, text.ptr[0]);
}
