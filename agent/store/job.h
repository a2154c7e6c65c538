/* Private to agent/store. */
#pragma once

#include <sys/queue.h>

#include "agent/db/blocking.h"
#include "agent/store/store.h"

/* The first member of a larger struct from NEW, which the store frees after finish. */
struct store_job {
    bool writes;
    bool may_wait; /* For a fraction of a second, to share the commit of a later job. */
    bool (*run)(struct store_job *job, struct db_blocking *db); /* On the store's thread. */
    void (*finish)(struct store_job *job, const struct err *err);
    void *ctx;
    struct err err;
    struct arena arena;
    struct db_rows **fetched;
    size_t fetched_count;
    STAILQ_ENTRY(store_job) link;
};

void store_submit(struct store *store, struct store_job *job);

/* For run. The rows live as long as the job. NULL, with the job's err set, on failure. */
const struct db_rows *store_query(struct store_job *job, struct db_blocking *db, const char *sql,
                                  const struct str *params);

/* Now, as the store writes a time. */
struct str store_timestamp(struct arena *arena);

MUST_USE bool store_migrate(struct db_blocking *db, const char *path, struct err *err);
