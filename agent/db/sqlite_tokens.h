/* A rough reading of a SQLite statement. What one reads is left for the engine to report. */
#pragma once

#include "base/arena.h"

struct token {
    struct str text; /* Without its quotes. */
    bool quoted;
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
/* Whether this token is the * of an EXISTS (SELECT * FROM ...) that compares no result column, and
 * so could as well be a 1. */
bool tokens_idle_star(struct tokens tokens, size_t at);
/* A copy in lower case, which is the same for all spellings of a name. */
struct str tokens_fold(struct arena *arena, struct str name);
