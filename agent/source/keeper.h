/* The thread that keeps a catalog in force. It reloads the catalog when the folder or the edits
 * change, and carries out file jobs between reloads, so that the two never overlap. */
#pragma once

#include <uv.h>

#include "agent/source/shelf.h"

struct keeper;

/* Called on the loop, the news before the job that led to it. */
struct keeper_events {
    void (*on_news)(void *ctx, struct shelf_news *news); /* The callee frees it. */
    void (*on_job)(void *ctx, struct file_job *job);
};

/* With a folder, it blocks while it places the watches. */
MUST_USE struct keeper *keeper_start(uv_loop_t *loop, const struct shelf_config *config,
                                     const struct keeper_events *events, void *ctx,
                                     struct err *err);
/* Replaces either or both; NULL leaves one as it is. News follows once both have been given. */
void keeper_give(struct keeper *keeper, struct catalog *deployed, struct catalog_edits *edits);
/* One at a time, after the first news. It sees all that was given before it. */
void keeper_submit(struct keeper *keeper, struct file_job *job);
/* Call while it has no job. No callback follows. */
void keeper_close(struct keeper *keeper);
