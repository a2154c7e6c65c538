#include "catalog/words.h"

#include <ctype.h>

static bool in_word(unsigned char c)
{
    return isalnum(c) || c >= 0x80;
}

bool words_is_name_byte(char byte)
{
    return byte == '_' || in_word(byte);
}

/* As before the I of userID, and the C of XMLCode. */
static bool is_hump(struct str name, size_t at)
{
    unsigned char before = name.ptr[at - 1];
    unsigned char after = at + 1 < name.len ? name.ptr[at + 1] : ' ';

    return isupper((unsigned char)name.ptr[at]) && (!isupper(before) || islower(after));
}

struct words words_split(struct str name)
{
    struct words words = { 0 };

    for (size_t start = 0, end; start < name.len; start = end) {
        end = start + 1;
        if (!in_word(name.ptr[start]))
            continue;
        while (end < name.len && in_word(name.ptr[end]) && !is_hump(name, end))
            end++;
        if (words.count == WORDS_MAX)
            memmove(words.items, words.items + 1, --words.count * sizeof(*words.items));
        words.items[words.count++] = str_slice(name, start, end);
    }
    return words;
}

bool words_last_is(struct str name, const char *list)
{
    struct words words = words_split(name);

    return words.count && str_in_list_nocase(list, words.items[words.count - 1]);
}
