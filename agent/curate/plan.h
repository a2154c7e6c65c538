/* Puts a catalog's verified and example queries through the gateway under LIMIT 0, so that the
 * guard judges them and the engine plans them, but reads no row. */
#pragma once

#include "agent/curate/report.h"
#include "agent/curate/workspace.h"
#include "agent/sql/gateway.h"

/* Set the first four, and leave the rest zeroed. What it allocates lives in the report. */
struct plan {
    struct sql_gateway *gateway;
    struct catalog *catalog;
    struct report *report;
    enum db_engine engine;

    struct plan_query *queries;
    size_t count, next;
    void (*done)(void *ctx, const struct err *err);
    void *ctx;
};

/* Blocks. */
MUST_USE bool plan_gather(struct plan *plan, const struct workspace *folder, struct err *err);
/* A query that fails is a finding. Only the loss of the database is an error. */
void plan_start(uv_loop_t *loop, struct plan *plan, void (*done)(void *ctx, const struct err *err),
                void *ctx);
