/* Assay's own database. Jobs run off the loop, each wholly or not at all, and
 * cannot be cancelled. A job borrows its arguments until it calls back. */
#pragma once

#include "base/err.h"
#include "base/loop.h"

struct store;

/* Blocks while it opens sqlite:PATH or postgres://…, and brings the schema up to date. */
MUST_USE struct store *store_open(uv_loop_t *loop, const char *url, struct err *err);
/* The file's path, or the database's name and host. It holds no secret. */
const char *store_name(const struct store *store);
/* Whether replicas can share it, which is so on PostgreSQL. */
bool store_is_shared(const struct store *store);
/* Blocks while it runs the jobs that are left, which call back from inside it. */
void store_close(struct store *store);

typedef void (*store_cb)(void *ctx, const struct err *err);
