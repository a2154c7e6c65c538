#include "base/str.h"

#include <ctype.h>

#include "base/mem.h"

#define LONGEST_LISTED 64

bool str_eq_nocase(struct str a, struct str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (tolower((unsigned char)a.ptr[i]) != tolower((unsigned char)b.ptr[i]))
            return false;
    }
    return true;
}

bool str_is_nocase(struct str a, const char *b)
{
    return str_eq_nocase(a, str_of(b));
}

int str_cmp(struct str a, struct str b)
{
    int order = a.len && b.len ? memcmp(a.ptr, b.ptr, min_size(a.len, b.len)) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_starts(struct str s, struct str prefix)
{
    return str_eq(str_slice(s, 0, prefix.len), prefix);
}

bool str_ends(struct str s, struct str suffix)
{
    return s.len >= suffix.len && str_eq(str_from(s, s.len - suffix.len), suffix);
}

bool str_contains(struct str s, struct str part)
{
    return part.len == 0 || (s.len >= part.len && memmem(s.ptr, s.len, part.ptr, part.len));
}

struct str str_trim(struct str s)
{
    while (s.len && isspace((unsigned char)s.ptr[0]))
        s = str_from(s, 1);
    while (s.len && isspace((unsigned char)s.ptr[s.len - 1]))
        s.len--;
    return s;
}

bool str_cut(struct str s, char separator, struct str *before, struct str *after)
{
    const char *found = s.len ? memchr(s.ptr, separator, s.len) : NULL;
    size_t at = found ? (size_t)(found - s.ptr) : s.len;

    *before = str_slice(s, 0, at);
    *after = str_from(s, at + 1);
    return found != NULL;
}

bool str_next(struct str *rest, char separator, struct str *field)
{
    if (rest->len == 0)
        return false;
    str_cut(*rest, separator, field, rest);
    return true;
}

bool str_to_u64(struct str s, uint64_t *value)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < s.len; i++) {
        if (!isdigit((unsigned char)s.ptr[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, s.ptr[i] - '0', &sum))
            return false;
    }
    *value = sum;
    return s.len > 0;
}

char *str_dup(struct str s)
{
    char *copy = mem_realloc(NULL, s.len + 1);

    if (s.len)
        memcpy(copy, s.ptr, s.len);
    copy[s.len] = '\0';
    return copy;
}

bool str_in_list(const char *list, struct str word)
{
    char spaced[LONGEST_LISTED + sizeof("  ")];

    if (!word.len || word.len > LONGEST_LISTED || memchr(word.ptr, ' ', word.len) ||
        memchr(word.ptr, '\0', word.len))
        return false;
    spaced[0] = ' ';
    memcpy(spaced + 1, word.ptr, word.len);
    memcpy(spaced + 1 + word.len, " ", sizeof(" "));
    /* Unlike memmem, it builds no table for each call. */
    return strstr(list, spaced) != NULL;
}

bool str_in_list_nocase(const char *list, struct str word)
{
    char lower[LONGEST_LISTED];

    if (word.len > sizeof(lower))
        return false;
    for (size_t i = 0; i < word.len; i++)
        lower[i] = (char)tolower((unsigned char)word.ptr[i]);
    return str_in_list(list, (struct str){ lower, word.len });
}
