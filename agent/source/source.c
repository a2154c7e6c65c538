#include "agent/source/source.h"

#include <sys/queue.h>

#include "agent/curate/generate.h"

#define FACTS_FRESH_MS 10000

struct source_op {
    struct source *source;
    TAILQ_ENTRY(source_op) link;
    bool waiting; /* In the source's list, rather than deferred or running its query. */
    bool cancelled;
    source_cb prepared;
    sql_cb answered;
    void *ctx;
    struct buf sql;
    struct sql_op *query;
};

struct source {
    uv_loop_t *loop;
    char *name;
    enum source_origin origin;
    struct db *db;
    struct sql_gateway *gateway;
    struct db_limits limits;
    struct catalog *catalog;

    struct db_rows *described; /* Holds the facts' text. */
    struct source_facts facts;
    uint64_t facts_expire_at;

    /* At most one of these two runs, on behalf of all who wait. */
    struct db_op *describing;
    struct generate_op *generating;
    TAILQ_HEAD(op_list, source_op) waiters;
    bool closing;
};

struct source *source_open(uv_loop_t *loop, const struct source_config *config, struct err *err)
{
    struct db *db = db_open(loop, &config->db, err);

    if (!db)
        return NULL;

    struct source *source = NEW(struct source);
    source->loop = loop;
    source->name = mem_strdup(config->name);
    source->origin = config->origin;
    source->db = db;
    source->gateway = sql_gateway_new(loop, db, &config->sql);
    source->limits = config->sql.limits;
    source->catalog = config->catalog ? catalog_ref(config->catalog) : NULL;
    TAILQ_INIT(&source->waiters);
    return source;
}

static void on_gateway_closed(void *ctx)
{
    struct source *source = ctx;

    db_close(source->db);
    catalog_unref(source->catalog);
    db_rows_unref(source->described);
    free(source->name);
    free(source);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    source->closing = true;
    if (source->describing)
        db_cancel(source->describing);
    else if (source->generating)
        generate_cancel(source->generating);
    else
        sql_gateway_close(source->gateway, on_gateway_closed, source);
}

const char *source_name(const struct source *source)
{
    return source->name;
}

enum source_origin source_origin(const struct source *source)
{
    return source->origin;
}

struct db *source_db(const struct source *source)
{
    return source->db;
}

struct sql_gateway *source_gateway(const struct source *source)
{
    return source->gateway;
}

const struct db_limits *source_limits(const struct source *source)
{
    return &source->limits;
}

struct catalog *source_catalog(const struct source *source)
{
    return source->catalog;
}

const struct source_facts *source_facts(const struct source *source)
{
    return source->described ? &source->facts : NULL;
}

struct str source_default_schema(const struct source *source)
{
    if (source->described)
        return source->facts.default_schema;
    return db_engine(source->db) == DB_SQLITE ? STR("main") : STR("public");
}

static void on_answered(void *ctx, struct sql_result *result, const struct err *err)
{
    struct source_op *op = ctx;

    op->answered(op->ctx, result, err);
    buf_free(&op->sql);
    free(op);
}

static void proceed(struct source_op *op, const struct err *err)
{
    struct err cancelled;

    if (op->cancelled) {
        err_set(&cancelled, ERR_CANCELLED, "cancelled");
        err = &cancelled;
    }
    if (op->prepared) {
        op->prepared(op->ctx, err);
        free(op);
    } else if (err) {
        on_answered(op, NULL, err);
    } else {
        op->query = execute_readonly_sql(op->source->gateway, op->source->catalog,
                                         buf_str(&op->sql), on_answered, op);
    }
}

static void proceed_deferred(void *op)
{
    proceed(op, NULL);
}

static void release_waiters(struct source *source, const struct err *err)
{
    struct op_list released = TAILQ_HEAD_INITIALIZER(released);
    struct source_op *op;

    if (source->closing) {
        source_close(source);
        return;
    }
    /* A callback may wait anew, or cancel another waiter. */
    TAILQ_CONCAT(&released, &source->waiters, link);
    TAILQ_FOREACH(op, &released, link)
        op->waiting = false;
    for (struct source_op *next = TAILQ_FIRST(&released); (op = next);) {
        next = TAILQ_NEXT(op, link);
        proceed(op, err);
    }
}

static void on_generated(void *ctx, struct catalog *catalog, const struct err *err)
{
    struct source *source = ctx;

    source->generating = NULL;
    if (catalog)
        source->catalog = catalog_ref(catalog);
    release_waiters(source, err);
}

static void keep_facts(struct source *source, struct db_rows *row)
{
    db_rows_unref(source->described);
    source->described = db_rows_ref(row);
    source->facts = (struct source_facts){
        .version = db_cell(row, 0, DB_DESCRIBE_VERSION),
        .time_zone = db_cell(row, 0, DB_DESCRIBE_TIME_ZONE),
        .default_schema = db_cell(row, 0, DB_DESCRIBE_DEFAULT_SCHEMA),
        .excess_rights = db_cell(row, 0, DB_DESCRIBE_EXCESS_RIGHTS),
        .utc_offset = strtol(db_cell(row, 0, DB_DESCRIBE_UTC_OFFSET).ptr, NULL, 10),
    };
}

static void on_described(void *ctx, struct db_rows *row, const struct err *err)
{
    struct source *source = ctx;

    source->describing = NULL;
    source->facts_expire_at = err ? 0 : uv_now(source->loop) + FACTS_FRESH_MS;
    if (!err)
        keep_facts(source, row);
    if (!err && !source->catalog && !source->closing)
        source->generating = generate_catalog(source->loop, source->db, on_generated, source);
    else
        release_waiters(source, err);
}

static bool has(const struct source *source, enum source_need need)
{
    return source->catalog &&
           (need == SOURCE_NEEDS_CATALOG ||
            (need == SOURCE_NEEDS_FACTS && uv_now(source->loop) < source->facts_expire_at));
}

static struct source_op *start(struct source *source, enum source_need need, void *ctx)
{
    struct source_op *op = NEW(struct source_op);

    op->source = source;
    op->ctx = ctx;
    if (has(source, need)) {
        loop_defer(source->loop, proceed_deferred, op);
        return op;
    }
    op->waiting = true;
    TAILQ_INSERT_TAIL(&source->waiters, op, link);
    if (!source->describing && !source->generating)
        source->describing = db_describe(source->db, on_described, source);
    return op;
}

struct source_op *source_prepare(struct source *source, enum source_need need, source_cb done,
                                 void *ctx)
{
    struct source_op *op = start(source, need, ctx);

    op->prepared = done;
    return op;
}

struct source_op *source_query(struct source *source, struct str sql, sql_cb done, void *ctx)
{
    struct source_op *op = start(source, SOURCE_NEEDS_CATALOG, ctx);

    op->answered = done;
    buf_add(&op->sql, sql);
    return op;
}

void source_cancel(struct source_op *op)
{
    op->cancelled = true;
    if (op->query) {
        sql_cancel(op->query);
    } else if (op->waiting) {
        op->waiting = false;
        TAILQ_REMOVE(&op->source->waiters, op, link);
        loop_defer(op->source->loop, proceed_deferred, op);
    }
}

void source_cancel_cb(void *op)
{
    source_cancel(op);
}
