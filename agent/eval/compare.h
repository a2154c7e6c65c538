/* Whether a result gives what the gold query's does. */
#pragma once

#include "agent/db/rows.h"

/* Each gold column must be some column of the result, whatever its name and place, and each row
 * must occur as often. Nothing matches a truncated result. Where order counts, ties are free. */
bool compare_results(const struct db_rows *gold, const struct db_rows *result, bool is_ordered);
