/* The commands that write a catalog's folder and keep it true. Each calls back once, on the loop.
 * None can be cancelled: they serve the command line, where the process ends instead. */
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
    struct report *report;   /* To be filled. */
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
