/* Rows as PostgreSQL's own text for a record, such as (1,"a b",), which no server alters. Pure. */
#pragma once

#include "agent/db/remote/payload.h"

/* The statement, made to give its rows in that form. */
struct str remote_records_query(struct arena *arena, struct str sql);
/* Turns that query's reply into the one that the statement should have had. */
MUST_USE bool remote_records_read(struct arena *arena, const struct remote_payload *records,
                                  struct remote_payload *plain, struct err *err);
