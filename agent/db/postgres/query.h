/* One request: the commands that run it read-only and bounded, and the meaning of their results. */
#pragma once

#include "agent/db/collector.h"
#include "agent/db/postgres/link.h"
#include "agent/db/postgres/types.h"

enum pg_step {
    PG_STEP_BEGIN,
    PG_STEP_SETTINGS,
    PG_STEP_FUNCTION,
    PG_STEP_ROWS,
    PG_STEP_CLEAN_UP,
    PG_STEP_TYPES,
};

struct pg_query {
    const struct db_request *request;
    const char *time_zone;
    struct pg_types *types;
    uint64_t sent_at_ns;
    struct collector collector;
    Oid *column_types;
    struct err err; /* The first failure. */
};

void pg_query_send(struct pg_query *query, struct pg_link *link, int server_version);
/* False if the rest of the batch is not worth waiting for, or the connection is unfit for reuse. */
MUST_USE bool pg_query_read(struct pg_query *query, enum pg_step step, const PGresult *result);
/* The next row, or an error in its place, was too large to receive. */
void pg_query_overflow(struct pg_query *query);

/* Whether the rows have arrived, but some of their types have no name yet. */
bool pg_query_lacks_types(const struct pg_query *query);
void pg_query_send_types(struct pg_query *query, struct pg_link *link);

/* Hands over the rows, or gives NULL with query->err set. */
MUST_USE struct db_rows *pg_query_take(struct pg_query *query);
