/* Finds the rows that words name. */
#pragma once

#include "agent/checks/figures/sheet.h"

/* A facet is a way to pick rows: a column's index, or one of these. Names of one facet are
 * alternatives ("Lyon and Porto"), while names of different ones narrow ("Lyon in March"). */
enum {
    FIG_BY_DATE = -1,
    FIG_BY_YEAR = -2,
    FIG_BY_POSITION = -3,
};

/* What a name means in each result that knows it. */
struct fig_naming {
    struct fig_sheet *sheet;
    long facet;
    struct fig_rows *rows;
    struct fig_naming *next;
};

struct fig_labels {
    struct arena *arena;
    struct map whole; /* By the key of a label's words, or of the first few. */
    struct map parts; /* By the key of one word of a longer label, or of its initials. */
};

/* Indexes those text cells that the answer could be naming. */
void fig_labels_read(struct arena *arena, struct fig_sheet *sheets, size_t count, struct str answer,
                     struct fig_labels *labels);
/* The longest label that starts the text, and its length; or NULL. */
struct fig_naming *fig_labels_match(const struct fig_labels *labels, struct str text, size_t *len);
/* The labels that have this word among others; or NULL. */
struct fig_naming *fig_labels_with(const struct fig_labels *labels, uint64_t key);
/* Adds to a list, unless rows is NULL. */
void fig_naming_add(struct fig_naming **list, struct fig_sheet *sheet, long facet,
                    struct fig_rows *rows);
