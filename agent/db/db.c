/* The driver table, and the pool and wait queue that every driver shares. */
#include "agent/db/db.h"

#include <assert.h>
#include <ctype.h>

#include "agent/db/driver.h"
#include "agent/db/url.h"

#define MAX_WAITING 4096
#define MAX_WAIT_MS 30000
#define SERVER_GRACE_MS 1000
#define REST_MS 1000
#define PROOF_MS 2000
#define SLOW_FAILURE_MS 500
/* Ceilings that keep the drivers' arithmetic, and the engines' settings, in range. */
#define MOST_ROWS ((size_t)INT32_MAX)
#define MOST_BYTES (1000 * MIB)
#define MOST_TIMEOUT_MS (24 * 60 * 60 * 1000)

static const struct {
    const char *scheme;
    const struct db_driver *driver;
} schemes[] = {
    { "postgres", &db_postgres_driver }, { "postgresql", &db_postgres_driver },
    { "sqlite", &db_sqlite_driver },     { "mysql", &db_mysql_driver },
    { "mariadb", &db_mysql_driver },     { "mcp", &db_remote_driver },
};

enum op_state {
    OP_WAITING,
    OP_RUNNING,
    OP_FINISHED, /* Its callback is on the way. */
};

struct db_op {
    struct db *db;
    enum op_state state;
    TAILQ_ENTRY(db_op) queue;
    uint64_t wait_until;
    struct db_slot *slot;
    struct db_request request;
    struct db_rows *rows;
    const struct db_rows *chunk;
    struct timer *resumption; /* Set while it counts as one of the database's streams. */
    struct err err;
    db_cb done;
    void *ctx;
};

struct db {
    const struct db_driver *driver;
    struct db_source source;
    unsigned pool_size;
    unsigned slot_count;
    SLIST_HEAD(, db_slot) idle; /* Last used first, so that light use keeps one connection. */
    TAILQ_HEAD(, db_op) waiting;
    size_t waiting_count;
    unsigned stream_count;
    struct timer *wait_timer;
    uint64_t answered_at; /* When a request last succeeded. */
    bool revoked;
    struct db *pool; /* Set, with the role, if this is only another name for that one. */
    const char *role;
};

bool db_err_timeout(struct err *err, const struct db_limits *limits)
{
    err_set(err, ERR_TIMEOUT, "the query ran past the time limit of %u ms", limits->timeout_ms);
    return err_hint(err, "Filter or aggregate earlier, and check that every join has a condition.");
}

bool db_err_too_large(struct err *err, const struct db_limits *limits)
{
    err_set(err, ERR_TOO_LARGE, "a row or a value is larger than the limit of %zu bytes",
            limits->max_bytes);
    return err_hint(err, "Select fewer columns, or shorten long values with substr().");
}

static void leave_queue(struct db_op *op)
{
    TAILQ_REMOVE(&op->db->waiting, op, queue);
    op->db->waiting_count--;
}

static void on_deadline(void *ctx)
{
    struct db_slot *slot = ctx;
    struct db_op *op = slot->op;
    enum db_awaited awaited = slot->awaited;
    struct err err;

    op->db->driver->reset(slot);
    if (awaited == DB_AWAIT_PROOF) {
        op->db->driver->run(slot, &op->request, op->ctx);
        return;
    }
    db_err_timeout(&err, &op->request.limits);
    if (awaited == DB_AWAIT_SERVER && !op->request.on_chunk)
        err_hint(&err, "The database did not answer at all, so check that it is well. If it is: %s",
                 err.hint);
    db_slot_finish(slot, NULL, &err);
}

void db_slot_await(struct db_slot *slot, enum db_awaited awaited)
{
    slot->awaited = awaited;
    if (awaited == DB_AWAIT_NOTHING)
        timer_stop(slot->deadline);
    else if (awaited == DB_AWAIT_PROOF)
        timer_start(slot->deadline, PROOF_MS);
    else
        timer_start(slot->deadline, slot->op->request.limits.timeout_ms +
                                        (awaited == DB_AWAIT_SERVER ? SERVER_GRACE_MS : 0));
}

bool db_slot_has_rested(const struct db_slot *slot)
{
    return slot->busy_since - slot->idle_since >= REST_MS;
}

static struct db_slot *take_slot(struct db *db)
{
    struct db_slot *slot = SLIST_FIRST(&db->idle);

    if (slot) {
        SLIST_REMOVE_HEAD(&db->idle, idle);
    } else if (db->slot_count < db->pool_size) {
        slot = arena_alloc(&db->source.arena, db->driver->session_size);
        slot->source = &db->source;
        slot->deadline = timer_new(db->source.loop, on_deadline, slot);
        db->slot_count++;
    }
    return slot;
}

static void start_waiting_ops(struct db *db)
{
    uint64_t now = uv_now(db->source.loop);
    struct db_op *op;

    while ((op = TAILQ_FIRST(&db->waiting)) && (op->slot = take_slot(db))) {
        leave_queue(op);
        op->state = OP_RUNNING;
        op->slot->op = op;
        op->slot->busy_since = now;
        db->driver->run(op->slot, &op->request, op->ctx);
    }
    if (op)
        timer_start(db->wait_timer, op->wait_until > now ? op->wait_until - now : 0);
    else
        timer_stop(db->wait_timer);
}

void db_revoke(struct db *db)
{
    db->revoked = true;
    for (struct db_slot *slot = SLIST_FIRST(&db->idle); slot; slot = SLIST_NEXT(slot, idle))
        db->driver->reset(slot);
}

static void call_back(void *ctx)
{
    struct db_op *op = ctx;

    if (op->db->revoked)
        db_revoke(op->db);
    /* First, because the callback may close the database. */
    start_waiting_ops(op->db);
    if (op->err.code == ERR_NONE)
        op->done(op->ctx, op->rows, NULL);
    else
        op->done(op->ctx, NULL, &op->err);
    db_rows_unref(op->rows);
    free((char *)op->request.sql.ptr);
    free(op);
}

static void finish(struct db_op *op)
{
    if (op->state == OP_WAITING) {
        leave_queue(op);
    } else {
        db_slot_await(op->slot, DB_AWAIT_NOTHING);
        op->slot->idle_since = uv_now(op->db->source.loop);
        SLIST_INSERT_HEAD(&op->db->idle, op->slot, idle);
    }
    if (op->resumption)
        op->db->stream_count--;
    timer_free(op->resumption);
    op->state = OP_FINISHED;
    loop_defer(op->db->source.loop, call_back, op);
}

void db_slot_finish(struct db_slot *slot, struct db_rows *rows, const struct err *err)
{
    slot->op->rows = rows;
    if (err)
        slot->op->err = *err;
    else
        slot->op->db->answered_at = uv_now(slot->source->loop);
    finish(slot->op);
}

void db_slot_fail_to_connect(struct db_slot *slot, const struct err *err)
{
    struct db *db = slot->op->db;
    bool is_down = uv_now(db->source.loop) - slot->busy_since >= SLOW_FAILURE_MS &&
                   db->answered_at <= slot->busy_since;

    db_slot_finish(slot, NULL, err);
    for (struct db_op *op; is_down && (op = TAILQ_FIRST(&db->waiting));) {
        op->err = *err;
        finish(op);
    }
}

static void pass_on_chunk(void *ctx)
{
    struct db_op *op = ctx;

    if (op->state == OP_RUNNING)
        op->request.on_chunk(op->ctx, op->chunk);
}

void db_slot_offer(struct db_slot *slot, const struct db_rows *chunk)
{
    slot->op->chunk = chunk;
    loop_defer(slot->source->loop, pass_on_chunk, slot->op);
}

static void resume(void *ctx)
{
    struct db_op *op = ctx;

    op->db->driver->resume(op->slot);
}

void db_resume(struct db_op *op)
{
    if (op->state == OP_RUNNING)
        timer_start(op->resumption, 0);
}

unsigned db_most_streams(const struct db *db)
{
    return (db->pool ? db->pool : db)->pool_size / 2;
}

static bool admit_stream(struct db_op *op)
{
    struct db *db = op->db;
    unsigned most = db_most_streams(db);

    if (most == 0) {
        err_set(&op->err, ERR_UNAVAILABLE, "an export would hold the database's only connection");
        return err_hint(&op->err, "Set ASSAY_POOL_SIZE to 2 or more.");
    }
    if (db->stream_count == most) {
        err_set(&op->err, ERR_BUSY, "exports already hold %u of the database's %u connections",
                most, db->pool_size);
        return err_hint(&op->err, "Try again when one has finished.");
    }
    db->stream_count++;
    op->resumption = timer_new(db->source.loop, resume, op);
    return true;
}

static void turn_away(struct db_op *op)
{
    err_set(&op->err, ERR_BUSY, "all %u connections to the database are busy", op->db->pool_size);
    err_hint(&op->err, "Try again in a moment.");
    finish(op);
}

static void on_wait_over(void *ctx)
{
    struct db *db = ctx;
    struct db_op *op;

    while ((op = TAILQ_FIRST(&db->waiting)) && op->wait_until <= uv_now(db->source.loop))
        turn_away(op);
    start_waiting_ops(db);
}

struct db_op *db_query(struct db *db, const struct db_request *request, db_cb done, void *ctx)
{
    struct db_op *op = NEW(struct db_op);
    struct db_limits *limits = &op->request.limits;

    op->request = *request;
    op->request.role = db->role;
    db = db->pool ? db->pool : db;
    op->db = db;
    op->done = done;
    op->ctx = ctx;
    op->request.sql.ptr = str_dup(request->sql);
    limits->max_rows = min_size(limits->max_rows, MOST_ROWS);
    limits->max_bytes = min_size(limits->max_bytes, MOST_BYTES);
    if (limits->timeout_ms == 0 || limits->timeout_ms > MOST_TIMEOUT_MS)
        limits->timeout_ms = MOST_TIMEOUT_MS;

    op->wait_until = uv_now(db->source.loop) + MAX_WAIT_MS;
    TAILQ_INSERT_TAIL(&db->waiting, op, queue);
    db->waiting_count++;
    if (strlen(op->request.sql.ptr) != request->sql.len) {
        err_set(&op->err, ERR_REFUSED, "the statement holds a NUL character");
        finish(op);
    } else if (db->revoked) {
        err_set(&op->err, ERR_UNAVAILABLE, "an administrator has changed or removed this source");
        err_hint(&op->err, "Ask again.");
        finish(op);
    } else if (db->waiting_count > MAX_WAITING) {
        turn_away(op);
    } else if (request->on_chunk && !admit_stream(op)) {
        finish(op);
    } else {
        start_waiting_ops(db);
    }
    return op;
}

void db_cancel(struct db_op *op)
{
    if (op->state == OP_RUNNING)
        op->db->driver->reset(op->slot);
    err_set(&op->err, ERR_CANCELLED, "the query was cancelled");
    if (op->state != OP_FINISHED)
        finish(op);
}

struct db_op *db_describe(struct db *db, db_cb done, void *ctx)
{
    struct db_request request = {
        .sql = str_of(db->source.describe_sql),
        .limits = { .max_rows = 1, .max_bytes = 64 * KIB, .timeout_ms = 10000 },
    };

    return db_query(db, &request, done, ctx);
}

/* Offsets such as UTC+3 are not names: PostgreSQL and libc both read them as west of Greenwich. */
static bool is_zone_name(const char *zone)
{
    if (!isalpha((unsigned char)zone[0]))
        return false;
    for (const char *c = zone; *c; c++) {
        if (!isalnum((unsigned char)*c) && !strchr("/_+-", *c))
            return false;
    }
    return strchr(zone, '/') || !strpbrk(zone, "0123456789");
}

static const struct db_driver *find_driver(struct str scheme)
{
    for (size_t i = 0; i < ARRAY_LEN(schemes); i++) {
        if (str_is_nocase(scheme, schemes[i].scheme))
            return schemes[i].driver;
    }
    return NULL;
}

struct db *db_open(uv_loop_t *loop, const struct db_config *config, struct err *err)
{
    struct db_url url = db_url_split(config->url);
    const struct db_driver *driver = find_driver(url.scheme);
    struct str zone = str_of(config->time_zone);

    if (!driver) {
        err_set(err, ERR_INVALID, "DATABASE_URL does not start with a supported scheme");
        err_hint(err, "Write postgres://USER:PASSWORD@HOST/DATABASE, the same with mysql://, "
                      "sqlite:PATH or mcp+https://HOST/PATH.");
        return NULL;
    }
    if (zone.len && !is_zone_name(zone.ptr)) {
        err_set(err, ERR_INVALID, "\"%s\" is not the name of a time zone", zone.ptr);
        err_hint(err, DB_ZONE_HINT);
        return NULL;
    }

    struct db *db = NEW(struct db);
    db->driver = driver;
    db->pool_size = config->pool_size ? config->pool_size : driver->default_pool_size;
    db->source.loop = loop;
    db->source.config = config;
    db->source.engine = driver->engine;
    db->source.address_policy = config->address_policy;
    db->source.time_zone = zone.len ? arena_copy(&db->source.arena, zone).ptr : NULL;
    TAILQ_INIT(&db->waiting);
    if (!driver->open(&db->source, url.address, err)) {
        db_close(db);
        return NULL;
    }
    db->wait_timer = timer_new(loop, on_wait_over, db);
    return db;
}

struct db *db_as_role(struct db *db, const char *role)
{
    struct db *view = NEW(struct db);

    assert(db->driver == &db_postgres_driver);
    *view = (struct db){ .driver = db->driver, .source = db->source, .pool = db };
    view->source.arena = (struct arena){ 0 };
    view->role = arena_copy(&view->source.arena, str_of(role)).ptr;
    return view;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    for (struct db_slot *slot = SLIST_FIRST(&db->idle); slot; slot = SLIST_NEXT(slot, idle)) {
        db->driver->reset(slot);
        timer_free(slot->deadline);
        db->slot_count--;
    }
    assert(db->slot_count == 0 && db->waiting_count == 0);
    timer_free(db->wait_timer);
    arena_free(&db->source.arena);
    free(db);
}

enum db_engine db_engine(const struct db *db)
{
    return db->source.engine;
}

const char *db_engine_name(const struct db *db)
{
    size_t i = 0;

    while (schemes[i].driver->engine != db->source.engine)
        i++;
    return schemes[i].driver->name;
}

const char *db_name(const struct db *db)
{
    return db->source.name;
}

bool db_is_remote(const struct db *db)
{
    return db->driver == &db_remote_driver;
}

const char *db_remote_caveat(const struct db *db)
{
    return db->source.caveat;
}

const char *db_file(const struct db *db)
{
    return db->source.file;
}
