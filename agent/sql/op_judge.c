/* Gets the guard's verdict, under a schema that is as fresh as that verdict needs. */
#include "agent/sql/op.h"

#include "base/timestamp.h"

#define MAX_SCHEMA_AGE_NS (250 * NS_PER_MS)

void op_await_schema(struct sql_op *op, uint64_t since_ns)
{
    op->stage = STAGE_WAITING;
    op->waiter.since_ns = since_ns;
    schema_cache_wait(op->gateway->cache, &op->waiter);
}

void op_fail_unless_stale(struct sql_op *op)
{
    if (op->schema_verified || (op->err.code != ERR_REFUSED && op->err.code != ERR_SQL))
        op_fail(op);
    else
        op_await_schema(op, op->started_at_ns);
}

void op_look_up(struct sql_op *op, db_cb done)
{
    const struct sql_gateway *gateway = op->gateway;

    op->stage = STAGE_QUERYING;
    op->query = sql_schema_query(gateway->db, buf_str(&op->job.look_up),
                                 gateway->config.limits.timeout_ms, done, op);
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
    if (!op_may_go_on(op))
        return;
    sql_schema_adopt(op->job.schema, &op->studies);
    op->gateway->guard->learn(op->job.schema, op->studied);
    judge(op);
}

static void on_looked_up(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;

    if (!sql_schema_query_ok(rows, err, &op->err) || op->cancelled) {
        op_fail(op);
        return;
    }
    db_rows_unref(op->looked_up);
    op->looked_up = db_rows_ref(rows);
    op->job.looked_up = rows;
    if (op->gateway->guard->study)
        op_leave_loop(op, study, on_studied);
    else
        judge(op);
}

static void on_spot_checked(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;

    /* The server may reject a name that no table can have. Any other failure would only recur. */
    if (err && err->code != ERR_SQL)
        op->err = *err;
    if (!op_may_go_on(op))
        return;
    op->spot_checked = !err && rows->cut == DB_WHOLE &&
                       op->gateway->guard->passes_spot_check(&op->job, rows, op->started_at_ns);
    if (op->spot_checked)
        judge(op);
    else
        op_await_schema(op, op->started_at_ns);
}

static uint64_t moments_ago(void)
{
    uint64_t now_ns = uv_hrtime();

    return now_ns > MAX_SCHEMA_AGE_NS ? now_ns - MAX_SCHEMA_AGE_NS : 0;
}

/* True if the schema is fresh enough for the verdict. Otherwise it starts a check. */
static bool require_freshness(struct sql_op *op, bool must_be_current)
{
    const struct sql_guard *guard = op->gateway->guard;
    uint64_t since_ns = must_be_current ? op->started_at_ns : moments_ago();

    if (op->schema_verified || op->spot_checked || (!must_be_current && !guard->write_spot_check))
        return true;
    if (!guard->write_spot_check || !guard->write_spot_check(&op->job, since_ns)) {
        op_await_schema(op, op->started_at_ns);
        return false;
    }
    if (!op->job.look_up.len)
        return true;
    op_look_up(op, on_spot_checked);
    return false;
}

static void judge(struct sql_op *op)
{
    op->job.look_up.len = 0;

    enum sql_verdict verdict = op->gateway->guard->judge(&op->job, &op->err);
    if (verdict == SQL_FAIL) {
        op_fail_unless_stale(op);
        return;
    }
    /* A plan has no columns to show that the schema was out of date, and a chunk cannot be taken
     * back. */
    if (!require_freshness(op,
                           verdict == SQL_RUN_IF_CURRENT || op->job.plan || op->stream.on_chunk))
        return;

    if (verdict == SQL_LOOK_UP)
        op_look_up(op, on_looked_up);
    else
        op_run(op, verdict == SQL_RUN);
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
        op_fail(op);
        return;
    }
    op->err.code = ERR_NONE;
    op->schema_verified = schema_cache_get(cache, op->started_at_ns) != NULL;
    sql_schema_unref(op->job.schema);
    op->job.schema = sql_schema_ref(schema);
    judge(op);
}

void op_find_schema(struct sql_op *op)
{
    op->waiter.done = on_schema;
    op->waiter.since_ns = op->gateway->guard->write_spot_check ? 0 : moments_ago();
    if (schema_cache_get(op->gateway->cache, op->waiter.since_ns))
        on_schema(&op->waiter, NULL);
    else
        op_await_schema(op, op->waiter.since_ns);
}
