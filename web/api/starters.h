/* What the workbench offers to someone who writes SQL: the catalog's names as the source's dialect
 * spells them, and first queries on a table. Nothing hidden is in either. docs/workbench.md gives
 * the JSON. The source's catalog must have been prepared. */
#pragma once

#include "web/api/catalog_routes.h"

/* A catalog_work_fn, which cannot fail. */
bool starters_write_names(struct catalog_work *work, struct err *err);
/* ERR_NOT_FOUND if the table is absent or hidden. */
MUST_USE bool starters_write(struct buf *out, const struct source *source, struct str table,
                             struct err *err);
