/* Makes statements at random from tests/cases/sql/grammar.txt. See the README there. */
#pragma once

#include "base/map.h"

struct grammar {
    struct arena *arena;
    struct map rules;
    uint64_t dice;
};

/* Keeps the alternatives that are for the engine, and for a local source only if it is one. */
void grammar_read(struct grammar *grammar, struct str text, const char *engine, bool is_local);
/* The same seed gives the same statement, NUL-terminated. */
struct str grammar_make(struct grammar *grammar, struct arena *arena, uint64_t seed);
