/* Table search as the tool, the route and the command all give it. */
#pragma once

#include "catalog/catalog.h"

#define SEARCH_USUAL_LIMIT 10
#define SEARCH_LARGEST_LIMIT 10000

MUST_USE bool search_check_query(struct str query, struct err *err);
/* Appends schema.table. */
void search_write_name(struct buf *out, const struct catalog_table *table,
                       struct str default_schema);
/* Appends {"tables": [{"name", "path", "score"}]}. */
void search_write_json(struct buf *out, const struct catalog *catalog, struct str default_schema,
                       struct str query, size_t limit);
