/* MariaDB publishes no cost, and MySQL's is in units of its own, so this counts rows. */
#pragma once

#include "agent/db/rows.h"

/* The rows that a plan visits, from those of EXPLAIN. Negative if it cannot be told. */
double my_cost_estimate(const struct db_rows *plan);
