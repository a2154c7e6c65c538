/* Cuts a statement into words exactly as the server does under the session's settings, in which
 * "x" is a name and a backslash escapes within a string. Whatever servers read differently from one
 * another is refused. Pure. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

enum my_kind {
    MY_NOTHING, /* Past either end. */
    MY_WORD,    /* A keyword or a name. */
    MY_NAME,    /* Quoted, or joined to a dot, and so no keyword. */
    MY_STRING,
    MY_NUMBER,
    MY_MARK, /* One character. */
};

struct my_token {
    enum my_kind kind;
    struct str text;    /* Of a name, without its quotes. */
    struct str written; /* Points into the statement. */
};

struct my_tokens {
    struct str text;
    struct my_token *items;
    size_t count;
    /* A server in another sql_mode would find other ends for its quotes. */
    bool depends_on_mode;
};

/* Leaves out comments. The text is NUL-terminated. */
MUST_USE bool my_tokens_read(struct arena *arena, struct str text, struct my_tokens *tokens,
                             struct err *err);

/* The index may be out of range, or have wrapped around. */
const struct my_token *my_token_at(const struct my_tokens *tokens, size_t at);
/* Whether it is that keyword, in any case, or that mark. */
bool my_token_is(const struct my_tokens *tokens, size_t at, const char *word);
/* The same for a list like " one two ", in lower case. */
bool my_token_in(const struct my_tokens *tokens, size_t at, const char *list);
/* Whether it could be a name. */
bool my_token_names(const struct my_tokens *tokens, size_t at);
/* Sets the error's position, and returns false. */
bool my_token_blame(const struct my_tokens *tokens, size_t at, struct err *err);

/* Whether the server might take one name for the other. How it folds letters beyond ASCII depends
 * on its version, and even on a table's width, so such letters are matched loosely. */
bool my_names_may_match(struct str a, struct str b);
