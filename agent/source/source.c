#include "agent/source/source.h"

#include <stdio.h>
#include <sys/queue.h>

#include "agent/source/supply.h"
#include "base/utf8.h"

#define FACTS_FRESH_MS 10000
#define MAX_ROLE_BYTES 63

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

/* What a source shares with the same source under each role. */
struct common {
    uv_loop_t *loop;
    const char *name, *url_name;
    enum source_origin origin;
    struct sql_config sql;
    struct supply *supply;
    struct source **sources; /* The first has no role. */
    size_t source_count;
    size_t closing; /* The parts that have yet to close. */
    struct arena arena;
};

struct source {
    struct common *common;
    struct str role;
    struct db *db;
    struct sql_gateway *gateway;

    struct db_rows *described; /* Holds the facts' text. */
    struct source_facts facts;
    uint64_t facts_expire_at;
    struct db_op *describing; /* On behalf of all who wait. */
    uint64_t describing_since;
    bool was_slow;
    struct err failure; /* Of the last description. */

    TAILQ_HEAD(op_list, source_op) waiters;
};

static void on_supply_changed(void *ctx, const struct err *err);

static void replace_url_name(const char *url_name, char *text, size_t size)
{
    static const char usual[] = "DATABASE_URL";
    struct buf named = { 0 };
    const char *rest = text;

    for (const char *at; (at = strstr(rest, usual)); rest = at + strlen(usual))
        buf_printf(&named, "%.*s%s", (int)(at - rest), rest, url_name);
    buf_puts(&named, rest);
    snprintf(text, size, "%.*s", STR_ARG(utf8_prefix(buf_str(&named), size - 1)));
    buf_free(&named);
}

void source_name_url(const char *url_name, struct err *err)
{
    if (!url_name)
        return;
    replace_url_name(url_name, err->message, sizeof(err->message));
    replace_url_name(url_name, err->hint, sizeof(err->hint));
}

static struct source *add_source(struct common *common, struct db *db, struct str role)
{
    struct source *source = ARENA_NEW(&common->arena, struct source, 1);
    struct sql_config sql = common->sql;

    sql.under_role = role.len > 0;
    source->common = common;
    source->role = role;
    source->db = db;
    source->gateway = sql_gateway_new(common->loop, db, &sql);
    TAILQ_INIT(&source->waiters);
    return *ARENA_PUSH(&common->arena, common->sources, common->source_count) = source;
}

static const char *keep_text(struct common *common, const char *text)
{
    return text ? arena_copy(&common->arena, str_of(text)).ptr : NULL;
}

struct source *source_open(uv_loop_t *loop, const struct source_config *config, struct err *err)
{
    struct common *common = NEW(struct common);
    struct db *db = db_open(loop, &config->db, err);

    if (!db || !(common->supply = supply_open(loop, config, db, on_supply_changed, common, err))) {
        source_name_url(config->url_name, err);
        db_close(db);
        free(common);
        return NULL;
    }
    common->loop = loop;
    common->name = keep_text(common, config->name);
    common->url_name = keep_text(common, config->url_name);
    common->origin = config->origin;
    common->sql = config->sql;
    common->sql.allowed_functions = keep_text(common, config->sql.allowed_functions);
    return add_source(common, db, STR(""));
}

static bool check_role(const struct source *source, struct str role, struct err *err)
{
    if (db_is_remote(source->db) || db_engine(source->db) != DB_POSTGRES) {
        err_set(err, ERR_FORBIDDEN,
                "your queries must run as the database role \"%.*s\", and the source %s cannot "
                "take a role, since it is not a PostgreSQL connection",
                STR_ARG(role), source_name(source));
        return err_hint(err, "Use another source, or ask an administrator to remove the role.");
    }
    /* PostgreSQL would take this word, or a name cut short, for some other role. */
    if (str_is(role, "none") || role.len > MAX_ROLE_BYTES || str_contains(role, STR("\0"))) {
        err_set(err, ERR_FORBIDDEN, "\"%.*s\" cannot be the name of a database role",
                STR_ARG(role));
        return err_hint(err, "Ask an administrator to correct your database role.");
    }
    return true;
}

struct source *source_as_role(struct source *source, struct str role, struct err *err)
{
    struct common *common = source->common;

    for (size_t i = 0; i < common->source_count; i++) {
        if (str_eq(common->sources[i]->role, role))
            return common->sources[i];
    }
    if (!check_role(source, role, err))
        return NULL;
    role = arena_copy(&common->arena, role);
    return add_source(common, db_as_role(common->sources[0]->db, role.ptr), role);
}

static void on_part_closed(void *ctx)
{
    struct common *common = ctx;

    if (--common->closing)
        return;
    for (size_t i = common->source_count; i--;) {
        db_close(common->sources[i]->db);
        db_rows_unref(common->sources[i]->described);
    }
    arena_free(&common->arena);
    free(common);
}

void source_close(struct source *source)
{
    if (!source)
        return;

    struct common *common = source->common;
    common->closing = common->source_count + 1;
    supply_close(common->supply, on_part_closed, common);
    for (size_t i = 0; i < common->source_count; i++) {
        source = common->sources[i];
        sql_gateway_close(source->gateway, on_part_closed, common);
        if (source->describing) {
            common->closing++;
            db_cancel(source->describing);
        }
    }
}

void source_revoke(struct source *source)
{
    db_revoke(source->db);
    supply_stop(source->common->supply);
}

bool source_watch(struct source *source, unsigned refresh_ms, struct err *err)
{
    return supply_watch(source->common->supply, refresh_ms, err);
}

const char *source_name(const struct source *source)
{
    return source->common->name;
}

enum source_origin source_origin(const struct source *source)
{
    return source->common->origin;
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
    return &source->common->sql.limits;
}

struct catalog *source_catalog(const struct source *source)
{
    return supply_catalog(source->common->supply, source->role.len);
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

unsigned source_revision(const struct source *source)
{
    return supply_revision(source->common->supply);
}

const struct problems *source_problems(const struct source *source)
{
    return supply_problems(source->common->supply);
}

size_t source_edit_count(const struct source *source)
{
    return supply_edit_count(source->common->supply);
}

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

static void on_supply_changed(void *ctx, const struct err *err)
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
        on_part_closed(source->common);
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

/* Lives in its job's arena. */
struct filing {
    struct source *source;
    struct file_job *job;
};

static void submit_file(void *ctx, const struct err *err)
{
    struct filing *filing = ctx;

    if (err) {
        filing->job->err = *err;
        file_job_finish(filing->job);
    } else {
        supply_file(filing->source->common->supply, filing->job);
    }
}

static void answer_file(void *ctx, const struct err *err)
{
    (void)err;
    file_job_finish(((struct filing *)ctx)->job);
}

/* Under a role, a change is in force only once its revision has lost its samples. */
static void await_change(void *ctx)
{
    struct filing *filing = ctx;

    source_prepare(filing->source, SOURCE_NEEDS_CATALOG, answer_file, filing);
}

void source_file(struct source *source, const struct file_request *request, file_cb done, void *ctx)
{
    struct file_job *job = file_job_new(request, done, ctx);
    struct filing *filing = ARENA_NEW(&job->arena, struct filing, 1);

    *filing = (struct filing){ source, job };
    job->without_samples = source->role.len > 0;
    job->ended = await_change;
    job->ended_ctx = filing;
    if (job->err.code != ERR_NONE)
        loop_defer(source->common->loop, file_job_finish, job);
    else
        source_prepare(source, SOURCE_NEEDS_CATALOG, submit_file, filing);
}
