/* Rows as PostgreSQL's own text for a record, such as (1,"a b",), which no server alters. Pure. */
#pragma once

#include "agent/db/remote/payload.h"

/* The statement, made to give at most so many rows in that form, whatever its own LIMIT. */
struct str remote_records_query(struct arena *arena, struct str sql, size_t limit);
/* Turns that query's reply into the one that the statement should have had. */
MUST_USE bool remote_records_read(struct arena *arena, const struct remote_payload *records,
                                  struct remote_payload *plain, struct err *err);
