/* Table search as the tool, the route and the command all give it. */
#pragma once

#include "catalog/search.h"

#define SEARCH_USUAL_LIMIT 10
#define SEARCH_LARGEST_LIMIT 10000

MUST_USE bool search_check_query(struct str query, struct err *err);
/* Appends {"tables": [{"name", "path", "score"}]}. */
void search_write_json(struct buf *out, const struct catalog *catalog, struct str default_schema,
                       struct search_question query, size_t limit);
