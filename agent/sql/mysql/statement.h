/* What a MySQL statement's text alone shows: that it is one query which only reads, and which
 * tables, functions and stars it holds. Nothing here has the server's grammar, so each list may
 * hold too much, but never too little. Pure. */
#pragma once

#include "agent/sql/mysql/tokens.h"

/* A name where a table may stand, or that is called. */
struct my_mention {
    struct str schema; /* Empty if it is unqualified. */
    struct str name;
    size_t at; /* Its first token. */
    /* For a table: */
    struct str alias;
    bool alias_unknown;
    bool may_be_cte; /* The statement has one of that name, which may not be in scope. */
    size_t block;    /* Numbers the SELECT whose FROM clause holds it. */
};

/* A *, a t.* or a TABLE t. That of count(*), and one whose columns EXISTS ignores, is left out. */
struct my_star {
    struct str qualifier; /* Empty if it takes all its block's tables. */
    size_t block;
    size_t at;
};

struct my_statement {
    struct my_tokens tokens; /* Without a final semicolon. */
    struct str query;        /* The text up to the last of them. */
    struct my_mention *tables;
    size_t table_count;
    struct my_mention *calls; /* Of anything but a keyword; see functions.h. */
    size_t call_count;
    struct my_star *stars;
    size_t star_count;
    size_t block_count;
};

/* The text is NUL-terminated. Takes time in proportion to it. Thread-safe. */
MUST_USE bool my_statement_read(struct arena *arena, struct str text,
                                struct my_statement *statement, struct err *err);
/* For a user's statement, before it is judged. A view's body is judged once, and may be larger. */
MUST_USE bool my_statement_check_size(const struct my_statement *statement, struct err *err);
/* Whether the qualifier could mean that mention of a table, in any of the statement's scopes. */
bool my_may_denote(struct str qualifier, const struct my_mention *table);
/* A star that may take that mention's columns; or NULL. */
const struct my_star *my_find_star(const struct my_statement *statement,
                                   const struct my_mention *table);
/* The first way to a column, or to its order, that does not name it, and its token; or NULL. */
const char *my_find_route(const struct my_statement *statement, size_t *at);
