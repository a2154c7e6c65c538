/* A borrowed run of bytes, not necessarily NUL-terminated. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

struct str {
    const char *ptr;
    size_t len;
};

#define STR(literal) ((struct str){ "" literal, sizeof(literal) - 1 })
/* The arguments for printf's "%.*s". */
#define STR_ARG(s) (int)(s).len, ((s).ptr ? (s).ptr : "")

/* NULL gives a zeroed string. */
static inline struct str str_of(const char *text)
{
    return (struct str){ text, text ? strlen(text) : 0 };
}

static inline bool str_eq(struct str a, struct str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool str_is(struct str a, const char *b)
{
    return str_eq(a, str_of(b));
}

/* Both ends are clamped to the string. */
static inline struct str str_slice(struct str s, size_t from, size_t to)
{
    to = min_size(to, s.len);
    from = min_size(from, to);
    return s.ptr ? (struct str){ s.ptr + from, to - from } : (struct str){ 0 };
}

static inline struct str str_from(struct str s, size_t from)
{
    return str_slice(s, from, s.len);
}

/* These two ignore ASCII case. */
bool str_eq_nocase(struct str a, struct str b);
bool str_is_nocase(struct str a, const char *b);

/* Bytewise order. */
int str_cmp(struct str a, struct str b);
bool str_starts(struct str s, struct str prefix);
bool str_ends(struct str s, struct str suffix);
bool str_contains(struct str s, struct str part);
/* Whether the word is in a list like " one two ": a space at each end, no word over 64 bytes. */
bool str_in_list(const char *list, struct str word);
/* The same for a word in any case, and a list in lower case. */
bool str_in_list_nocase(const char *list, struct str word);
/* Drops ASCII white space from both ends. */
struct str str_trim(struct str s);

/* Splits at the first separator. Without one, before is all of s and the result is false. */
bool str_cut(struct str s, char separator, struct str *before, struct str *after);
/* Takes the next field off rest; false once rest is empty. */
bool str_next(struct str *rest, char separator, struct str *field);

/* Decimal digits only; false on anything else, or on overflow. */
MUST_USE bool str_to_u64(struct str s, uint64_t *value);

/* A NUL-terminated copy, for free(). */
MUST_USE char *str_dup(struct str s);

/* Copies the text, and gives its end there. Short text, as most cells are, goes as two words that
 * overlap, which is quicker than calling memcpy. */
static inline char *str_copy_to(char *to, struct str s)
{
    if (s.len >= 16 && s.len <= 32) {
        memcpy(to, s.ptr, 16);
        memcpy(to + s.len - 16, s.ptr + s.len - 16, 16);
    } else if (s.len >= 8 && s.len < 16) {
        memcpy(to, s.ptr, 8);
        memcpy(to + s.len - 8, s.ptr + s.len - 8, 8);
    } else if (s.len >= 4 && s.len < 8) {
        memcpy(to, s.ptr, 4);
        memcpy(to + s.len - 4, s.ptr + s.len - 4, 4);
    } else if (s.len) {
        memcpy(to, s.ptr, s.len);
    }
    return to + s.len;
}
