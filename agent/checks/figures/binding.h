/* Which of a sentence's names a figure belongs to. */
#pragma once

#include "agent/checks/figures/claim.h"

/* The figure's names in one facet of one result. */
struct fig_binding {
    long facet;
    struct fig_sets names; /* Several if they are named together, or the wording is ambiguous. */
    struct fig_rows *run;  /* All the rows of "from January to March". */
    size_t distance;       /* In items. */
    bool listed;           /* The names are given together, as in "Lyon and Porto". */
    bool paired;           /* A list of names is matched by one of figures. */
    bool vague;
    bool near;
    struct str text;
};

/* False if nothing in or before the sentence names rows of that facet. */
bool fig_bind(const struct fig_claim *claim, struct fig_sheet *sheet, long facet,
              struct fig_binding *binding);
/* The rows that the item names in that facet; or NULL. */
struct fig_rows *fig_named(const struct fig_item *item, const struct fig_sheet *sheet, long facet);
/* The nearest of the last few sentences that names any of the sheet's rows; or NULL. */
const struct fig_sentence *fig_antecedent(const struct fig_sentence *sentence,
                                          const struct fig_sheet *sheet);
