#pragma once

#include "agent/db/schema.h"

/* Whether a type as a person might write it is true of the column: `int` of an integer, or
 * `varchar` of a character varying(20). */
bool types_agree(struct str written, const struct schema_column *column);
