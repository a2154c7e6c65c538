/* Where a table's values come from, if not from its own rows: a generated column's expression, or
 * what a full-text table indexes. Each gives a query that reads the same, or NULL. */
#pragma once

#include "agent/db/sqlite_worker/stand_in.h"

const char *origin_of_rows(struct arena *arena, const struct stand_in *table);
const char *origin_of_column(struct arena *arena, const struct stand_in *table,
                             const struct stand_in_column *column);
