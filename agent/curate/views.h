/* Finds the views, and columns of views, that a catalog lists but the gateway refuses because they
 * depend on hidden data. The gateway itself is asked, so the two cannot disagree. */
#pragma once

#include "agent/curate/report.h"
#include "agent/sql/gateway.h"

/* Set the first four, and leave the rest zeroed. What it allocates lives in the report. */
struct views {
    struct sql_gateway *gateway;
    const char *folder;
    struct report *report;
    bool mend; /* Hides them in their files. Otherwise they are findings. */

    struct catalog *catalog;
    struct view_probe *probes;
    size_t count, next;
    uv_loop_t *loop;
    uv_work_t work;
    bool saved;
    struct err err;
    void (*done)(void *ctx, const struct err *err);
    void *ctx;
};

/* For each of the survey's tables, whether it is a view whose definition may lead to something
 * hidden; NULL if none is. */
const bool *views_suspect(struct survey *survey);
/* The catalog must last until the callback. */
void views_gather(struct views *views, const struct survey *survey, const bool *suspects,
                  struct catalog *catalog);
void views_start(uv_loop_t *loop, struct views *views,
                 void (*done)(void *ctx, const struct err *err), void *ctx);
