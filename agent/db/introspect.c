#include "agent/db/introspect.h"

#include "agent/db/remote/remote.h"
#include "agent/db/schema_reader.h"

static const struct db_limits limits = {
    .max_rows = 2000000,
    .max_bytes = 512 * MIB,
    .timeout_ms = 120000,
};

struct introspect_op {
    uv_loop_t *loop;
    struct db *db;
    enum introspect_step step;
    struct db_op *query; /* NULL while its rows are being read, on the thread pool. */
    struct db_rows *rows;
    uv_work_t reading;
    bool cancelled;
    struct schema_reader reader;
    introspect_cb done;
    void *ctx;
};

static void finish(struct introspect_op *op, const struct err *err)
{
    arena_free(&op->reader.scratch);
    if (err)
        schema_free(op->reader.schema);
    op->done(op->ctx, err ? NULL : op->reader.schema, err);
    free(op);
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err);

/* Passes over the steps that the engine has no query for. */
static bool find_step(struct introspect_op *op)
{
    while (op->step < INTROSPECT_STEP_COUNT && !op->reader.queries->sql[op->step])
        op->step++;
    return op->step < INTROSPECT_STEP_COUNT;
}

static void run_step(struct introspect_op *op)
{
    struct db_request request = { .sql = str_of(op->reader.queries->sql[op->step]),
                                  .limits = limits };
    op->query = db_query(op->db, &request, on_rows, op);
}

static void read_rows(uv_work_t *reading)
{
    struct introspect_op *op = reading->data;

    schema_read(&op->reader, op->step++, op->rows);
}

static void on_read(uv_work_t *reading, int status)
{
    struct introspect_op *op = reading->data;
    struct err err;

    (void)status;
    db_rows_unref(op->rows);
    if (op->cancelled) {
        err_set(&err, ERR_CANCELLED, "cancelled");
        finish(op, &err);
    } else if (find_step(op)) {
        run_step(op);
    } else {
        finish(op, NULL);
    }
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct introspect_op *op = ctx;
    struct err own;

    op->query = NULL;
    if (err) {
        finish(op, err);
    } else if (rows->cut != DB_WHOLE) {
        err_set(&own, ERR_TOO_LARGE, "the database has more than %zu columns or %zu MiB of schema",
                limits.max_rows, limits.max_bytes / MIB);
        err_hint(&own, "Connect with a role that can read only the schemas you need.");
        finish(op, &own);
    } else {
        op->rows = db_rows_ref(rows);
        uv_queue_work(op->loop, &op->reading, read_rows, on_read);
    }
}

struct introspect_op *introspect(uv_loop_t *loop, struct db *db, introspect_cb done, void *ctx)
{
    static const struct introspect_queries *const queries[] = {
        [DB_POSTGRES] = &introspect_postgres,
        [DB_SQLITE] = &introspect_sqlite,
        [DB_MYSQL] = &introspect_mysql,
    };
    struct introspect_op *op = NEW(struct introspect_op);
    struct schema *schema = NEW(struct schema);

    op->loop = loop;
    op->db = db;
    op->reading.data = op;
    op->reader.queries = db_is_remote(db) ? &introspect_remote : queries[db_engine(db)];
    op->reader.schema = schema;
    schema->engine = db_engine(db);
    schema->database = db_file(db) ? STR("main") : arena_copy(&schema->arena, str_of(db_name(db)));
    op->done = done;
    op->ctx = ctx;
    find_step(op);
    run_step(op);
    return op;
}

void introspect_cancel(struct introspect_op *op)
{
    op->cancelled = true;
    if (op->query)
        db_cancel(op->query);
}
