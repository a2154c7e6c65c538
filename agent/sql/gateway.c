/* A statement is read, judged against a schema that was current moments ago, and run. */
#include "agent/sql/gateway.h"

#include "agent/sql/guard.h"
#include "agent/sql/warn.h"
#include "base/utf8.h"

/* Parsing can take quadratic time, and at this length a few milliseconds at worst. */
#define MAX_LEN_ON_LOOP (2 * KIB)
/* The parser recurses with no check, taking up to 64 bytes of stack for each byte of text. Only
 * the pages that it touches cost memory. */
#define PARSER_STACK (64 * MIB)
#define MAX_SCHEMA_AGE_NS (250 * UINT64_C(1000000))
#define MAX_PLAN_ROWS 2000
#define MAX_PLAN_BYTES (16 * MIB)
#define NS_PER_MS 1e6

struct sql_gateway {
    uv_loop_t *loop;
    struct db *db;
    const struct sql_guard *guard;
    struct schema_cache *cache;
    struct sql_config config;
    char *allowed_functions;
};

enum stage {
    STAGE_OFF_LOOP,
    STAGE_WAITING, /* For the schema. */
    STAGE_QUERYING,
    STAGE_FAILING,
};

struct sql_op {
    struct sql_gateway *gateway;
    struct sql_job job;
    struct str submitted;
    uint64_t started_at_ns;
    enum stage stage;
    bool cancelled;
    bool schema_verified; /* The job's schema was current after the statement arrived. */
    bool spot_checked;    /* So was the part of it that the verdict rests on. */
    struct schema_waiter waiter;
    struct db_op *query;
    struct db_rows *explained;
    struct sql_stream stream; /* Zeroed unless it streams. */

    uv_work_t work;
    uv_thread_cb task;
    struct db_rows *looked_up;
    struct arena studies;
    void *studied;

    struct err err;
    sql_cb done;
    sql_plan_cb planned;
    void *ctx;
};

struct sql_gateway *sql_gateway_new(uv_loop_t *loop, struct db *db, const struct sql_config *config)
{
    static const struct sql_guard *const guards[] = {
        [DB_POSTGRES] = &postgres_guard,
        [DB_SQLITE] = &sqlite_guard,
        [DB_MYSQL] = &mysql_guard,
    };
    struct sql_gateway *gateway = NEW(struct sql_gateway);

    gateway->loop = loop;
    gateway->db = db;
    gateway->guard = db_is_remote(db) ? &remote_guard : guards[db_engine(db)];
    gateway->cache = schema_cache_new(loop, db, &gateway->guard->schema, config->limits.timeout_ms);
    gateway->allowed_functions = mem_strdup(config->allowed_functions);
    gateway->config = *config;
    gateway->config.allowed_functions = gateway->allowed_functions;
    return gateway;
}

void sql_gateway_expect(struct sql_gateway *gateway, struct catalog *catalog)
{
    struct sql_schema *schema = schema_cache_get(gateway->cache, 0);

    if (schema)
        sql_schema_pair(schema, catalog);
}

void sql_gateway_close(struct sql_gateway *gateway, loop_cb closed, void *ctx)
{
    schema_cache_close(gateway->cache, closed, ctx);
    free(gateway->allowed_functions);
    free(gateway);
}

static void finish(struct sql_op *op, struct sql_result *result)
{
    const struct err *err = op->err.code == ERR_NONE ? NULL : &op->err;

    if (op->job.plan)
        op->planned(op->ctx, err ? NULL : op->job.plan, err);
    else
        op->done(op->ctx, result, err);
    db_rows_unref(op->explained);
    sql_result_unref(result);
    db_rows_unref(op->looked_up);
    sql_schema_unref(op->job.schema);
    catalog_unref(op->job.catalog);
    buf_free(&op->job.look_up);
    arena_free(&op->job.arena);
    arena_free(&op->studies);
    free(op);
}

static void on_failed(void *ctx)
{
    struct sql_op *op = ctx;

    if (op->cancelled)
        err_set(&op->err, ERR_CANCELLED, "the query was cancelled");
    finish(op, NULL);
}

static void fail(struct sql_op *op)
{
    op->stage = STAGE_FAILING;
    loop_defer(op->gateway->loop, on_failed, op);
}

static void await_schema(struct sql_op *op, uint64_t since_ns)
{
    op->stage = STAGE_WAITING;
    op->waiter.since_ns = since_ns;
    schema_cache_wait(op->gateway->cache, &op->waiter);
}

/* A statement is never blamed on the word of a schema that is older than it. */
static void fail_unless_stale(struct sql_op *op)
{
    if (op->schema_verified || (op->err.code != ERR_REFUSED && op->err.code != ERR_SQL))
        fail(op);
    else
        await_schema(op, op->started_at_ns);
}

/* A pool thread's stack follows `ulimit -s`, so the task gets a thread of its own. */
static void run_task(uv_work_t *work)
{
    struct sql_op *op = work->data;
    uv_thread_options_t options = { UV_THREAD_HAS_STACK_SIZE, PARSER_STACK };
    uv_thread_t thread;
    int status = uv_thread_create_ex(&thread, &options, op->task, op);

    if (status == 0)
        uv_thread_join(&thread);
    else
        err_set(&op->err, ERR_BUSY, "cannot start a thread to read SQL: %s", uv_strerror(status));
}

static void leave_loop(struct sql_op *op, uv_thread_cb task, uv_after_work_cb then)
{
    op->stage = STAGE_OFF_LOOP;
    op->task = task;
    op->work.data = op;
    uv_queue_work(op->gateway->loop, &op->work, run_task, then);
}

/* Fails the operation if it has been cancelled or has an error. */
static bool may_go_on(struct sql_op *op)
{
    if (!op->cancelled && op->err.code == ERR_NONE)
        return true;
    fail(op);
    return false;
}

/* Rows is NULL for a plan. The messages are copied to the arena. */
static void add_warnings(struct sql_op *op, const struct db_rows *rows, struct arena *arena,
                         struct sql_warning **warnings, size_t *count)
{
    struct sql_job *job = &op->job;

    /* A statement under another catalog may have replaced the memo while this one ran. */
    sql_schema_pair(job->schema, job->catalog);

    struct grounding_query query = op->gateway->guard->present(job);
    struct grounding_warnings found = grounding_check(&job->arena, &query, rows);
    for (size_t i = 0; i < found.count; i++)
        *ARENA_PUSH(arena, *warnings, *count) =
            (struct sql_warning){ found.items[i].code, arena_copy(arena, found.items[i].message),
                                  arena_copy(arena, found.items[i].without_values) };
}

void sql_job_plan_table(struct sql_job *job, struct str name)
{
    struct sql_plan *plan = job->plan;

    for (size_t i = 0; i < plan->table_count; i++)
        if (str_eq(plan->tables[i], name))
            return;
    *ARENA_PUSH(&job->arena, plan->tables, plan->table_count) = arena_copy(&job->arena, name);
    for (size_t i = plan->table_count - 1; i && str_cmp(name, plan->tables[i - 1]) < 0; i--) {
        struct str later = plan->tables[i - 1];

        plan->tables[i - 1] = plan->tables[i];
        plan->tables[i] = later;
    }
}

/* A failure here only leaves the estimate unknown. */
static void on_measured(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;

    if (!may_go_on(op))
        return;
    if (!err)
        op->gateway->guard->estimate(&op->job, op->explained, rows);
    finish(op, NULL);
}

static void estimate(struct sql_op *op, struct db_rows *explained)
{
    struct sql_gateway *gateway = op->gateway;

    op->job.plan->explained = op->explained = db_rows_ref(explained);
    add_warnings(op, NULL, &op->job.arena, &op->job.plan->warnings, &op->job.plan->warning_count);
    gateway->guard->estimate(&op->job, explained, NULL);
    if (op->job.look_up.len)
        op->query = sql_schema_query(gateway->db, buf_str(&op->job.look_up),
                                     gateway->config.limits.timeout_ms, on_measured, op);
    else
        finish(op, NULL);
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;
    const struct sql_guard *guard = op->gateway->guard;

    if (op->cancelled) {
        fail(op);
        return;
    }
    if (err) {
        op->err = *err;
        if (err->position)
            op->err.position += op->job.query_offset;
        if (err->code == ERR_SQL)
            guard->advise(&op->job, &op->err);
        fail_unless_stale(op);
        return;
    }
    if (op->job.plan) {
        estimate(op, rows);
        return;
    }
    if (!op->schema_verified && guard->expects && !guard->expects(&op->job, rows)) {
        await_schema(op, op->started_at_ns);
        return;
    }

    struct sql_result *result = sql_result_ref(NEW(struct sql_result));
    result->sql = arena_copy(&result->arena, op->submitted);
    result->rows = db_rows_ref(rows);
    result->ms = (double)(uv_hrtime() - op->started_at_ns) / NS_PER_MS;
    if (rows->cut != DB_WHOLE && !op->stream.on_chunk)
        warn_of_cut(result, &op->gateway->config.limits);
    warn_as_engine_did(result);
    if (!op->stream.on_chunk)
        add_warnings(op, rows, &result->arena, &result->warnings, &result->warning_count);
    finish(op, result);
}

static void on_chunk(void *ctx, const struct db_rows *rows)
{
    struct sql_op *op = ctx;

    op->stream.on_chunk(op->ctx, rows);
}

static bool vet(void *ctx, const struct db_read *reads, size_t count, struct err *err)
{
    struct sql_op *op = ctx;

    return op->gateway->guard->vet(&op->job, reads, count, err);
}

static void judge(struct sql_op *op);

static void study(void *ctx)
{
    struct sql_op *op = ctx;

    op->studied = op->gateway->guard->study(&op->studies, op->looked_up);
}

static void on_studied(uv_work_t *work, int status)
{
    struct sql_op *op = work->data;

    (void)status;
    if (!may_go_on(op))
        return;
    sql_schema_adopt(op->job.schema, &op->studies);
    op->gateway->guard->learn(op->job.schema, op->studied);
    judge(op);
}

static void on_looked_up(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;

    if (!sql_schema_query_ok(rows, err, &op->err) || op->cancelled) {
        fail(op);
        return;
    }
    db_rows_unref(op->looked_up);
    op->looked_up = db_rows_ref(rows);
    op->job.looked_up = rows;
    if (op->gateway->guard->study)
        leave_loop(op, study, on_studied);
    else
        judge(op);
}

static void on_spot_checked(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;

    /* The server may reject a name that no table can have. Any other failure would only recur. */
    if (err && err->code != ERR_SQL)
        op->err = *err;
    if (!may_go_on(op))
        return;
    op->spot_checked = !err && rows->cut == DB_WHOLE &&
                       op->gateway->guard->passes_spot_check(&op->job, rows, op->started_at_ns);
    if (op->spot_checked)
        judge(op);
    else
        await_schema(op, op->started_at_ns);
}

static uint64_t moments_ago(void)
{
    uint64_t now_ns = uv_hrtime();

    return now_ns > MAX_SCHEMA_AGE_NS ? now_ns - MAX_SCHEMA_AGE_NS : 0;
}

/* True if the schema is fresh enough for the verdict. Otherwise it starts a check. */
static bool require_freshness(struct sql_op *op, bool must_be_current)
{
    struct sql_gateway *gateway = op->gateway;
    const struct sql_guard *guard = gateway->guard;
    uint64_t since_ns = must_be_current ? op->started_at_ns : moments_ago();

    if (op->schema_verified || op->spot_checked || (!must_be_current && !guard->write_spot_check))
        return true;
    if (!guard->write_spot_check || !guard->write_spot_check(&op->job, since_ns)) {
        await_schema(op, op->started_at_ns);
        return false;
    }
    if (!op->job.look_up.len)
        return true;
    op->stage = STAGE_QUERYING;
    op->query = sql_schema_query(gateway->db, buf_str(&op->job.look_up),
                                 gateway->config.limits.timeout_ms, on_spot_checked, op);
    return false;
}

static void judge(struct sql_op *op)
{
    struct sql_gateway *gateway = op->gateway;
    const struct sql_config *config = &gateway->config;

    op->job.look_up.len = 0;
    enum sql_verdict verdict = gateway->guard->judge(&op->job, &op->err);
    if (verdict == SQL_FAIL) {
        fail_unless_stale(op);
        return;
    }
    /* A plan has no columns to show that the schema was out of date, and a chunk cannot be taken
     * back. */
    if (!require_freshness(op,
                           verdict == SQL_RUN_IF_CURRENT || op->job.plan || op->stream.on_chunk))
        return;

    struct db_request request = { op->job.query, config->limits, config->through_function,
                                  gateway->guard->vet ? vet : NULL, op->job.plan != NULL };
    request.self_contained = verdict == SQL_RUN;
    request.vet_rules = request.explain ? 0 : catalog_serial(op->job.catalog);
    request.columns = op->job.columns;
    request.column_count = op->job.column_count;
    if (request.explain)
        request.limits =
            (struct db_limits){ MAX_PLAN_ROWS, MAX_PLAN_BYTES, config->limits.timeout_ms };
    if (op->stream.on_chunk) {
        request.on_chunk = on_chunk;
        request.limits.max_rows = op->stream.max_rows;
        request.limits.timeout_ms = op->stream.timeout_ms;
    }
    op->stage = STAGE_QUERYING;
    if (verdict == SQL_LOOK_UP)
        op->query = sql_schema_query(gateway->db, buf_str(&op->job.look_up),
                                     config->limits.timeout_ms, on_looked_up, op);
    else
        op->query = db_query(gateway->db, &request, on_rows, op);
}

static void on_schema(struct schema_waiter *waiter, const struct err *err)
{
    struct sql_op *op = CONTAINER_OF(waiter, struct sql_op, waiter);
    struct schema_cache *cache = op->gateway->cache;
    struct sql_schema *schema = schema_cache_get(cache, waiter->since_ns);

    if (err)
        op->err = *err;
    /* The same schema confirms the error that it has led to already. */
    if (err || (op->err.code != ERR_NONE && schema == op->job.schema)) {
        fail(op);
        return;
    }
    op->err.code = ERR_NONE;
    op->schema_verified = schema_cache_get(cache, op->started_at_ns) != NULL;
    sql_schema_unref(op->job.schema);
    op->job.schema = sql_schema_ref(schema);
    judge(op);
}

static void find_schema(struct sql_op *op)
{
    op->waiter.done = on_schema;
    op->waiter.since_ns = op->gateway->guard->write_spot_check ? 0 : moments_ago();
    if (schema_cache_get(op->gateway->cache, op->waiter.since_ns))
        on_schema(&op->waiter, NULL);
    else
        await_schema(op, op->waiter.since_ns);
}

static void read_statement(void *ctx)
{
    struct sql_op *op = ctx;

    op->gateway->guard->read(&op->job, &op->err);
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    if (may_go_on(work->data))
        find_schema(work->data);
}

static bool check_text(struct str sql, struct err *err)
{
    if (sql.len > SQL_MAX_LEN) {
        err_set(err, ERR_TOO_LARGE, "the statement has %zu bytes, and the limit is %zu", sql.len,
                SQL_MAX_LEN);
        return err_hint(err, "Shorten it, for instance by replacing a long list with a subquery.");
    }
    if (sql.len && memchr(sql.ptr, '\0', sql.len)) {
        err_set(err, ERR_SQL, "the statement holds a NUL character");
        return err_hint(err, "Remove it. If the text is UTF-16, send it as UTF-8.");
    }
    if (!utf8_valid(sql)) {
        err_set(err, ERR_SQL, "the statement is not valid UTF-8");
        return err_hint(err, "Send it as UTF-8.");
    }
    return true;
}

static struct sql_op *start(struct sql_op *op, struct sql_gateway *gateway, struct catalog *catalog,
                            struct str sql, void *ctx)
{
    struct sql_job *job = &op->job;

    op->gateway = gateway;
    op->started_at_ns = uv_hrtime();
    op->ctx = ctx;
    job->config = &gateway->config;
    job->engine = db_engine(gateway->db);
    job->catalog = catalog_ref(catalog);
    if (!check_text(sql, &op->err)) {
        fail(op);
        return op;
    }

    job->text = op->submitted = arena_copy(&job->arena, sql);
    /* A space in place of a byte-order mark keeps every position. */
    if (utf8_skip_bom(sql).len < sql.len)
        job->text = arena_printf(&job->arena, " %.*s", STR_ARG(utf8_skip_bom(sql)));
    job->query = job->text;
    if (sql.len > MAX_LEN_ON_LOOP) {
        leave_loop(op, read_statement, on_read);
        return op;
    }
    read_statement(op);
    if (may_go_on(op))
        find_schema(op);
    return op;
}

struct sql_op *execute_readonly_sql(struct sql_gateway *gateway, struct catalog *catalog,
                                    struct str sql, sql_cb done, void *ctx)
{
    struct sql_op *op = NEW(struct sql_op);

    op->done = done;
    return start(op, gateway, catalog, sql, ctx);
}

struct sql_op *sql_stream(struct sql_gateway *gateway, struct catalog *catalog, struct str sql,
                          const struct sql_stream *stream, sql_cb done, void *ctx)
{
    struct sql_op *op = NEW(struct sql_op);

    op->done = done;
    op->stream = *stream;
    return start(op, gateway, catalog, sql, ctx);
}

void sql_resume(struct sql_op *op)
{
    if (op->stage == STAGE_QUERYING)
        db_resume(op->query);
}

struct sql_op *sql_plan(struct sql_gateway *gateway, struct catalog *catalog, struct str sql,
                        sql_plan_cb done, void *ctx)
{
    struct sql_op *op = NEW(struct sql_op);

    op->planned = done;
    op->job.plan = ARENA_NEW(&op->job.arena, struct sql_plan, 1);
    op->job.plan->rows = op->job.plan->cost = -1;
    return start(op, gateway, catalog, sql, ctx);
}

void sql_cancel(struct sql_op *op)
{
    if (op->cancelled)
        return;
    op->cancelled = true;
    switch (op->stage) {
    case STAGE_OFF_LOOP:
        /* Fails once the work is running; its callback follows either way. */
        (void)uv_cancel((uv_req_t *)&op->work);
        break;
    case STAGE_WAITING:
        schema_cache_leave(op->gateway->cache, &op->waiter);
        fail(op);
        break;
    case STAGE_QUERYING:
        db_cancel(op->query);
        break;
    case STAGE_FAILING:
        break;
    }
}
