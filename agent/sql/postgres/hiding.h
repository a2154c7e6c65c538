/* What the catalog itself says about a live relation. Parents and children share rows, so what one
 * of them hides, the others do. */
#pragma once

#include "agent/sql/postgres/live.h"

/* These read the catalog that the schema is paired with. */

const struct catalog_table *hiding_entry(const struct sql_schema *schema,
                                         const struct live_object *relation);
/* Sets hidden[i] for each column that is hidden, or generated from one that is. True if the
 * relation as a whole is hidden. */
bool hiding_mark(const struct sql_schema *schema, struct live_object *relation, bool *hidden);
/* Whether any table or column of the database is hidden. */
bool hiding_anything(struct sql_schema *schema);
/* Whether it is part of Assay's own store, which is hidden whatever the catalog says. */
bool hiding_is_store(const struct sql_schema *schema, const struct live_object *relation);
