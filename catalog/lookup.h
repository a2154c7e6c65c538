/* Finds what a person or a model means by a name. */
#pragma once

#include "catalog/catalog.h"

/* Without the spaces and quotes around it. */
struct str lookup_unquoted(struct str name);
/* Appends schema.table. */
void lookup_write_name(struct buf *out, const struct catalog_table *table,
                       struct str default_schema);
/* The name as a model is shown it wins; then schema.table, or the bare name, in any case. NULL if
 * it is hidden or absent. */
const struct catalog_table *lookup_table(const struct catalog *catalog, struct str default_schema,
                                         struct str name);
