#include "agent/store/store.h"

#include <time.h>

#include "agent/store/job.h"

STAILQ_HEAD(job_list, store_job);

struct store {
    struct db_blocking *db;
    uv_thread_t thread;
    uv_async_t wake_loop;

    uv_mutex_t lock; /* Guards all that follows. */
    uv_cond_t wake_thread;
    struct job_list waiting, finished;
    bool closing;
};

const struct db_rows *store_query(struct store_job *job, struct db_blocking *db, const char *sql,
                                  const struct str *params)
{
    struct db_rows **rows = ARENA_PUSH(&job->arena, job->fetched, job->fetched_count);

    return db_blocking_run(db, sql, params, rows, &job->err) ? *rows : NULL;
}

struct str store_timestamp(struct arena *arena)
{
    struct timespec now;
    struct tm utc;
    char seconds[32];

    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof(seconds), "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    return arena_printf(arena, "%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

static void run_job(struct store *store, struct store_job *job)
{
    struct err *err = &job->err;

    if (db_blocking_begin(store->db, job->writes, err) &&
        db_blocking_end(store->db, job->run(job, store->db), err))
        return;
    if (err->code == ERR_INTERNAL) {
        err_set(err, ERR_INTERNAL, "the store failed: %s", err->message);
        err_hint(err, "Check that its disk is writable and has room.");
    }
}

static void work(void *ctx)
{
    struct store *store = ctx;

    for (;;) {
        uv_mutex_lock(&store->lock);
        while (STAILQ_EMPTY(&store->waiting) && !store->closing)
            uv_cond_wait(&store->wake_thread, &store->lock);
        struct store_job *job = STAILQ_FIRST(&store->waiting);
        if (job)
            STAILQ_REMOVE_HEAD(&store->waiting, link);
        uv_mutex_unlock(&store->lock);
        if (!job)
            return;

        run_job(store, job);
        uv_mutex_lock(&store->lock);
        STAILQ_INSERT_TAIL(&store->finished, job, link);
        uv_mutex_unlock(&store->lock);
        uv_async_send(&store->wake_loop);
    }
}

static void finish_jobs(uv_async_t *handle)
{
    struct store *store = handle->data;

    uv_mutex_lock(&store->lock);
    struct store_job *job = STAILQ_FIRST(&store->finished);
    STAILQ_INIT(&store->finished);
    uv_mutex_unlock(&store->lock);

    while (job) {
        struct store_job *next = STAILQ_NEXT(job, link);

        job->finish(job, job->err.code ? &job->err : NULL);
        for (size_t i = 0; i < job->fetched_count; i++)
            db_rows_unref(job->fetched[i]);
        arena_free(&job->arena);
        free(job);
        job = next;
    }
}

void store_submit(struct store *store, struct store_job *job)
{
    uv_mutex_lock(&store->lock);
    STAILQ_INSERT_TAIL(&store->waiting, job, link);
    uv_mutex_unlock(&store->lock);
    uv_cond_signal(&store->wake_thread);
}

static void on_closed(uv_handle_t *handle)
{
    struct store *store = handle->data;

    db_blocking_close(store->db);
    uv_cond_destroy(&store->wake_thread);
    uv_mutex_destroy(&store->lock);
    free(store);
}

struct store *store_open(uv_loop_t *loop, const char *path, struct err *err)
{
    struct db_blocking *db = db_blocking_open(path, err);

    if (!db || !store_migrate(db, path, err)) {
        if (!err->hint[0]) {
            err_set(err, ERR_INTERNAL, "cannot open the store: %s", err->message);
            err_hint(err, "Set ASSAY_STORE to sqlite:PATH, in a folder that Assay may write to.");
        }
        db_blocking_close(db);
        return NULL;
    }

    struct store *store = NEW(struct store);
    store->db = db;
    STAILQ_INIT(&store->waiting);
    STAILQ_INIT(&store->finished);
    uv_mutex_init(&store->lock);
    uv_cond_init(&store->wake_thread);
    uv_async_init(loop, &store->wake_loop, finish_jobs);
    store->wake_loop.data = store;

    int status = uv_thread_create(&store->thread, work, store);
    if (status < 0) {
        err_set(err, ERR_INTERNAL, "cannot start the store's thread: %s", uv_strerror(status));
        uv_close((uv_handle_t *)&store->wake_loop, on_closed);
        return NULL;
    }
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    uv_mutex_lock(&store->lock);
    store->closing = true;
    uv_mutex_unlock(&store->lock);
    uv_cond_signal(&store->wake_thread);
    uv_thread_join(&store->thread);
    uv_close((uv_handle_t *)&store->wake_loop, on_closed);
}
