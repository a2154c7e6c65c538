/* Periods, thresholds and limits that an answer restates from its SQL. */
#pragma once

#include "agent/checks/figures/claim.h"

struct fig_literals {
    struct fig_literal *items;
    size_t count;
};

void fig_literals_read(struct arena *arena, struct str sql, struct fig_literals *literals);
/* A phrase for the literal that the figure restates, in the same role; or NULL. */
const char *fig_literals_find(const struct fig_literals *literals, const struct fig_claim *claim);
/* For a figure like "€5 a day", how many days or such the SQL's first period has; or 0. */
double fig_literals_parts(const struct fig_literals *literals, const struct fig_claim *claim);
