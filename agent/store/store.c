#include "agent/store/store.h"

#include "agent/store/state.h"
#include "base/log.h"

/* Above the limit of running turns, each of which has at most one job that it waits for. */
#define MAX_JOBS ((size_t)16384)
/* All that a crash can lose of the audit log. It also bounds the commits that entries cause. */
#define WAIT_MS 20
#define OWED_RETRY_MS 1000
#define LIMIT_S 10
#define SLOW_LIMIT_S 60

void store_job_clear(struct store_job *job)
{
    for (size_t i = 0; i < job->fetched_count; i++)
        db_rows_unref(job->fetched[i]);
    arena_free(&job->arena);
}

static struct lane *lane_of(struct store *store, const struct store_job *job)
{
    struct str key = job->key;
    bool is_shared = store_is_shared(store);

    /* A second writer on SQLite would only wait for the first. */
    if (str_eq(key, STORE_SLOW) && store->lane_count > LANE_SLOW && (is_shared || !job->writes))
        return &store->lanes[LANE_SLOW];
    if (!is_shared || !key.len)
        return &store->lanes[LANE_GENERAL];
    if (str_eq(key, STORE_LEASES))
        return &store->lanes[LANE_LEASES];
    return &store->lanes[LANE_FIRST_KEYED + map_hash(key) % (LANE_COUNT - LANE_FIRST_KEYED)];
}

static void retry_owed(struct store *store, size_t most);

static void owe(struct store *store, struct store_job *job)
{
    if (!job->is_owed && STAILQ_EMPTY(&store->owed))
        log_line("audit entries and usage wait for the store: %s", job->err.message);
    if (STAILQ_EMPTY(&store->owed))
        timer_start(store->owed_timer, OWED_RETRY_MS);
    store->owed_count += !job->is_owed;
    job->is_owed = true;
    STAILQ_INSERT_TAIL(&store->owed, job, link);
}

static void finish_job(struct store *store, struct store_job *job)
{
    store->unfinished--;
    if (job->may_wait)
        lane_of(store, job)->waiting_count--;
    /* The store is back, so the rest need not wait for the timer. */
    if (job->is_owed) {
        store->owed_count--;
        retry_owed(store, 1);
    }
    if (!job->err.code)
        topics_note(store, job->announced, job->announced_count);
    job->finish(job, job->err.code ? &job->err : NULL);
    store_job_clear(job);
    free(job);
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

        /* One that was shed has no time of submission. */
        if (job->may_wait && job->submitted_ns && store_is_outage(&job->err) && !store->gives_up)
            owe(store, job);
        else
            finish_job(store, job);
        job = next;
    }
}

static void release(struct lane *lane)
{
    if (STAILQ_EMPTY(&lane->held))
        return;
    uv_mutex_lock(&lane->store->lock);
    STAILQ_CONCAT(&lane->queued, &lane->held);
    uv_mutex_unlock(&lane->store->lock);
    uv_cond_signal(&lane->wake);
}

static void release_all(void *ctx)
{
    struct store *store = ctx;

    store->release_due = false;
    for (size_t i = 0; i < store->lane_count; i++)
        release(&store->lanes[i]);
}

static void shed(struct store *store, struct store_job *job)
{
    err_set(&job->err, ERR_BUSY, "the store has more work queued than it can take");
    err_hint(&job->err, "Try again shortly.");
    job->err.retry_after_s = 1;
    uv_mutex_lock(&store->lock);
    STAILQ_INSERT_TAIL(&store->finished, job, link);
    uv_mutex_unlock(&store->lock);
    uv_async_send(&store->wake_loop);
}

static void enqueue(struct lane *lane, struct store_job *job)
{
    struct store *store = lane->store;

    job->submitted_ns = uv_hrtime();
    STAILQ_INSERT_TAIL(&lane->held, job, link);
    if (!job->may_wait) {
        release(lane);
    } else if (!store->release_due) {
        store->release_due = true;
        timer_start(store->release_timer, WAIT_MS);
    }
}

static void retry_owed(struct store *store, size_t most)
{
    for (struct store_job *job; most-- && (job = STAILQ_FIRST(&store->owed));) {
        STAILQ_REMOVE_HEAD(&store->owed, link);
        enqueue(lane_of(store, job), job);
    }
}

/* One group at a time, so that a long outage does not keep the lanes from other work. */
static void on_owed_timer(void *ctx)
{
    struct store *store = ctx;

    retry_owed(store, LANE_MAX_GROUP);
    if (!STAILQ_EMPTY(&store->owed))
        timer_start(store->owed_timer, OWED_RETRY_MS);
}

/* An empty job, whose finish shows that the jobs before it in its lane are over. */
struct marker {
    struct store_job job;
    struct lane *follower_lane;
};

static bool run_marker(struct store_job *job, struct db_blocking *db)
{
    (void)job;
    (void)db;
    return true;
}

static void on_marker(struct store_job *job, const struct err *err)
{
    struct store_job *follower = job->ctx;

    (void)err;
    if (--follower->lanes_awaited == 0)
        enqueue(((struct marker *)job)->follower_lane, follower);
}

static void await_waiting(struct store *store, struct store_job *follower)
{
    for (size_t i = 0; i < store->lane_count; i++) {
        if (!store->lanes[i].waiting_count)
            continue;

        struct marker *marker = NEW(struct marker);
        *marker = (struct marker){ { .run = run_marker, .finish = on_marker, .ctx = follower },
                                   lane_of(store, follower) };
        follower->lanes_awaited++;
        store->unfinished++;
        enqueue(&store->lanes[i], &marker->job);
    }
}

void store_submit(struct store *store, struct store_job *job)
{
    struct lane *lane = lane_of(store, job);
    /* New work is refused well before the records of work that is done, but not for those that are
     * owed: a store that cannot be written may still be read. */
    size_t limit = job->may_wait ? 2 * MAX_JOBS : MAX_JOBS + store->owed_count;

    lane->waiting_count += job->may_wait;
    if (++store->unfinished > limit && !job->is_essential) {
        shed(store, job);
        return;
    }
    if (job->sees_waiting)
        await_waiting(store, job);
    if (!job->lanes_awaited)
        enqueue(lane, job);
}

static void start_lanes(struct store *store)
{
    store->closing = false;
    for (size_t i = 0; i < store->lane_count; i++) {
        /* It fails only for want of memory or the like, which is fatal everywhere. */
        if (uv_thread_create(&store->lanes[i].thread, lane_work, &store->lanes[i]) < 0)
            abort();
    }
}

/* Returns once they have run all that was submitted. */
static void stop_lanes(struct store *store)
{
    release_all(store);
    uv_mutex_lock(&store->lock);
    store->closing = true;
    uv_mutex_unlock(&store->lock);
    for (size_t i = 0; i < store->lane_count; i++)
        uv_cond_signal(&store->lanes[i].wake);
    for (size_t i = 0; i < store->lane_count; i++)
        uv_thread_join(&store->lanes[i].thread);
}

static void on_closed(uv_handle_t *handle)
{
    struct store *store = handle->data;

    for (size_t i = 0; i < store->lane_count; i++) {
        db_blocking_close(store->lanes[i].db);
        uv_cond_destroy(&store->lanes[i].wake);
    }
    uv_mutex_destroy(&store->lock);
    arena_free(&store->arena);
    free(store);
}

static void dispose(struct store *store)
{
    timer_free(store->release_timer);
    timer_free(store->owed_timer);
    timer_free(store->topics.timer);
    leases_close(store);
    uv_close((uv_handle_t *)&store->wake_loop, on_closed);
}

static void add_lane(struct store *store, struct db_blocking *db)
{
    struct lane *lane = &store->lanes[store->lane_count++];

    lane->store = store;
    lane->db = db;
    uv_cond_init(&lane->wake);
    STAILQ_INIT(&lane->held);
    STAILQ_INIT(&lane->queued);
}

static size_t lanes_wanted(const struct store *store)
{
    if (store_is_shared(store))
        return LANE_COUNT;
    /* No second connection can reach a database in memory. */
    return strcmp(store_name(store), ":memory:") == 0 ? 1 : LANE_SLOW + 1;
}

/* On PostgreSQL, each lane connects when it first has work. */
static bool add_lanes(struct store *store, const char *url, struct err *err)
{
    do {
        struct db_blocking *db = db_blocking_open(url, err);

        if (!db)
            return false;
        add_lane(store, db);
        db_blocking_set_limit(db, store->lane_count - 1 == LANE_SLOW ? SLOW_LIMIT_S : LIMIT_S);
    } while (store->lane_count < lanes_wanted(store));

    bool ok = store_migrate(store->lanes->db, err);
    db_blocking_set_limit(store->lanes->db, LIMIT_S);
    return ok;
}

const char *store_name(const struct store *store)
{
    return db_blocking_name(store->lanes->db);
}

bool store_is_shared(const struct store *store)
{
    return db_blocking_is_postgres(store->lanes->db);
}

struct store *store_open(uv_loop_t *loop, const char *url, struct err *err)
{
    struct store *store = NEW(struct store);

    store->loop = loop;
    store->leases.presence = -1;
    STAILQ_INIT(&store->finished);
    STAILQ_INIT(&store->owed);
    uv_mutex_init(&store->lock);
    uv_async_init(loop, &store->wake_loop, finish_jobs);
    store->wake_loop.data = store;
    store->release_timer = timer_new(loop, release_all, store);
    store->owed_timer = timer_new(loop, on_owed_timer, store);
    if (!add_lanes(store, url, err) || !topics_open(store, err) || !leases_open(store, err)) {
        dispose(store);
        return NULL;
    }
    start_lanes(store);
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    /* What has failed so far gets one more try. */
    finish_jobs(&store->wake_loop);
    store->gives_up = true;
    retry_owed(store, SIZE_MAX);
    for (;;) {
        stop_lanes(store);
        finish_jobs(&store->wake_loop);
        if (!store->unfinished)
            break;
        /* A job has submitted another as it finished. */
        start_lanes(store);
    }
    dispose(store);
}
