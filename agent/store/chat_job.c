#include "agent/store/chat_job.h"

void chat_job_finish(struct store_job *job, const struct err *err)
{
    struct chat_job *op = (struct chat_job *)job;

    if (op->done_many)
        op->done_many(job->ctx, op->chats, err ? 0 : op->count, err);
    else if (op->done_one)
        op->done_one(job->ctx, err ? NULL : op->chats, err);
    else
        op->done(job->ctx, err);
}

void chat_job_submit(struct store *store, const struct chat_job *job)
{
    struct chat_job *op = NEW(struct chat_job);

    *op = *job;
    op->store = store;
    if (!op->job.key.len)
        op->job.key = op->key.id;
    if (!op->job.finish)
        op->job.finish = chat_job_finish;
    store_submit(store, &op->job);
}

bool store_no_such_chat(struct str id, struct err *err)
{
    return err_set(err, ERR_NOT_FOUND, "there is no chat %.*s", STR_ARG(id));
}

bool chat_job_take_chats(struct chat_job *op, const struct db_rows *rows)
{
    for (size_t i = 0; rows && i < rows->row_count; i++)
        *ARENA_PUSH(&op->job.arena, op->chats, op->count) = (struct store_chat){
            .id = db_cell(rows, i, 0),
            .owner = db_cell(rows, i, 1),
            .source = db_cell(rows, i, 2),
            .is_shared = str_is(db_cell(rows, i, 3), "1"),
            .title = db_cell(rows, i, 4),
            .updated_at = db_cell(rows, i, 5),
        };
    return rows != NULL;
}

bool chat_job_take_chat(struct chat_job *op, const struct db_rows *rows)
{
    return chat_job_take_chats(op, rows) &&
           (op->count || store_no_such_chat(op->key.id, &op->job.err));
}

struct store_turn *chat_job_add_turn(struct chat_job *op)
{
    return ARENA_PUSH(&op->job.arena, op->chats->turns, op->chats->turn_count);
}
