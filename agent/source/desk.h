/* Takes a catalog's edits and file jobs between the store and the keeper. */
#pragma once

#include "agent/source/keeper.h"

struct desk;

struct desk_config {
    const char *source;
    struct store *store; /* NULL if there are no edits, and can be none. */
    struct shelf_config shelf;
    bool follows; /* It takes up others' edits, retires deployed ones, and accepts changes. */
    /* The news is borrowed, and NULL if the edits cannot be read. */
    void (*on_news)(void *ctx, struct shelf_news *news, const struct err *err);
    void *ctx;
};

/* Blocks as keeper_start does. */
MUST_USE struct desk *desk_open(uv_loop_t *loop, const struct desk_config *config, struct err *err);
/* Replaces the deployed files. News follows. */
void desk_deploy(struct desk *desk, struct catalog *deployed);
/* Takes over the job. Call after the first news. */
void desk_submit(struct desk *desk, struct file_job *job);
/* Jobs that have not begun fail. No news follows. */
void desk_close(struct desk *desk);
