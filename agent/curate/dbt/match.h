/* Finds the catalog's table for each of a project's nodes. */
#pragma once

#include "agent/curate/dbt/project.h"

/* One for each node, in the arena: NULL, with a warning, where there is none or it is in doubt. */
const struct catalog_table **dbt_match(struct arena *arena, const struct dbt_project *project,
                                       const struct catalog *catalog);
/* Ignores case and quotes. NULL if the table's file does not list it. */
const struct catalog_column *dbt_match_column(const struct catalog_table *table, struct str name);
