/* Reads a question as clues: its words and phrases, each with the tables that it could mean. */
#pragma once

#include "catalog/search/index.h"

struct clue {
    double weight;
    struct posting *postings; /* One for each table, in no order. */
    size_t count;
};

struct clues {
    struct clue *items;
    size_t count;
};

/* They live in the arena. A word that fits no table is no clue. */
struct clues clues_find(struct arena *arena, const struct catalog *catalog, struct str question);
