/* Finds the tables that a question is about. The index is built with the revision, so these are
 * quick enough for the loop, and safe on any thread. Nothing hidden is ever found. */
#pragma once

#include "catalog/catalog.h"

/* A question is read up to this length. */
#define SEARCH_MAX_QUESTION_BYTES (8 * KIB)
/* With a digest that is not whole and 1,500 tokens of instructions and tools, a brief of this size
 * keeps the first request under 8,000 tokens. */
#define SEARCH_BRIEF_TOKENS 3000

struct search_question {
    struct str text;
    /* NULL, or for each of the catalog's tables the similarity of its gist to the text. */
    const float *nearness;
};

struct search_hit {
    const struct catalog_table *table;
    double score; /* Above 0 and at most 1; comparable only within one search. */
};

/* Fills hits with up to max tables, likeliest first, and returns how many. */
size_t search_tables(const struct catalog *catalog, struct search_question question,
                     struct search_hit *hits, size_t max);

/* Appends, as text for a model and within max_tokens, the likely tables with their columns and
 * joins, and the glossary terms and verified queries that fit the question. It says what it cuts.
 */
void search_write_matches(struct buf *out, const struct catalog *catalog,
                          struct search_question question, size_t max_tokens);
/* The same, to go with a question; but nothing if the digest already holds the whole catalog. */
void search_write_brief(struct buf *out, const struct catalog *catalog,
                        struct search_question question, size_t max_tokens);

/* Appends a few words on what a visible table holds, to be embedded. No value is among them. */
void search_write_gist(struct buf *out, const struct catalog_table *table);
