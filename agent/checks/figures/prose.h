/* An answer as sentences of words, marks, names of rows and numbers. */
#pragma once

#include "agent/checks/figures/cues.h"
#include "agent/checks/figures/labels.h"

struct fig_item {
    struct fig_token token; /* Its text covers the whole name or number. */
    uint64_t cues;
    struct fig_naming *namings;  /* Set if it names rows. */
    struct fig_numeral *numeral; /* Set if it is a figure. */
    bool vague;      /* A name that may not be meant as one, and so rules out no other row. */
    bool optional;   /* A number that may not be meant as a figure, and so is never flagged. */
    bool positional; /* The number in "top 5". */
    bool dated;
    unsigned echo;   /* In "524 (4.4%)", how far back the figure that this one restates is; or 0. */
    unsigned clause; /* Items of one clause share it. */
    unsigned cell;   /* The same for a table's cells, from 0. */
};

/* A sentence, or a row of a table. */
struct fig_sentence {
    struct fig_item *items;
    size_t count;
    uint64_t cues;
    const struct fig_sentence *previous;
    const struct fig_sentence *parent; /* The heading, outer list item or lead-in above it. */
    const struct fig_sentence *header; /* Set in a table's body. */
    bool opens;                        /* It starts its paragraph, list item or row. */
    bool listed;                       /* It is in a list or a table's body. */
    bool titles;                       /* All that is under it is about what it names. */
    bool foreign;                      /* It has words of a language other than English. */
    struct fig_sentence *next;
};

struct fig_reader {
    struct arena *arena;
    struct fig_sheet *sheets;
    size_t sheet_count;
    struct fig_labels labels;
};

/* The first sentence of a Markdown text; or NULL. */
struct fig_sentence *fig_prose_read(struct fig_reader *reader, struct str markdown);
/* Takes one sentence off rest, and fills in its items and cues. */
void fig_sentence_read(struct fig_reader *reader, struct str *rest, bool table_row,
                       struct fig_sentence *sentence);
/* Settles, from the words around each number, whether it is a figure and how it is hedged. */
void fig_sentence_settle(struct fig_reader *reader, struct fig_sentence *sentence);

/* Settles, from the whole text, its language and whether "1,204" and "1.204" are thousands. */
void fig_settle_conventions(const struct fig_reader *reader, struct fig_sentence *first);

/* An empty item beyond either end, so that callers may look around freely. */
static inline const struct fig_item *fig_item_at(const struct fig_sentence *sentence, size_t at)
{
    static const struct fig_item none;

    return sentence && at < sentence->count ? &sentence->items[at] : &none;
}

/* Whether the item is a figure with a quantity of its own. */
static inline bool fig_is_amount(const struct fig_item *item)
{
    return item->numeral && !item->positional && !item->optional;
}

/* "Over 100", "under 5%". */
static inline bool fig_is_bound(const struct fig_item *item)
{
    return item->numeral && !item->positional &&
           (item->numeral->hedge == FIG_OVER || item->numeral->hedge == FIG_UNDER);
}

/* Whether the item is one of a list like " one two ", whatever its case. */
bool fig_item_is(const struct fig_item *item, const char *list);
/* A table row's cell as a sentence of its own; empty if row is NULL or has no such cell. */
struct fig_sentence fig_cell_of(const struct fig_sentence *row, unsigned cell);
/* Whether the word is in the name of any result's column. */
bool fig_names_column(const struct fig_reader *reader, uint64_t key);
/* Whether any of the words is one of the column's name. */
bool fig_words_name(const struct fig_sentence *words, const struct fig_column *column);
