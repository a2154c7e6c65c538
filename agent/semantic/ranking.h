/* An index's rows by nearness to a query, and the best of those that the asker turns out to see. */
#pragma once

#include "agent/semantic/statements.h"

struct ranking {
    const struct vector_set *set;
    float *similarities; /* For each row. */
    struct hit *untried; /* A heap, with the nearest first. */
    size_t untried_count;
    struct hit *best; /* Of the visible rows, nearest first. */
    size_t count, wanted;
    struct arena arena;
};

/* Compares the query with every row, so call it off the loop. */
void ranking_start(struct ranking *ranking, const struct vector_set *set,
                   const struct vector_query *query, size_t wanted);
/* Takes the nearest row that has not been tried. There must be one. */
struct hit ranking_next(struct ranking *ranking);
/* Notes that the asker sees the row with this key, which may be known already, or not indexed. */
void ranking_offer(struct ranking *ranking, struct str key);
/* Whether no untried row could be among the best. */
bool ranking_is_settled(const struct ranking *ranking);
