#include "agent/store/runs.h"

#include "agent/store/job.h"
#include "base/log.h"

struct run_job {
    struct store_job job;
    struct store_run_key key;
    struct store_run given;
    struct store_run *runs;
    size_t count;
    store_runs_cb done;
};

static bool add(struct store_job *job, struct db_blocking *db)
{
    struct run_job *op = (struct run_job *)job;
    const struct store_run *run = &op->given;

    return store_execute(job, db,
                         "INSERT INTO runs (owner, source, id, ran_at, outcome, statement)"
                         " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (owner, source, id)"
                         " DO UPDATE SET ran_at = $4, outcome = $5",
                         (struct str[]){ op->key.owner, op->key.source, run->id, run->ran_at,
                                         run->outcome, run->sql }) &&
           store_execute(
               job, db,
               "DELETE FROM runs WHERE owner = $1 AND source = $2 AND id NOT IN"
               " (SELECT id FROM runs WHERE owner = $1 AND source = $2"
               "  ORDER BY ran_at DESC LIMIT $3)",
               (struct str[]){ op->key.owner, op->key.source, store_number(job, STORE_MAX_RUNS) });
}

static bool list(struct store_job *job, struct db_blocking *db)
{
    struct run_job *op = (struct run_job *)job;
    const struct db_rows *rows = store_query(job, db,
                                             "SELECT id, statement, ran_at, outcome FROM runs"
                                             " WHERE owner = $1 AND source = $2"
                                             " ORDER BY ran_at DESC, id",
                                             (struct str[]){ op->key.owner, op->key.source });

    for (size_t i = 0; rows && i < rows->row_count; i++)
        *ARENA_PUSH(&job->arena, op->runs, op->count) =
            (struct store_run){ db_cell(rows, i, 0), db_cell(rows, i, 1), db_cell(rows, i, 2),
                                db_cell(rows, i, 3) };
    return rows != NULL;
}

static bool forget(struct store_job *job, struct db_blocking *db)
{
    struct run_job *op = (struct run_job *)job;

    return store_execute(job, db,
                         "DELETE FROM runs WHERE owner = $1 AND source = $2"
                         " AND (id = $3 OR $3 = '')",
                         (struct str[]){ op->key.owner, op->key.source, op->given.id }) &&
           list(job, db);
}

static void finish(struct store_job *job, const struct err *err)
{
    struct run_job *op = (struct run_job *)job;

    if (op->done)
        op->done(job->ctx, op->runs, err ? 0 : op->count, err);
    else if (err)
        log_line("a statement is missing from the workbench's history: %s", err->message);
}

static void submit(struct store *store, struct run_job *op, struct store_run_key key,
                   store_runs_cb done, void *ctx)
{
    struct arena *arena = &op->job.arena;

    op->key = (struct store_run_key){ arena_copy(arena, key.owner), arena_copy(arena, key.source) };
    op->job.key = op->key.owner;
    op->job.writes = op->job.run != list;
    op->job.finish = finish;
    op->job.ctx = ctx;
    op->done = done;
    store_submit(store, &op->job);
}

void store_add_run(struct store *store, struct store_run_key key, const struct store_run *run)
{
    struct run_job *op = NEW(struct run_job);
    struct arena *arena = &op->job.arena;

    op->job.run = add;
    op->given =
        (struct store_run){ arena_copy(arena, run->id), arena_copy(arena, run->sql),
                            arena_copy(arena, run->ran_at), arena_copy(arena, run->outcome) };
    submit(store, op, key, NULL, NULL);
}

void store_list_runs(struct store *store, struct store_run_key key, store_runs_cb done, void *ctx)
{
    struct run_job *op = NEW(struct run_job);

    op->job.run = list;
    submit(store, op, key, done, ctx);
}

void store_forget_runs(struct store *store, struct store_run_key key, struct str id,
                       store_runs_cb done, void *ctx)
{
    struct run_job *op = NEW(struct run_job);

    op->job.run = forget;
    op->given.id = arena_copy(&op->job.arena, id);
    submit(store, op, key, done, ctx);
}
