/* What a search reads: for each term, the visible tables that it describes. */
#pragma once

#include "catalog/revision.h"
#include "catalog/search/lexicon.h"

struct posting {
    uint32_t table;
    float strength;   /* How much the table is about the term, below 1. */
    float name_share; /* How much of the table's name the term is. */
};

struct term {
    struct str stem;     /* Of a word; or two, with a space, that stand together in a name. */
    struct str spelling; /* A word with this stem in some name; empty if only prose has it. */
    uint32_t letters;    /* Of the spelling: see index_letters. */
    uint32_t count;
    struct posting *postings; /* In the order of the tables. */
};

struct link {
    uint32_t table;
    float strength;
};

struct indexed_table {
    uint32_t area;
    uint32_t link_count;
    struct link *links; /* To the tables that it joins. */
    struct str family;  /* Its name up to the first underscore, as in billing_; or empty. */
    bool is_copy;       /* Like orders_old: another table's name with an ending, and its columns. */
};

/* Schemas that joins connect: a question rarely reaches outside one. */
struct area {
    uint32_t table_count;
    float breadth; /* Its share of the catalog's vocabulary, 1 on average. */
};

struct search_index {
    struct map terms;
    const struct term **spelt; /* The terms that have a spelling. */
    size_t spelt_count;
    struct indexed_table *tables; /* One for each of the catalog's. */
    struct area *areas;
    size_t area_count;
};

/* Sets catalog.index. */
void index_prepare(struct catalog *catalog);
/* Fills in the areas' table counts, and the tables. */
void index_link_tables(struct catalog *catalog, struct search_index *index);

#define INDEX_OTHER_BYTE 1u
/* One bit for each letter from a to z that the word has, and that one for any other byte. */
uint32_t index_letters(struct str word);
/* Appends the stem of the term that two neighbouring words make. */
void index_write_pair(struct buf *out, const struct word *first, const struct word *second);
