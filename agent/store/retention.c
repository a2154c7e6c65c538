#include "agent/store/retention.h"

#include "agent/store/job.h"
#include "base/log.h"
#include "base/timestamp.h"

#define SWEEP_MS 3600000
#define DAY_S INT64_C(86400)

struct retention {
    struct store *store;
    unsigned chat_days, audit_days;
    struct timer *timer; /* NULL once closed. */
    bool sweeping;
    bool found_some;
};

static bool delete_older(struct store_job *job, struct db_blocking *db, const char *sql,
                         unsigned days)
{
    struct retention *retention = job->ctx;

    if (days == 0)
        return true;

    const struct db_rows *deleted =
        store_query(job, db, sql, (struct str[]){ timestamp_in(&job->arena, -DAY_S * days) });
    retention->found_some |= deleted && deleted->row_count;
    return deleted != NULL;
}

/* A few at a time, so that turns are stored in between. The audit's ids follow its times. */
static bool sweep(struct store_job *job, struct db_blocking *db)
{
    struct retention *retention = job->ctx;

    retention->found_some = false;
    return delete_older(job, db,
                        "DELETE FROM chats WHERE updated_at < $1 AND id IN"
                        " (SELECT id FROM chats WHERE updated_at < $1 LIMIT 100) RETURNING id",
                        retention->chat_days) &&
           delete_older(job, db,
                        "DELETE FROM runs WHERE ran_at < $1 AND id IN"
                        " (SELECT id FROM runs WHERE ran_at < $1 LIMIT 2000) RETURNING id",
                        retention->chat_days) &&
           delete_older(job, db,
                        "DELETE FROM audit WHERE at < $1 AND id IN"
                        " (SELECT id FROM audit ORDER BY id LIMIT 2000) RETURNING id",
                        retention->audit_days);
}

static void on_swept(struct store_job *job, const struct err *err)
{
    struct retention *retention = job->ctx;

    retention->sweeping = false;
    if (err)
        log_line("old chats and audit entries stay for now: %s", err->message);
    if (retention->timer)
        timer_start(retention->timer, retention->found_some && !err ? 1 : SWEEP_MS);
    else
        free(retention);
}

static void start_sweep(void *ctx)
{
    struct retention *retention = ctx;
    struct store_job *job = NEW(struct store_job);

    *job = (struct store_job){
        .writes = true, .key = STORE_SLOW, .run = sweep, .finish = on_swept, .ctx = retention
    };
    retention->sweeping = true;
    store_submit(retention->store, job);
}

struct retention *retention_start(uv_loop_t *loop, struct store *store, unsigned chat_days,
                                  unsigned audit_days)
{
    struct retention *retention = NEW(struct retention);

    *retention =
        (struct retention){ store, chat_days, audit_days, timer_new(loop, start_sweep, retention) };
    if (chat_days || audit_days)
        start_sweep(retention);
    return retention;
}

void retention_close(struct retention *retention)
{
    if (!retention)
        return;
    timer_free(retention->timer);
    retention->timer = NULL;
    if (!retention->sweeping)
        free(retention);
}
