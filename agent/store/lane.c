/* Runs jobs in transactions, off the loop. */
#include "agent/store/state.h"

#define RETRY_FOR_NS (15 * 1000000000ULL)
#define RETRY_AFTER_MS 200

static bool run(struct lane *lane, struct store_job *job)
{
    job->err = (struct err){ 0 };
    job->announced = NULL;
    job->announced_count = 0;
    return job->run(job, lane->db);
}

static void run_alone(struct lane *lane, struct store_job *job)
{
    if (db_blocking_begin(lane->db, job->writes, &job->err))
        (void)!db_blocking_end(lane->db, run(lane, job), &job->err);
}

/* Runs waiting jobs and then last, which may be NULL, under one commit. */
static void run_group(struct lane *lane, struct job_list *waiting, struct store_job *last)
{
    struct db_blocking *db = lane->db;
    struct store_job *job;
    struct err err = { 0 };
    bool ok = db_blocking_begin(db, true, &err);

    for (job = STAILQ_FIRST(waiting); ok && job; job = STAILQ_NEXT(job, link)) {
        ok = run(lane, job);
        if (!ok)
            err = job->err;
    }
    ok = ok && db_blocking_flush(db, &err);

    bool last_ran = ok && last;
    if (last_ran)
        ok = run(lane, last);
    if (db_blocking_end(db, ok, &err))
        return;

    /* An outage fails them all. Any other failure is one job's, and must spare the rest. */
    bool is_outage = store_is_outage(&err);
    for (job = STAILQ_FIRST(waiting); job; job = STAILQ_NEXT(job, link)) {
        if (is_outage)
            job->err = err;
        else
            run_alone(lane, job);
    }
    if (!last || (last_ran && !ok))
        return;
    if (last_ran || is_outage)
        last->err = err;
    else
        run_alone(lane, last);
}

static void persist(struct lane *lane, struct store_job *job)
{
    while (job->is_essential && store_is_outage(&job->err) && !lane->store->closing &&
           uv_hrtime() - job->submitted_ns < RETRY_FOR_NS) {
        uv_sleep(RETRY_AFTER_MS);
        run_alone(lane, job);
    }
}

/* Takes the waiting jobs at the head of the queue, and gives the one after them, if any. */
static struct store_job *take(struct lane *lane, struct job_list *waiting)
{
    struct store *store = lane->store;
    struct store_job *job = NULL;

    uv_mutex_lock(&store->lock);
    while (STAILQ_EMPTY(&lane->queued) && !store->closing)
        uv_cond_wait(&lane->wake, &store->lock);
    for (int count = 0; count < LANE_MAX_GROUP && (job = STAILQ_FIRST(&lane->queued)); count++) {
        STAILQ_REMOVE_HEAD(&lane->queued, link);
        if (!job->may_wait)
            break;
        STAILQ_INSERT_TAIL(waiting, job, link);
        job = NULL;
    }
    uv_mutex_unlock(&store->lock);
    return job;
}

void lane_work(void *ctx)
{
    struct lane *lane = ctx;
    struct store *store = lane->store;

    for (;;) {
        struct job_list jobs = STAILQ_HEAD_INITIALIZER(jobs);
        struct store_job *last = take(lane, &jobs);
        /* A reader shares no commit, so that it still works when the disk is full. */
        bool shares = last && last->writes && !STAILQ_EMPTY(&jobs);

        if (!last && STAILQ_EMPTY(&jobs))
            return;
        if (!STAILQ_EMPTY(&jobs))
            run_group(lane, &jobs, shares ? last : NULL);
        if (last) {
            if (!shares)
                run_alone(lane, last);
            persist(lane, last);
            STAILQ_INSERT_TAIL(&jobs, last, link);
        }
        uv_mutex_lock(&store->lock);
        STAILQ_CONCAT(&store->finished, &jobs);
        uv_mutex_unlock(&store->lock);
        uv_async_send(&store->wake_loop);
    }
}
