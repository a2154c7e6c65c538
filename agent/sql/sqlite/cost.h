/* SQLite's planner publishes no cost, so this estimates the rows that a plan visits. */
#pragma once

#include "agent/db/rows.h"
#include "base/buf.h"

/* Adds a source to the query, at first empty, whose rows cost_estimate takes as sizes. */
void cost_ask_size(struct buf *query, struct str name, bool is_table);
/* Takes the rows of EXPLAIN QUERY PLAN. Sizes may be NULL. Negative if it cannot be told. */
double cost_estimate(struct arena *arena, struct str sql, const struct db_rows *plan,
                     const struct db_rows *sizes);
