/* An engine's plan in one form for all engines, without what the catalog hides. The guard judges a
 * statement, but a plan also shows what the database adds to it: indexes, the bodies of views, and
 * row security policies. */
#pragma once

#include "agent/sql/gateway.h"

/* Appends the members "steps", "truncated" and "withheld"; see docs/workbench.md. */
void plan_put_steps(struct buf *out, const struct sql_plan *plan, const struct db *db,
                    const struct catalog *catalog);
/* Appends the member, unless the estimate is unknown. */
void plan_put_estimate(struct buf *out, const char *key, double estimate);
