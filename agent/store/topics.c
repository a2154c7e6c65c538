/* A topic is a row with a version, polled while anything is watched. LISTEN would need a session,
 * which a transaction pooler does not give. */
#include "agent/store/topics.h"

#include "agent/store/state.h"
#include "base/timestamp.h"

#define POLL_MS 500

struct store_watch {
    const char *topic;
    loop_cb changed;
    void *ctx;
    bool is_due;
    LIST_ENTRY(store_watch) link;
};

static bool take_versions(struct store_job *job, const struct db_rows *rows)
{
    for (size_t i = 0; rows && i < rows->row_count; i++) {
        *ARENA_PUSH(&job->arena, job->announced, job->announced_count) =
            (struct topic_version){ db_cell(rows, i, 0), store_number_at(rows, i, 1) };
    }
    return rows != NULL;
}

bool store_announce(struct store_job *job, struct db_blocking *db, const char *topic)
{
    return take_versions(
        job, store_query(job, db,
                         "INSERT INTO topics (name, version) VALUES ($1, 1) ON CONFLICT (name)"
                         " DO UPDATE SET version = topics.version + 1 RETURNING name, version",
                         (struct str[]){ str_of(topic) }));
}

static bool read_versions(struct store_job *job, struct db_blocking *db)
{
    return take_versions(job, store_query(job, db, "SELECT name, version FROM topics", NULL));
}

static struct topic_version *known_version(struct store *store, struct str name)
{
    struct topics *topics = &store->topics;

    for (size_t i = 0; i < topics->known_count; i++) {
        if (str_eq(topics->known[i].name, name))
            return &topics->known[i];
    }

    struct topic_version *added = ARENA_PUSH(&store->arena, topics->known, topics->known_count);
    added->name = arena_copy(&store->arena, name);
    return added;
}

static struct store_watch *first_due(struct topics *topics)
{
    struct store_watch *watch;

    LIST_FOREACH(watch, &topics->watches, link) {
        if (watch->is_due)
            break;
    }
    return watch;
}

void topics_note(struct store *store, const struct topic_version *versions, size_t count)
{
    struct store_watch *watch;

    for (size_t i = 0; i < count; i++) {
        struct topic_version *known = known_version(store, versions[i].name);

        if (known->version == versions[i].version)
            continue;
        known->version = versions[i].version;
        LIST_FOREACH(watch, &store->topics.watches, link)
            watch->is_due |= str_is(known->name, watch->topic);
    }
    /* From the start each time, since a callback may end any watch. */
    while (count && (watch = first_due(&store->topics))) {
        watch->is_due = false;
        watch->changed(watch->ctx);
    }
}

static void schedule(struct store *store)
{
    store->topics.is_polling = !LIST_EMPTY(&store->topics.watches) && !store->closing;
    if (store->topics.is_polling)
        timer_start(store->topics.timer, POLL_MS);
}

/* A poll that fails loses nothing: the next sees the same versions. */
static void on_polled(struct store_job *job, const struct err *err)
{
    struct store *store = job->ctx;

    if (!err)
        store->topics.polled_ns = job->submitted_ns;
    schedule(store);
}

static void poll_versions(void *store)
{
    struct store_job *job = NEW(struct store_job);

    *job = (struct store_job){
        .key = STORE_LEASES, .run = read_versions, .finish = on_polled, .ctx = store
    };
    store_submit(store, job);
}

bool topics_open(struct store *store, struct err *err)
{
    struct db_blocking *db = store->lanes[LANE_GENERAL].db;
    struct store_job job = { 0 };
    bool ok = db_blocking_begin(db, false, &job.err) &&
              db_blocking_end(db, read_versions(&job, db), &job.err);

    store->topics.timer = timer_new(store->loop, poll_versions, store);
    store->topics.polled_ns = uv_hrtime();
    if (ok)
        topics_note(store, job.announced, job.announced_count);
    else
        *err = job.err;
    store_job_clear(&job);
    return ok;
}

struct store_watch *store_watch(struct store *store, const char *topic, loop_cb changed, void *ctx)
{
    struct store_watch *watch = NEW(struct store_watch);

    *watch = (struct store_watch){ .topic = topic, .changed = changed, .ctx = ctx };
    LIST_INSERT_HEAD(&store->topics.watches, watch, link);
    if (!store->topics.is_polling)
        schedule(store);
    return watch;
}

bool store_is_silent(const struct store *store)
{
    return uv_hrtime() - store->topics.polled_ns > STORE_SILENCE_MS * NS_PER_MS;
}

void store_unwatch(struct store_watch *watch)
{
    if (watch)
        LIST_REMOVE(watch, link);
    free(watch);
}
