/* The commands that write a catalog's folder and keep it true. Each calls back once, on the loop.
 * Only a check can be cancelled: the others serve the command line, where the process ends. */
#pragma once

#include "agent/curate/report.h"
#include "agent/sql/gateway.h"

/* Copied, but what it points to must last until the callback. */
struct curate_request {
    uv_loop_t *loop;
    struct db *db;
    struct sql_gateway *gateway;
    const char *folder;
    struct catalog *catalog; /* Optional, for curate_check alone: it stands in for the folder. */
    /* Optional, with a catalog: the one table to sample and report on. No query is planned. */
    const struct catalog_table *only;
    struct report *report;       /* To be filled. */
    survey_progress_cb progress; /* Optional. */
    void (*done)(void *ctx, const struct err *err);
    void *ctx;
};

/* Writes a new catalog. Fails with ERR_CONFLICT if the folder holds anything. */
void curate_init(const struct curate_request *request);
/* Adds what is new and corrects what changed. Deletes nothing: what is gone is a finding. */
void curate_sync(const struct curate_request *request);
/* Changes nothing. Also plans each verified and example query. */
void curate_check(const struct curate_request *request);

struct curate_op;

/* The same, for a caller that may cancel it. */
struct curate_op *curate_check_start(const struct curate_request *request);
/* Stops the reading of the database; planning, once begun, runs to its end. A loop_cb. */
void curate_cancel(void *op);
