/* Sends a statement that has passed, and makes a result or a plan of the engine's reply. */
#include "agent/sql/op.h"
#include "agent/sql/warn.h"
#include "base/timestamp.h"

#define MAX_PLAN_ROWS 2000
#define MAX_PLAN_BYTES (16 * MIB)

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

    if (!op_may_go_on(op))
        return;
    if (!err)
        op->gateway->guard->estimate(&op->job, op->explained, rows);
    op_finish(op, NULL);
}

static void estimate(struct sql_op *op, struct db_rows *explained)
{
    op->job.plan->explained = op->explained = db_rows_ref(explained);
    add_warnings(op, NULL, &op->job.arena, &op->job.plan->warnings, &op->job.plan->warning_count);
    op->gateway->guard->estimate(&op->job, explained, NULL);
    if (op->job.look_up.len)
        op_look_up(op, on_measured);
    else
        op_finish(op, NULL);
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct sql_op *op = ctx;
    const struct sql_guard *guard = op->gateway->guard;

    if (op->cancelled) {
        op_fail(op);
        return;
    }
    if (err) {
        op->err = *err;
        if (err->position)
            op->err.position += op->job.query_offset;
        if (err->code == ERR_SQL)
            guard->advise(&op->job, &op->err);
        op_fail_unless_stale(op);
        return;
    }
    if (op->job.plan) {
        estimate(op, rows);
        return;
    }
    if (!op->schema_verified && guard->expects && !guard->expects(&op->job, rows)) {
        op_await_schema(op, op->started_at_ns);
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
    op_finish(op, result);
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

void op_run(struct sql_op *op, bool is_self_contained)
{
    struct sql_gateway *gateway = op->gateway;
    const struct sql_job *job = &op->job;
    struct db_request request = {
        .sql = job->query,
        .limits = gateway->config.limits,
        .through_function = gateway->config.through_function,
        .vet = gateway->guard->vet ? vet : NULL,
        .explain = job->plan != NULL,
        .self_contained = is_self_contained,
        .columns = job->columns,
        .column_count = job->column_count,
        .vet_rules = job->plan ? 0 : catalog_serial(job->catalog),
    };

    if (job->plan) {
        request.limits.max_rows = MAX_PLAN_ROWS;
        request.limits.max_bytes = MAX_PLAN_BYTES;
    }
    if (op->stream.on_chunk) {
        request.on_chunk = on_chunk;
        request.limits.max_rows = op->stream.max_rows;
        request.limits.timeout_ms = op->stream.timeout_ms;
    }
    op->stage = STAGE_QUERYING;
    op->query = db_query(gateway->db, &request, on_rows, op);
}
