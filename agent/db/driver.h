/* What the pool in db.c asks of each engine, and offers it. Private to agent/db. */
#pragma once

#include <sys/queue.h>

#include "agent/db/db.h"

#define DB_ZONE_HINT "Set ASSAY_TIMEZONE to a name such as Europe/Paris or UTC."

/* A checked address. Its text lives in the arena, which outlives every session. */
struct db_source {
    uv_loop_t *loop;
    struct arena arena;
    const char *time_zone;                       /* NULL for the database's own. */
    const struct address_policy *address_policy; /* NULL if the address is trusted. */
    const struct db_config *config;              /* Only during the driver's open. */
    enum db_engine engine;                       /* The driver's, unless its open says otherwise. */
    /* The driver's open fills in the rest. */
    const char *name;
    const char *file;         /* NULL for a server. */
    const char *describe_sql; /* Gives the row that db_describe promises. */
    const char *caveat;       /* See db_remote_caveat. */
    void *state;
};

/* What a slot's deadline is for. */
enum db_awaited {
    DB_AWAIT_NOTHING,
    DB_AWAIT_HELPER, /* The request's time limit, which nothing else keeps. */
    /* A little longer. The server's own limit should strike first: that keeps the connection. */
    DB_AWAIT_SERVER,
    /* Any sign of life. Without one the session is reset, and runs the request afresh. */
    DB_AWAIT_PROOF,
};

/* A place in the pool, which runs one request at a time. It is the first member of a driver's own
 * session, which starts zeroed and connects whenever it must. */
struct db_slot {
    struct db_source *source;
    /* The pool's own. */
    struct db_op *op;
    struct timer *deadline;
    enum db_awaited awaited;
    uint64_t idle_since, busy_since;
    SLIST_ENTRY(db_slot) idle;
};

struct db_driver {
    enum db_engine engine;
    const char *name;
    unsigned default_pool_size;
    size_t session_size;
    /* The address is the URL after its scheme's colon. */
    bool (*open)(struct db_source *source, struct str address, struct err *err);
    /* Leads to one db_slot_finish, perhaps at once. The request is valid until then. */
    void (*run)(struct db_slot *slot, const struct db_request *request, void *ctx);
    /* Ends any running request, without db_slot_finish, and releases all that the session holds.
     * It may run another afterwards. */
    void (*reset)(struct db_slot *slot);
    /* Goes on reading after db_slot_offer. */
    void (*resume)(struct db_slot *slot);
};

extern const struct db_driver db_postgres_driver;
extern const struct db_driver db_sqlite_driver;
extern const struct db_driver db_mysql_driver;
extern const struct db_driver db_remote_driver;

/* Takes over the reference to rows; give either them or err. Calls no one back before it returns.
 */
void db_slot_finish(struct db_slot *slot, struct db_rows *rows, const struct err *err);

/* For a failure to connect. If it was slow, those that wait get it too, and not each in turn. */
void db_slot_fail_to_connect(struct db_slot *slot, const struct err *err);

void db_slot_await(struct db_slot *slot, enum db_awaited awaited);
/* Whether it lay idle for so long before this request that its connection may have died unseen, as
 * when a firewall forgets it or a server fails over. */
bool db_slot_has_rested(const struct db_slot *slot);

/* Passes on a chunk, which must stay as it is until resume or reset. Read no more until then. */
void db_slot_offer(struct db_slot *slot, const struct db_rows *chunk);

/* The errors that read alike on every engine. Both return false. */
bool db_err_timeout(struct err *err, const struct db_limits *limits);
bool db_err_too_large(struct err *err, const struct db_limits *limits);
