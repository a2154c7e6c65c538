/* Where the engines differ in the SQL that Assay composes. All take a name in double quotes. */
#pragma once

#include "agent/db/db.h"

/* The type that CAST makes text of. */
const char *dialect_text_type(enum db_engine engine);
void dialect_write_string(struct buf *out, enum db_engine engine, struct str text);
