/* An open store. Private to the files that run its jobs, leases and topics. */
#pragma once

#include <stdatomic.h>

#include "agent/store/job.h"
#include "agent/store/leases.h"
#include "base/map.h"

#define LANE_MAX_GROUP 256

STAILQ_HEAD(job_list, store_job);

/* A connection, with the thread that runs jobs on it in order. */
struct lane {
    struct store *store;
    struct db_blocking *db;
    uv_thread_t thread;
    uv_cond_t wake;
    struct job_list held;   /* Waiting jobs, which only the loop knows of yet. */
    struct job_list queued; /* Under the store's lock. */
    size_t waiting_count;   /* Waiting jobs that have not finished. */
};

/* SQLite has only the first two, and only reads on the second. */
enum {
    LANE_GENERAL,
    LANE_SLOW,
    LANE_LEASES,
    LANE_FIRST_KEYED,
    LANE_COUNT = LANE_FIRST_KEYED + 3,
};

#define STORE_LEASES STR(" leases")

struct topic_version {
    struct str name;
    uint64_t version;
};

struct topics {
    struct topic_version *known;
    size_t known_count;
    LIST_HEAD(, store_watch) watches;
    struct timer *timer;
    bool is_polling;    /* The timer runs, or a poll does. */
    uint64_t polled_ns; /* When the last poll that was answered began. */
};

/* For SQL. A lease is renewed once less than LEASE_RENEWAL_MS of it is left. */
#define LEASE_MS "6000"
#define LEASE_RENEWAL_MS "5000"
#define LEASE_IS_CURRENT "CASE WHEN leased_until > now_ms() THEN 1 ELSE 0 END"

struct leases {
    uint64_t process; /* Random. */
    uint64_t count;
    int presence;           /* On SQLite, the file in which each live process locks one byte. */
    LIST_HEAD(, lease) all; /* Changed under the store's lock. */
    struct timer *timer;
    bool is_beating; /* The timer runs, or a beat does. */
};

struct store {
    uv_loop_t *loop;
    struct arena arena;
    struct lane lanes[LANE_COUNT];
    size_t lane_count;
    uv_async_t wake_loop;
    struct timer *release_timer;
    bool release_due;
    struct job_list owed; /* Waiting jobs that an outage has failed, to be tried again. */
    size_t owed_count;    /* With those that are being tried. */
    struct timer *owed_timer;
    bool gives_up; /* The store is closing, so none becomes owed. */
    size_t unfinished;
    struct topics topics;
    struct leases leases;

    atomic_bool closing;
    uv_mutex_t lock;
    struct job_list finished; /* Under the lock. */
};

/* Whether the store itself has failed, rather than the job, and may recover. */
static inline bool store_is_outage(const struct err *err)
{
    return err->code == ERR_UNAVAILABLE || err->code == ERR_BUSY;
}

/* store.c */
/* Frees what the job has fetched and allocated. */
void store_job_clear(struct store_job *job);

/* lane.c */
/* A thread's body: runs the jobs of the lane in ctx until the store closes and none is left. */
void lane_work(void *ctx);

/* leases.c */
MUST_USE bool leases_open(struct store *store, struct err *err);
void leases_close(struct store *store);
/* On any thread: whether a stored lease, which may be empty, still has a turn running. */
bool lease_is_live(struct store *store, struct str id, bool is_current);
struct str lease_id(const struct lease *lease);
void lease_note_owner(struct lease *lease, struct str owner);
void lease_note_held(struct lease *lease);
void lease_note_released(struct lease *lease, bool was_followed);

/* migrate.c */
/* May change the connection's time limit. */
MUST_USE bool store_migrate(struct db_blocking *db, struct err *err);

/* topics.c */
/* Blocks, before any lane runs. */
MUST_USE bool topics_open(struct store *store, struct err *err);
/* Calls the watchers of each topic whose version is news. */
void topics_note(struct store *store, const struct topic_version *versions, size_t count);
