/* A PostgreSQL statement, parsed by the engine's own grammar and known to be one plain query. */
#pragma once

#include "base/json.h"

enum mention_kind {
    MENTION_FUNCTION,
    MENTION_OPERATOR,
    MENTION_TYPE,
    MENTION_FIELD, /* (value).name, which may be a call or a cast. */
};

/* A name that may make the engine run code. */
struct mention {
    enum mention_kind kind;
    struct str schema; /* Empty if it is unqualified. */
    struct str name;
    int location;
};

struct statement {
    struct str query;    /* The part of the text that holds it, with no semicolon. */
    const cJSON *select; /* The fields of its SelectStmt. */
    struct mention *mentions;
    size_t mention_count;
};

/* The text is NUL-terminated. Thread-safe, and needs 64 bytes of stack for each byte of text. */
MUST_USE bool statement_parse(struct arena *arena, struct str text, struct statement *statement,
                              struct err *err);
