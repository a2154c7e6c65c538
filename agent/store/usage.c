#include "agent/store/usage.h"

#include "agent/store/topics.h"

#define COLUMNS "day, user_id, name, turns, tokens"

struct usage_job {
    struct store_job job;
    struct str params[5];
    uint64_t budget;
    struct store_usage *rows;
    size_t count;
    store_usage_cb done;
};

static bool take_rows(struct usage_job *op, const struct db_rows *rows)
{
    if (!rows)
        return false;
    op->count = rows->row_count;
    op->rows = ARENA_NEW(&op->job.arena, struct store_usage, op->count);
    for (size_t i = 0; i < op->count; i++)
        op->rows[i] = (struct store_usage){
            db_cell(rows, i, 0),         db_cell(rows, i, 1),         db_cell(rows, i, 2),
            store_number_at(rows, i, 3), store_number_at(rows, i, 4),
        };
    return true;
}

static bool add(struct store_job *job, struct db_blocking *db)
{
    struct usage_job *op = (struct usage_job *)job;

    /* Two replicas that each commit several users' rows at once could otherwise deadlock. */
    if (!store_lock(job, db, STR("usage")) ||
        !take_rows(op, store_query(job, db,
                                   "INSERT INTO usage (" COLUMNS ") VALUES ($1, $2, $3, $4, $5)"
                                   " ON CONFLICT (day, user_id) DO UPDATE"
                                   " SET turns = usage.turns + excluded.turns,"
                                   "  tokens = usage.tokens + excluded.tokens RETURNING " COLUMNS,
                                   op->params)))
        return false;
    return !op->budget || op->rows->tokens < op->budget ||
           store_announce(job, db, STORE_USAGE_TOPIC);
}

static bool read_days(struct store_job *job, struct db_blocking *db)
{
    struct usage_job *op = (struct usage_job *)job;

    return take_rows(op, store_query(job, db,
                                     "SELECT " COLUMNS " FROM usage"
                                     " WHERE day >= $1 AND (user_id = $2 OR $2 = '')"
                                     " ORDER BY day DESC, name",
                                     op->params));
}

static void finish(struct store_job *job, const struct err *err)
{
    struct usage_job *op = (struct usage_job *)job;

    op->done(job->ctx, op->rows, err ? 0 : op->count, err);
}

static struct usage_job *job_new(struct str day, struct str user_id, store_usage_cb done, void *ctx)
{
    struct usage_job *op = NEW(struct usage_job);

    op->job.finish = finish;
    op->job.ctx = ctx;
    op->params[0] = arena_copy(&op->job.arena, day);
    op->params[1] = arena_copy(&op->job.arena, user_id);
    op->done = done;
    return op;
}

void store_add_usage(struct store *store, const struct store_usage *spent, uint64_t budget,
                     store_usage_cb done, void *ctx)
{
    struct usage_job *op = job_new(spent->day, spent->user_id, done, ctx);
    struct arena *arena = &op->job.arena;

    op->params[2] = arena_copy(arena, spent->name);
    op->params[3] = store_number(&op->job, spent->turns);
    op->params[4] = store_number(&op->job, spent->tokens);
    op->budget = budget;
    op->job.writes = op->job.may_wait = true;
    op->job.run = add;
    store_submit(store, &op->job);
}

void store_read_usage(struct store *store, struct str first_day, struct str user_id,
                      store_usage_cb done, void *ctx)
{
    struct usage_job *op = job_new(first_day, user_id, done, ctx);

    op->job.run = read_days;
    store_submit(store, &op->job);
}
