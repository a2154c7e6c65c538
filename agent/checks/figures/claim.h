/* A figure, with what the words around it say that it is. */
#pragma once

#include "agent/checks/figures/prose.h"

#define FIG_MAX_SETS 12
#define FIG_MAX_NOUNS 6

struct fig_claim {
    const struct fig_sentence *sentence;
    size_t at;
    const struct fig_item *item;
    const struct fig_numeral *numeral;
    struct fig_sentence heading;   /* Its column's, in a table. */
    size_t from, to;               /* The items of its clause, as far as the figures beside it. */
    uint64_t cues;                 /* Of those items, and of its table's headings. */
    uint64_t wider_cues;           /* With those of the clauses that lead up to it. */
    uint64_t nouns[FIG_MAX_NOUNS]; /* The keys of the words that say what it measures. */
    size_t noun_count;
    const struct fig_item *each; /* The word that makes it several rows' alike; or NULL. */
    int direction;               /* 1 for "more" or "rose", -1 for "less" or "fell", or 0. */
    bool compares;               /* It may be a difference or a change. */
    bool is_change;              /* It can be nothing else: "up 5%", "344 more". */
    bool is_multiple;            /* "3x", "3 times". */
    bool is_fraction;            /* "62% of Lyon's". */
    bool is_gap;                 /* "The difference is 344". */
    bool is_total;               /* "In total", "overall". */
    bool is_mean;                /* It may be an average, or so much per something. */
    bool is_linked;              /* It is the value of what goes before: "the highest is 860". */
    bool is_counting;            /* A noun follows: "3 cities". */
    bool is_unknown;   /* Its sentence is not in English, so its words may say anything. */
    bool is_reference; /* Something else is compared with it: "up from 860". */
    bool is_whole;     /* Something else is part of it: "out of 2,479". */
};

/* Without repeats or NULL. What does not fit is left out. */
struct fig_sets {
    struct fig_rows *sets[FIG_MAX_SETS];
    size_t count;
};

/* The rows of one result that a figure is about. */
struct fig_subject {
    struct fig_rows *own;   /* Those that its cell must be in; NULL if none is named. */
    struct fig_sets parts;  /* The same, name by name. */
    struct fig_sets others; /* What else is named, to compare the parts with. */
    struct fig_sets groups; /* What it may total, or be a share of. */
    bool loose;             /* It may also be about a row that is not named. */
    bool contrasted;        /* It is loose only because it follows "while" or "but". */
    bool near;              /* Its own clause names the rows. */
    struct str name;        /* As written, unless loose. */
};

void fig_claim_read(const struct fig_sentence *sentence, size_t at, struct fig_claim *claim);
/* Marks the columns that the figure may come from. True if its wording singles some out. */
bool fig_claim_columns(const struct fig_claim *claim, const struct fig_sheet *sheet, bool *allowed);
/* Whether the column's name says that it holds percentages or fractions. */
bool fig_column_is_rate(const struct fig_column *column);
bool fig_column_is_count(const struct fig_column *column);

void fig_subject_find(const struct fig_claim *claim, struct fig_sheet *sheet,
                      struct fig_subject *subject);
void fig_sets_add(struct fig_sets *sets, struct fig_rows *rows);

static inline bool fig_is_percent(const struct fig_numeral *numeral)
{
    return numeral->unit == FIG_PERCENT || numeral->unit == FIG_POINTS;
}

/* The item so many places after the figure, or before it. */
static inline const struct fig_item *fig_beside(const struct fig_claim *claim, int places)
{
    return fig_item_at(claim->sentence, claim->at + (size_t)places);
}
