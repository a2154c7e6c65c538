#include "catalog/lines.h"

#include "base/utf8.h"

/* Of the line break at this offset, or 0. */
static size_t break_len(struct str text, size_t at)
{
    static const char *const breaks[] = {
        "\n", "\r\n", "\r", "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9",
    };

    if (at >= text.len || (text.ptr[at] >= ' ' && text.ptr[at] <= '~'))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(breaks); i++) {
        if (str_starts(str_from(text, at), str_of(breaks[i])))
            return strlen(breaks[i]);
    }
    return 0;
}

size_t lines_start(struct str text, size_t at)
{
    for (size_t before = at; before--;) {
        size_t len = break_len(text, before);

        if (len && before + len <= at)
            return before + len;
    }
    return 0;
}

size_t lines_end(struct str text, size_t at)
{
    while (at < text.len && !break_len(text, at))
        at++;
    return at;
}

size_t lines_next(struct str text, size_t at)
{
    at = lines_end(text, at);
    return at + break_len(text, at);
}

struct str lines_plain(struct arena *arena, struct str text)
{
    text = utf8_skip_bom(text);
    if (!str_contains(text, STR("\r")))
        return text;

    char *plain = ARENA_NEW(arena, char, text.len);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '\r')
            plain[len++] = text.ptr[i];
        else if (i + 1 == text.len || text.ptr[i + 1] != '\n')
            plain[len++] = '\n';
    }
    return (struct str){ plain, len };
}

unsigned lines_first_binary(struct str text)
{
    struct str line;

    for (unsigned number = 1; str_next(&text, '\n', &line); number++) {
        if (!utf8_valid(line) || str_contains(line, STR("\0")))
            return number;
    }
    return 0;
}
