/* Puts what a project says into the catalog's files, unsaved. It adds no table and no column, and
 * leaves alone what is hidden. Where a person has said otherwise, that stays and is a finding. */
#pragma once

#include "agent/curate/dbt/project.h"
#include "agent/curate/workspace.h"

/* Set the first two, and leave the rest zeroed. The folder has its catalog. */
struct dbt_merge {
    const struct dbt_project *project;
    struct workspace *folder;
    const struct catalog_table **tables; /* Each node's. */
    struct arena arena;
};

MUST_USE bool dbt_merge_tables(struct dbt_merge *merge, struct err *err);
MUST_USE bool dbt_merge_joins(struct dbt_merge *merge, struct err *err);
