/* The rules that are the same in every dialect. */
#pragma once

#include "agent/sql/gateway.h"

/* Whether the catalog itself hides a table or a column. A live column may be hidden besides. */
bool rules_hide_anything(const struct catalog *catalog);
/* Whether the table's file says `hidden: false`, which lets a copy of hidden data be read. The
 * table may be NULL. */
bool rules_show_on_purpose(const struct catalog_table *table, struct str column);
/* Whether allowed_functions lists it, as name or schema.name. An empty schema matches any. */
bool rules_allow_function(const struct sql_config *config, struct str schema, struct str name);
