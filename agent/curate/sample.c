#include "agent/curate/sample.h"

#include "agent/curate/sample_job.h"

#define CONCURRENT_QUERIES 2
#define JOBS_PER_QUERY 8

static const struct db_limits limits = {
    .max_rows = JOBS_PER_QUERY * (SAMPLE_MAX_COLUMNS * (SURVEY_MAX_VALUES + 1) + 1),
    .max_bytes = 32 * MIB,
    .timeout_ms = 2000,
};

struct batch {
    struct sample_op *op;
    struct db_op *query; /* NULL while idle. */
    struct sample_job *jobs[JOBS_PER_QUERY];
    size_t count;
};

struct sample_op {
    struct db *db;
    struct survey *survey;
    const struct survey_plan *plan;
    struct sample_job **queue;
    size_t queued, started, finished;
    struct batch batches[CONCURRENT_QUERIES];
    struct timer *budget;
    bool stopped;
    struct err err;
    sample_cb done;
    void *ctx;
};

bool sample_can_read(const struct schema_table *table)
{
    return table->kind == SCHEMA_TABLE && table->pages != 0;
}

static void enqueue(struct sample_op *op, struct sample_job *job)
{
    *ARENA_PUSH(&op->survey->arena, op->queue, op->queued) = job;
}

static struct sample_job *add_job(struct sample_op *op, struct schema_table *table)
{
    struct sample_job *job = ARENA_NEW(&op->survey->arena, struct sample_job, 1);

    job->table = table;
    enqueue(op, job);
    return job;
}

static void add_jobs(struct sample_op *op, struct schema_table *table)
{
    const struct survey_table *notes = survey_table(op->survey, table);
    struct sample_job *job = NULL;

    if (notes->wanted && (notes->recount || table->row_estimate == SCHEMA_UNKNOWN))
        job = add_job(op, table);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!survey_column(op->survey, &table->columns[i])->wanted)
            continue;
        if (!job || job->column_count == SAMPLE_MAX_COLUMNS)
            job = add_job(op, table);
        job->columns[job->column_count++] = &table->columns[i];
    }
}

/* SQLite keeps no row estimates and cannot draw rows at random, but a scan of a local file, within
 * the time limit, troubles nobody. */
static void add_exhaustive_job(struct sample_op *op, const struct sample_job *cut_short)
{
    struct sample_job *job = add_job(op, cut_short->table);

    job->exhaustive = true;
    for (size_t i = 0; i < cut_short->column_count; i++) {
        if (cut_short->columns[i]->class == SCHEMA_DATE)
            job->columns[job->column_count++] = cut_short->columns[i];
    }
}

static int smallest_first(const void *left, const void *right)
{
    const struct schema_table *a = (*(struct sample_job *const *)left)->table;
    const struct schema_table *b = (*(struct sample_job *const *)right)->table;

    if (a->pages != b->pages)
        return (uint64_t)a->pages < (uint64_t)b->pages ? -1 : 1;
    return (a > b) - (a < b);
}

static void fill(struct sample_op *op, struct batch *batch)
{
    size_t pages = 0;

    for (batch->count = 0; batch->count < JOBS_PER_QUERY && op->started < op->queued;) {
        struct sample_job *job = op->queue[op->started];

        pages += job->alone ? SAMPLE_MAX_PAGES : sample_job_pages(job);
        if (batch->count && pages > SAMPLE_MAX_PAGES)
            return;
        batch->jobs[batch->count++] = job;
        op->started++;
    }
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err);

static void start_batch(struct sample_op *op, struct batch *batch)
{
    struct buf sql = { 0 };

    batch->op = op;
    fill(op, batch);
    sample_jobs_write_sql(&sql, db_engine(op->db), batch->jobs, batch->count);
    batch->query = db_query(op->db, &(struct db_request){ .sql = buf_str(&sql), .limits = limits },
                            on_rows, batch);
    buf_free(&sql);
}

static void advance(void *ctx)
{
    struct sample_op *op = ctx;
    bool busy = false;

    for (size_t i = 0; i < CONCURRENT_QUERIES; i++) {
        if (!op->batches[i].query && !op->stopped && op->started < op->queued)
            start_batch(op, &op->batches[i]);
        busy |= op->batches[i].query != NULL;
    }
    if (busy)
        return;
    timer_free(op->budget);
    op->done(op->ctx, op->err.code == ERR_NONE ? NULL : &op->err);
    free(op);
}

static void handle_failure(struct sample_op *op, const struct batch *batch, const struct err *err)
{
    if (err->code == ERR_UNAVAILABLE) {
        /* Where sampling is a luxury with a budget, the structure alone is worth having. */
        if (!op->plan->sampling_budget_ms)
            op->err = *err;
        sample_stop(op);
    } else if (batch->count == 1) {
        survey_table(op->survey, batch->jobs[0]->table)->failure =
            arena_copy(&op->survey->arena, str_of(err->message));
    } else {
        for (size_t i = 0; i < batch->count; i++) {
            batch->jobs[i]->alone = true;
            enqueue(op, batch->jobs[i]);
        }
    }
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct batch *batch = ctx;
    struct sample_op *op = batch->op;
    struct err too_large;

    batch->query = NULL;
    if (!err && rows->cut != DB_WHOLE) {
        err_set(&too_large, ERR_TOO_LARGE, "its sample is too large");
        err = &too_large;
    }
    if (err && !op->stopped)
        handle_failure(op, batch, err);
    for (size_t i = 0; !err && i < batch->count; i++) {
        if (!sample_job_read(batch->jobs[i], i, rows, op->survey) && db_engine(op->db) == DB_SQLITE)
            add_exhaustive_job(op, batch->jobs[i]);
    }
    op->finished += batch->count;
    if (op->plan->progress)
        op->plan->progress(op->plan->progress_ctx, op->finished, op->queued);
    advance(op);
}

static void on_budget_spent(void *ctx)
{
    sample_stop(ctx);
}

struct sample_op *sample_start(uv_loop_t *loop, struct db *db, struct survey *survey,
                               const struct survey_plan *plan, sample_cb done, void *ctx)
{
    struct sample_op *op = NEW(struct sample_op);

    *op = (struct sample_op){ .db = db, .survey = survey, .plan = plan, .done = done, .ctx = ctx };
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        if (sample_can_read(&survey->schema->tables[i]))
            add_jobs(op, &survey->schema->tables[i]);
    }
    if (op->queued)
        qsort(op->queue, op->queued, sizeof(*op->queue), smallest_first);
    op->budget = timer_new(loop, on_budget_spent, op);
    if (plan->sampling_budget_ms)
        timer_start(op->budget, plan->sampling_budget_ms);
    loop_defer(loop, advance, op);
    return op;
}

void sample_stop(struct sample_op *op)
{
    for (size_t i = 0; !op->stopped && i < CONCURRENT_QUERIES; i++) {
        if (op->batches[i].query)
            db_cancel(op->batches[i].query);
    }
    op->stopped = true;
}
