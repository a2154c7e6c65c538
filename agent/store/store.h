/* Assay's own database. Jobs run off the loop, each wholly or not at all, and
 * cannot be cancelled. A job borrows its arguments until it calls back. */
#pragma once

#include "base/err.h"
#include "base/loop.h"

struct store;

/* Blocks while it opens the SQLite file and brings its schema up to date. */
MUST_USE struct store *store_open(uv_loop_t *loop, const char *path, struct err *err);
/* Blocks while it runs the jobs that are left, which call back from inside it. */
void store_close(struct store *store);

typedef void (*store_cb)(void *ctx, const struct err *err);
