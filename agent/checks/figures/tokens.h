/* Splits text into words and marks. Answers, cells and column names all pass through here, so that
 * they compare alike whatever their case, accents, plurals and punctuation. */
#pragma once

#include "base/str.h"

struct fig_token {
    struct str text;
    uint64_t key;  /* A hash of the folded word without its plural ending; 0 for a mark. */
    uint64_t word; /* The same with the ending. */
    uint32_t mark; /* The character, with every dash but the long one as '-'; 0 for a word. */
    bool spaced;   /* White space comes before it. */
};

#define FIG_LONG_DASH 0x2014

/* Takes the next token off rest. Markdown's emphasis and escapes are passed over. */
bool fig_token_next(struct str *rest, struct fig_token *token);
/* The length of the space, of any width, that starts the text; or 0. */
size_t fig_space_len(struct str text);
/* The key of the first word. */
uint64_t fig_key_of(const char *word);

static inline bool fig_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool fig_is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool fig_is_letter(char c)
{
    return fig_is_capital(c) || (c >= 'a' && c <= 'z');
}

/* NUL past the end. */
static inline char fig_byte(struct str text, size_t at)
{
    return (char)(at < text.len ? text.ptr[at] : 0);
}

/* The key of a run of words, from that of the run so far, which starts as 0. */
static inline uint64_t fig_key_join(uint64_t run, uint64_t key)
{
    return (run ^ (run >> 29)) * 0x9E3779B97F4A7C15 + key;
}
