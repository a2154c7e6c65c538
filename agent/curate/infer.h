/* Guesses joins from names and types, within each schema, for tables that declare no foreign key.
 */
#pragma once

#include "agent/db/schema.h"

/* Adds them to the tables' joins, marked as inferred. */
void infer_joins(struct schema *schema);
bool infer_looks_like_id(struct str column);
