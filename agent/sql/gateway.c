/* A statement's start and end: it is read, on the loop or off it, and may be cancelled. */
#include "agent/sql/gateway.h"

#include "agent/sql/op.h"
#include "base/utf8.h"

/* Parsing can take quadratic time, and at this length a few milliseconds at worst. */
#define MAX_LEN_ON_LOOP (2 * KIB)
/* The parser recurses with no check, taking up to 64 bytes of stack for each byte of text. Only
 * the pages that it touches cost memory. */
#define PARSER_STACK (64 * MIB)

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

void op_finish(struct sql_op *op, struct sql_result *result)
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
    op_finish(op, NULL);
}

void op_fail(struct sql_op *op)
{
    op->stage = STAGE_FAILING;
    loop_defer(op->gateway->loop, on_failed, op);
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

void op_leave_loop(struct sql_op *op, uv_thread_cb task, uv_after_work_cb then)
{
    op->stage = STAGE_OFF_LOOP;
    op->task = task;
    op->work.data = op;
    uv_queue_work(op->gateway->loop, &op->work, run_task, then);
}

bool op_may_go_on(struct sql_op *op)
{
    if (!op->cancelled && op->err.code == ERR_NONE)
        return true;
    op_fail(op);
    return false;
}

static void read_statement(void *ctx)
{
    struct sql_op *op = ctx;

    op->gateway->guard->read(&op->job, &op->err);
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    if (op_may_go_on(work->data))
        op_find_schema(work->data);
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
        op_fail(op);
        return op;
    }

    job->text = op->submitted = arena_copy(&job->arena, sql);
    /* A space in place of a byte-order mark keeps every position. */
    if (utf8_skip_bom(sql).len < sql.len)
        job->text = arena_printf(&job->arena, " %.*s", STR_ARG(utf8_skip_bom(sql)));
    job->query = job->text;
    if (sql.len > MAX_LEN_ON_LOOP) {
        op_leave_loop(op, read_statement, on_read);
        return op;
    }
    read_statement(op);
    if (op_may_go_on(op))
        op_find_schema(op);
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
        op_fail(op);
        break;
    case STAGE_QUERYING:
        db_cancel(op->query);
        break;
    case STAGE_FAILING:
        break;
    }
}
