/* A rough reading of a SQLite statement. What one reads is left for the engine to report. */
#pragma once

#include "base/arena.h"

struct token {
    struct str text; /* Without its quotes. */
    bool quoted;
    struct str written;
};

struct tokens {
    struct token *items;
    size_t count;
};

/* Words, quoted names and single marks, which point into the text. Leaves out comments. A string
 * is an empty token. */
struct tokens tokens_read(struct arena *arena, struct str text);
/* The first token that spells the name, in any case; or NULL. */
const struct token *tokens_find(struct tokens tokens, struct str name);
/* Whether there is such a token, and it is that keyword or mark. */
bool tokens_is(struct tokens tokens, size_t at, const char *word);
/* The same for a list like " one two ", in lower case. */
bool tokens_in(struct tokens tokens, size_t at, const char *list);
/* The name that it spells, in lower case. In places SQLite takes even a string for one. */
struct str tokens_name(struct arena *arena, const struct token *token);
/* A copy in lower case, which is the same for all spellings of a name. */
struct str tokens_fold(struct arena *arena, struct str name);
/* MySQL makes its words of the same bytes. */
bool tokens_is_word_part(char c);
