#pragma once

#include "agent/sql/result.h"

/* Appends a result as a model sees it: its first rows, statistics where those are not all, and a
 * plain statement of whatever was cut. Under a private policy, its shape alone. */
void preview_write(struct buf *out, const struct sql_result *result, unsigned number,
                   unsigned policy);
