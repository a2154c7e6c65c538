/* The workbench's history: the statements that a user ran, each with its latest outcome. */
#pragma once

#include "agent/store/store.h"

#define STORE_MAX_RUNS 200 /* Of one owner on one source. Older ones make room. */

struct store_run {
    struct str id; /* The same for the same statement. */
    struct str sql;
    struct str ran_at;
    struct str outcome; /* JSON. */
};

struct store_run_key {
    struct str owner, source;
};

typedef void (*store_runs_cb)(void *ctx, const struct store_run *runs, size_t count,
                              const struct err *err);

/* Copies its arguments and never calls back. A later listing includes it. */
void store_add_run(struct store *store, struct store_run_key key, const struct store_run *run);
/* Newest first. */
void store_list_runs(struct store *store, struct store_run_key key, store_runs_cb done, void *ctx);
/* Forgets one, or with an empty id all, and gives those that are left. */
void store_forget_runs(struct store *store, struct store_run_key key, struct str id,
                       store_runs_cb done, void *ctx);
