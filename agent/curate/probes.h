/* Finds the views, columns of views and generated columns that a catalog lists but the gateway
 * refuses because they depend on hidden data. The gateway itself is asked, so the two cannot
 * disagree. */
#pragma once

#include "agent/curate/report.h"
#include "agent/sql/gateway.h"

/* Set the first four, and leave the rest zeroed. What it allocates lives in the report. */
struct probes {
    struct sql_gateway *gateway;
    const char *folder; /* NULL for a catalog that lives in memory. */
    struct report *report;
    bool mend; /* Hides them in their files. Otherwise they are findings. */

    /* By the callback: NULL, or the catalog with them hidden. The reference is the caller's. */
    struct catalog *revised;

    struct catalog *catalog;
    struct probe *items;
    size_t count, next;
    struct sql_op *running;
    bool stopped;
    uv_loop_t *loop;
    uv_work_t work;
    bool settled;
    struct err err;
    void (*done)(void *ctx, const struct err *err);
    void *ctx;
};

/* For each of the survey's tables, whether it may show something hidden: a view whose definition
 * may lead there, or a table that hides a column. NULL if none may. */
const bool *probes_suspect(struct survey *survey);
/* The catalog must last until the callback. */
void probes_gather(struct probes *probes, const struct survey *survey, const bool *suspects,
                   struct catalog *catalog);
void probes_start(uv_loop_t *loop, struct probes *probes,
                  void (*done)(void *ctx, const struct err *err), void *ctx);
/* Hastens completion, keeping what has been found. */
void probes_stop(struct probes *probes);
