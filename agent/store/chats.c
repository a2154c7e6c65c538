#include "agent/store/chats.h"

#include "agent/store/job.h"

struct chat_job {
    struct store_job job;
    struct store_chat_key key;
    const struct store_new_turn *turn;
    const struct store_answer *answer;
    struct str pending;
    size_t limit, offset;

    struct store_chat *chats;
    size_t count;
    union {
        store_cb plain;
        store_chat_cb one;
        store_chats_cb many;
    } done;
};

typedef bool (*job_step)(struct store_job *job, struct db_blocking *db);

static struct chat_job *job_new(job_step run, bool writes, struct store_chat_key key, void *ctx)
{
    struct chat_job *op = NEW(struct chat_job);

    op->job = (struct store_job){ .writes = writes, .run = run, .ctx = ctx };
    op->key = key;
    return op;
}

static void finish_plain(struct store_job *job, const struct err *err)
{
    ((struct chat_job *)job)->done.plain(job->ctx, err);
}

static void finish_one(struct store_job *job, const struct err *err)
{
    struct chat_job *op = (struct chat_job *)job;

    op->done.one(job->ctx, err ? NULL : op->chats, err);
}

static void finish_many(struct store_job *job, const struct err *err)
{
    struct chat_job *op = (struct chat_job *)job;

    op->done.many(job->ctx, op->chats, op->count, err);
}

static void submit_plain(struct store *store, struct chat_job *op, store_cb done)
{
    op->done.plain = done;
    op->job.finish = finish_plain;
    store_submit(store, &op->job);
}

static void submit_one(struct store *store, struct chat_job *op, store_chat_cb done)
{
    op->done.one = done;
    op->job.finish = finish_one;
    store_submit(store, &op->job);
}

static struct str flag(bool value)
{
    return value ? STR("1") : STR("0");
}

static bool take_chats(struct chat_job *op, const struct db_rows *rows)
{
    for (size_t i = 0; rows && i < rows->row_count; i++)
        *ARENA_PUSH(&op->job.arena, op->chats, op->count) =
            (struct store_chat){ db_cell(rows, i, 0), db_cell(rows, i, 1), db_cell(rows, i, 2) };
    return rows != NULL;
}

static bool find_chat(struct chat_job *op, struct db_blocking *db)
{
    const struct db_rows *rows = store_query(
        &op->job, db, "SELECT id, title, updated_at FROM chats WHERE id = $1 AND owner = $2",
        (struct str[]){ op->key.id, op->key.owner });

    return take_chats(op, rows) &&
           (op->count ||
            err_set(&op->job.err, ERR_NOT_FOUND, "there is no chat %.*s", STR_ARG(op->key.id)));
}

static struct store_turn *add_turn(struct chat_job *op)
{
    return ARENA_PUSH(&op->job.arena, op->chats->turns, op->chats->turn_count);
}

static bool read_history(struct chat_job *op, struct db_blocking *db)
{
    const struct db_rows *rows = store_query(
        &op->job, db,
        "SELECT question_id, question, answer_id, results, recap, transcript_key,"
        "  starts_transcript, is_private, pending,"
        "  CASE WHEN position >= (SELECT max(position) FROM turns"
        "    WHERE chat_id = $1 AND starts_transcript = 1) THEN transcript ELSE '' END,"
        "  CASE WHEN position > (SELECT max(position) FROM turns WHERE chat_id = $1) - 8"
        "    THEN parts ELSE '' END"
        " FROM turns WHERE chat_id = $1 ORDER BY position",
        &op->key.id);

    for (size_t i = 0; rows && i < rows->row_count; i++)
        *add_turn(op) = (struct store_turn){
            .question_id = db_cell(rows, i, 0),
            .question = db_cell(rows, i, 1),
            .answer_id = db_cell(rows, i, 2),
            .answer.results = db_cell(rows, i, 3),
            .answer.recap = db_cell(rows, i, 4),
            .answer.transcript_key = db_cell(rows, i, 5),
            .answer.starts_transcript = str_is(db_cell(rows, i, 6), "1"),
            .answer.is_private = str_is(db_cell(rows, i, 7), "1"),
            .answer.pending = db_cell(rows, i, 8),
            .answer.transcript = db_cell(rows, i, 9),
            .answer.parts = db_cell(rows, i, 10),
        };
    return rows != NULL;
}

static bool find_history(struct store_job *job, struct db_blocking *db)
{
    return find_chat((struct chat_job *)job, db) && read_history((struct chat_job *)job, db);
}

void store_read_history(struct store *store, struct store_chat_key key, store_chat_cb done,
                        void *ctx)
{
    submit_one(store, job_new(find_history, false, key, ctx), done);
}

static bool claim_pending(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct db_rows *claimed = store_query(
        job, db,
        "UPDATE turns SET pending = '', metadata = '' WHERE chat_id = $1 AND pending = $2"
        " AND position = (SELECT max(position) FROM turns WHERE chat_id = $1) RETURNING position",
        (struct str[]){ op->key.id, op->pending });

    return claimed && (claimed->row_count ||
                       err_set(&job->err, ERR_CONFLICT, "that approval has been answered already"));
}

void store_claim_pending(struct store *store, struct store_chat_key key, struct str pending,
                         store_cb done, void *ctx)
{
    struct chat_job *op = job_new(claim_pending, true, key, ctx);

    op->pending = pending;
    submit_plain(store, op, done);
}

static bool begin_turn(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_new_turn *turn = op->turn;
    struct str now = store_timestamp(&job->arena), question_id = turn->question_id;
    struct str chat[] = { op->key.id, op->key.owner, turn->title, now };

    if (!store_query(job, db,
                     "INSERT INTO chats (id, owner, title, updated_at) VALUES ($1, $2, $3, $4) ON "
                     "CONFLICT DO NOTHING",
                     chat))
        return false;
    if (!find_chat(op, db) ||
        !store_query(
            job, db,
            "DELETE FROM turns WHERE chat_id = $1 AND position >= (SELECT min(position)"
            " FROM turns WHERE chat_id = $1 AND question_id = $2"
            "  AND ($3 = '1' OR question = $4"
            "    AND position = (SELECT max(position) FROM turns WHERE chat_id = $1)))",
            (struct str[]){ op->key.id, question_id, flag(turn->replaces), turn->question }) ||
        !read_history(op, db))
        return false;

    /* A client that reuses an id for a new question gets a follow-up, and loses nothing. */
    for (size_t i = 0; i < op->chats->turn_count; i++) {
        if (str_eq(op->chats->turns[i].question_id, turn->question_id))
            question_id = arena_printf(&job->arena, "%.*s-question", STR_ARG(turn->answer_id));
    }
    if (op->chats->turn_count)
        chat[2] = op->chats->title;
    return store_query(job, db, "UPDATE chats SET title = $3, updated_at = $4 WHERE id = $1",
                       chat) &&
           store_query(job, db,
                       "INSERT INTO turns"
                       " (chat_id, position, asked_at, question_id, question, answer_id)"
                       " VALUES ($1, $2, $3, $4, $5, $6)",
                       (struct str[]){ op->key.id,
                                       arena_printf(&job->arena, "%zu", op->chats->turn_count), now,
                                       question_id, turn->question, turn->answer_id });
}

void store_begin_turn(struct store *store, const struct store_new_turn *turn, store_chat_cb done,
                      void *ctx)
{
    struct chat_job *op = job_new(begin_turn, true, turn->chat, ctx);

    op->turn = turn;
    submit_one(store, op, done);
}

static bool end_turn(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_answer *answer = op->answer;
    const struct db_rows *updated = store_query(
        job, db,
        "UPDATE turns SET metadata = $3, parts = $4, results = $5, recap = $6, transcript = $7,"
        "  transcript_key = $8, starts_transcript = $9, is_private = $10, pending = $11"
        " WHERE chat_id = $1 AND answer_id = $2 RETURNING position",
        (struct str[]){ op->key.id, op->turn->answer_id, answer->metadata, answer->parts,
                        answer->results, answer->recap, answer->transcript, answer->transcript_key,
                        flag(answer->starts_transcript), flag(answer->is_private),
                        answer->pending });

    return updated && (updated->row_count ||
                       err_set(&job->err, ERR_NOT_FOUND, "the chat was deleted during the turn"));
}

void store_end_turn(struct store *store, const struct store_new_turn *turn,
                    const struct store_answer *answer, store_cb done, void *ctx)
{
    struct chat_job *op = job_new(end_turn, true, turn->chat, ctx);

    op->turn = turn;
    op->answer = answer;
    submit_plain(store, op, done);
}

static bool list_chats(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    struct str params[] = { op->key.owner, arena_printf(&job->arena, "%zu", op->limit),
                            arena_printf(&job->arena, "%zu", op->offset) };

    return take_chats(op, store_query(job, db,
                                      "SELECT id, title, updated_at FROM chats WHERE owner = $1"
                                      " ORDER BY updated_at DESC LIMIT $2 OFFSET $3",
                                      params));
}

void store_list_chats(struct store *store, struct str owner, size_t limit, size_t offset,
                      store_chats_cb done, void *ctx)
{
    struct chat_job *op =
        job_new(list_chats, false, (struct store_chat_key){ .owner = owner }, ctx);

    op->limit = limit;
    op->offset = offset;
    op->done.many = done;
    op->job.finish = finish_many;
    store_submit(store, &op->job);
}

static bool read_chat(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;

    if (!find_chat(op, db))
        return false;

    const struct db_rows *rows =
        store_query(job, db,
                    "SELECT question_id, question, answer_id, metadata, parts"
                    " FROM turns WHERE chat_id = $1 ORDER BY position",
                    &op->key.id);
    for (size_t i = 0; rows && i < rows->row_count; i++)
        *add_turn(op) = (struct store_turn){
            .question_id = db_cell(rows, i, 0),
            .question = db_cell(rows, i, 1),
            .answer_id = db_cell(rows, i, 2),
            .answer.metadata = db_cell(rows, i, 3),
            .answer.parts = db_cell(rows, i, 4),
        };
    return rows != NULL;
}

void store_read_chat(struct store *store, struct store_chat_key key, store_chat_cb done, void *ctx)
{
    submit_one(store, job_new(read_chat, false, key, ctx), done);
}

static bool delete_chat(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;

    return find_chat(op, db) &&
           store_query(job, db, "DELETE FROM chats WHERE id = $1", &op->key.id);
}

void store_delete_chat(struct store *store, struct store_chat_key key, store_cb done, void *ctx)
{
    submit_plain(store, job_new(delete_chat, true, key, ctx), done);
}
