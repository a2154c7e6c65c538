/* One request: the commands that run it read-only and bounded, and the meaning of their results. */
#pragma once

#include "agent/db/collector.h"
#include "agent/db/postgres/link.h"
#include "agent/db/postgres/types.h"

enum pg_step {
    PG_STEP_BEGIN,
    PG_STEP_SETTINGS,
    PG_STEP_ROLE,
    PG_STEP_FUNCTION,
    PG_STEP_ROWS,
    PG_STEP_CLEAN_UP,
    PG_STEP_TYPES,
};

/* What is known of a connection. */
struct pg_peer {
    int server_version;
    bool skips_store; /* The user is the namesake of the store's schema. */
};

struct pg_job {
    const struct db_request *request;
    const char *time_zone;
    bool wants_proof; /* The server is to answer the first command at once. */
    struct pg_types *types;
    uint64_t sent_at_ns;
    bool was_aborted; /* An error has made the server skip the end of the batch. */
    struct collector collector;
    Oid *column_types;
    struct err err; /* The first failure. */
};

void pg_job_send(struct pg_job *job, struct pg_link *link, struct pg_peer peer);
/* What an aborted batch has skipped. The connection is unfit for reuse without it. */
void pg_send_clean_up(struct pg_link *link);
/* False if the rest of the batch is not worth waiting for, or the connection is unfit for reuse. */
MUST_USE bool pg_job_read(struct pg_job *job, enum pg_step step, const PGresult *result);

/* Whether the rows have arrived, but some of their types have no name yet. */
bool pg_job_lacks_types(const struct pg_job *job);
void pg_job_send_types(struct pg_job *job, struct pg_link *link);

/* Hands over the rows, or gives NULL with job->err set. */
MUST_USE struct db_rows *pg_job_take(struct pg_job *job);
