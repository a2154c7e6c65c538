/* Scores each table on its own: by the chance that the question is about its area, and by how well
 * it answers the question within that area. */
#pragma once

#include "catalog/search/clues.h"

struct scored_table {
    uint32_t table;
    double area_chance; /* Against the likeliest area, so at most 1. */
    double merit;       /* Against the best table of its area, so at most 1. */
    double most_cover;  /* The most clue weight that any one table of its area covers. */
};

struct scores {
    struct scored_table *items; /* By area_chance times merit, best first. */
    size_t count;
};

/* They live in the arena. Without nearness, tables of an area that no clue touches are left out. */
struct scores scores_find(struct arena *arena, const struct catalog *catalog, struct clues clues,
                          const float *nearness);
