/* What a model is told of a result. */
#pragma once

#include "agent/sql/result.h"

/* "none", "one" or "several": all that private mode tells of how many rows there are, since a
 * query can make their number any value. */
const char *preview_rough_count(const struct db_rows *rows);

/* Appends a result as a model sees it: its first rows, statistics where those are not all, and a
 * plain statement of whatever was cut. Under a private policy, its shape alone. */
void preview_write(struct buf *out, const struct sql_result *result, unsigned number,
                   unsigned policy);
