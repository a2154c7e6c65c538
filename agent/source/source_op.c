/* Operations on a source, which wait until it has its catalog and its database has answered. */
#include "agent/source/state.h"

#define FACTS_FRESH_MS 10000

struct source_op {
    struct source *source;
    TAILQ_ENTRY(source_op) link;
    bool waiting; /* In the source's list, rather than deferred or running its query. */
    bool awaits_facts;
    bool unreachable; /* The facts could not be had. */
    bool cancelled;
    source_cb prepared;
    sql_cb answered;
    void *ctx;
    struct buf sql;
    struct sql_stream stream; /* Zeroed unless it streams. */
    struct sql_op *query;
};

static bool is_overdue(const struct source *source)
{
    return source->describing &&
           uv_now(source->common->loop) - source->describing_since >= SOURCE_PATIENCE_MS;
}

bool source_is_slow(const struct source *source)
{
    return source->was_slow || is_overdue(source);
}

bool source_check_health(const struct source *source, struct err *err)
{
    if (source->failure.code) {
        *err = source->failure;
        return false;
    }
    if (source->described && !is_overdue(source))
        return true;
    err_set(err, ERR_TIMEOUT, "the database has not answered for %d seconds",
            SOURCE_PATIENCE_MS / 1000);
    return err_hint(err, "Check that it is running, and can be reached from here.");
}

static void on_answered(void *ctx, struct sql_result *result, const struct err *err)
{
    struct source_op *op = ctx;
    struct err named;

    if (err && err->code == ERR_UNAVAILABLE) {
        named = *err;
        source_name_url(op->source->common->url_name, &named);
        err = &named;
    }
    op->answered(op->ctx, result, err);
    buf_free(&op->sql);
    free(op);
}

static void on_chunk(void *ctx, const struct db_rows *rows)
{
    struct source_op *op = ctx;

    op->stream.on_chunk(op->ctx, rows);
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
    } else if (op->stream.on_chunk) {
        struct sql_stream stream = { op->stream.max_rows, op->stream.timeout_ms, on_chunk };

        op->query = sql_stream(op->source->gateway, source_catalog(op->source), buf_str(&op->sql),
                               &stream, on_answered, op);
    } else {
        op->query = execute_readonly_sql(op->source->gateway, source_catalog(op->source),
                                         buf_str(&op->sql), on_answered, op);
    }
}

static void proceed_deferred(void *op)
{
    proceed(op, NULL);
}

static bool has_catalog(const struct source *source)
{
    return supply_is_current(source->common->supply, source->role.len);
}

/* Releases the waiters that have their answer, and fetches the catalog for the rest. A catalog that
 * needs no database is waited for even when that is down, so that it can be reported. */
static void advance(struct source *source, const struct err *catalog_err)
{
    struct supply *supply = source->common->supply;
    struct op_list released = TAILQ_HEAD_INITIALIZER(released);
    bool needs_database = supply_needs_database(supply), wanted = false;
    struct source_op *op, *next;

    for (op = TAILQ_FIRST(&source->waiters); op; op = next) {
        next = TAILQ_NEXT(op, link);
        if (!op->awaits_facts &&
            (catalog_err || has_catalog(source) || (op->unreachable && needs_database))) {
            op->waiting = false;
            TAILQ_REMOVE(&source->waiters, op, link);
            TAILQ_INSERT_TAIL(&released, op, link);
        } else {
            wanted |= !op->awaits_facts || !needs_database;
        }
    }
    if (wanted && !catalog_err)
        supply_fetch(supply, source->role.len);
    /* A callback may wait anew, or cancel another waiter. */
    for (op = TAILQ_FIRST(&released); op; op = next) {
        next = TAILQ_NEXT(op, link);
        proceed(op, op->unreachable && source->failure.code ? &source->failure
                    : has_catalog(source)                   ? NULL
                                                            : catalog_err);
    }
}

void source_on_supply_changed(void *ctx, const struct err *err)
{
    struct common *common = ctx;
    struct err named = { 0 };

    if (err) {
        named = *err;
        source_name_url(common->url_name, &named);
    }
    for (size_t i = 0; i < common->source_count; i++) {
        struct source *source = common->sources[i];

        if (source_catalog(source))
            sql_gateway_expect(source->gateway, source_catalog(source));
        advance(source, err ? &named : NULL);
    }
}

static void keep_facts(struct source *source, struct db_rows *row)
{
    struct str offset = db_cell(row, 0, DB_DESCRIBE_UTC_OFFSET);

    db_rows_unref(source->described);
    source->described = db_rows_ref(row);
    source->facts = (struct source_facts){
        .version = db_cell(row, 0, DB_DESCRIBE_VERSION),
        .time_zone = db_cell(row, 0, DB_DESCRIBE_TIME_ZONE),
        .default_schema = db_cell(row, 0, DB_DESCRIBE_DEFAULT_SCHEMA),
        .excess_rights = db_cell(row, 0, DB_DESCRIBE_EXCESS_RIGHTS),
        .utc_offset = offset.ptr ? strtol(offset.ptr, NULL, 10) : 0,
    };
}

static void on_described(void *ctx, struct db_rows *row, const struct err *err)
{
    struct source *source = ctx;
    struct source_op *op;

    source->was_slow = is_overdue(source);
    source->describing = NULL;
    if (source->common->closing) {
        source_on_part_closed(source->common);
        return;
    }
    source->facts_expire_at = err ? 0 : uv_now(source->common->loop) + FACTS_FRESH_MS;
    source->failure = err ? *err : (struct err){ 0 };
    source_name_url(source->common->url_name, &source->failure);
    if (!err)
        keep_facts(source, row);
    TAILQ_FOREACH(op, &source->waiters, link) {
        op->unreachable = err && (op->awaits_facts || op->unreachable);
        op->awaits_facts = false;
    }
    advance(source, NULL);
}

static struct source_op *start(struct source *source, enum source_need need, void *ctx)
{
    struct common *common = source->common;
    struct source_op *op = NEW(struct source_op);
    uint64_t now = uv_now(common->loop);

    op->source = source;
    op->ctx = ctx;
    op->awaits_facts = need == SOURCE_NEEDS_PROOF || supply_needs_database(common->supply) ||
                       (need == SOURCE_NEEDS_FACTS && now >= source->facts_expire_at);
    /* A monitor that polls the status is no reason to keep sampling the database. */
    if (need != SOURCE_NEEDS_PROOF)
        supply_refresh_if_old(common->supply);
    if (!op->awaits_facts && has_catalog(source)) {
        loop_defer(common->loop, proceed_deferred, op);
        return op;
    }
    op->waiting = true;
    TAILQ_INSERT_TAIL(&source->waiters, op, link);
    if (op->awaits_facts && !source->describing) {
        source->describing_since = now;
        source->describing = db_describe(source->db, on_described, source);
    }
    if (!supply_needs_database(common->supply))
        supply_fetch(common->supply, source->role.len);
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

struct source_op *source_stream(struct source *source, struct str sql,
                                const struct sql_stream *stream, sql_cb done, void *ctx)
{
    struct source_op *op = source_query(source, sql, done, ctx);

    op->stream = *stream;
    return op;
}

void source_resume(struct source_op *op)
{
    sql_resume(op->query);
}

void source_cancel(struct source_op *op)
{
    op->cancelled = true;
    if (op->query) {
        sql_cancel(op->query);
    } else if (op->waiting) {
        op->waiting = false;
        TAILQ_REMOVE(&op->source->waiters, op, link);
        loop_defer(op->source->common->loop, proceed_deferred, op);
    }
}

void source_cancel_cb(void *op)
{
    source_cancel(op);
}
