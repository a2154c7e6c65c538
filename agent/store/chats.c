/* Lists, reads, changes and deletes chats. */
#include "agent/store/chat_job.h"

static bool list_chats(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_listing *listing = op->given;
    struct arena *arena = &job->arena;
    struct str params[] = { listing->owner, store_number(job, listing->limit),
                            store_number(job, listing->offset),
                            store_containing(arena, store_fold(arena, listing->search)) };

    /* A title that is not folded is the start of the first question. */
    return chat_job_take_chats(
        op, store_query(job, db,
                        "SELECT " CHAT_COLUMNS " FROM chats WHERE owner = $1"
                        " AND (folded_title LIKE $4 ESCAPE '\\' OR EXISTS (SELECT 1 FROM turns"
                        "  WHERE chat_id = id AND folded_question LIKE $4 ESCAPE '\\'))"
                        " ORDER BY updated_at DESC, id LIMIT $2 OFFSET $3",
                        params));
}

void store_list_chats(struct store *store, const struct store_listing *listing, store_chats_cb done,
                      void *ctx)
{
    chat_job_submit(store,
                    &(struct chat_job){ .job = { .key = listing->search.len ? STORE_SLOW : STR(""),
                                                 .run = list_chats,
                                                 .ctx = ctx },
                                        .given = listing,
                                        .done_many = done });
}

static bool read_chat(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    struct str key[] = { op->key.id, op->key.owner, store_number(job, op->result) };

    if (!chat_job_take_chat(op, store_query(job, db,
                                            "SELECT " CHAT_COLUMNS " FROM chats"
                                            " WHERE id = $1 AND (owner = $2 OR shared = 1)",
                                            key)))
        return false;

    /* Asked again, since the id may have passed to another chat in between. */
    const struct db_rows *rows = store_query(
        job, db,
        "SELECT question_id, question, answer_id, metadata,"
        "  CASE WHEN CAST($3 AS BIGINT) = 0 OR position = (SELECT min(position) FROM turns"
        "    WHERE chat_id = $1 AND last_result >= $3) THEN parts ELSE '' END,"
        "  feedback, database_role,"
        "  lease, " LEASE_IS_CURRENT " FROM turns JOIN chats ON id = chat_id"
        " WHERE chat_id = $1 AND (owner = $2 OR shared = 1) ORDER BY position",
        key);
    for (size_t i = 0; rows && i < rows->row_count; i++)
        *chat_job_add_turn(op) = (struct store_turn){
            .question_id = db_cell(rows, i, 0),
            .question = db_cell(rows, i, 1),
            .answer_id = db_cell(rows, i, 2),
            .answer.metadata = db_cell(rows, i, 3),
            .answer.parts = db_cell(rows, i, 4),
            .feedback = db_cell(rows, i, 5),
            .database_role = db_cell(rows, i, 6),
            .is_running =
                lease_is_live(op->store, db_cell(rows, i, 7), str_is(db_cell(rows, i, 8), "1")),
        };
    op->chats->texts = (struct db_rows *)rows;
    return rows != NULL;
}

void store_read_chat_for_result(struct store *store, struct store_chat_key key, unsigned result,
                                store_chat_cb done, void *ctx)
{
    chat_job_submit(store, &(struct chat_job){ .job = { .run = read_chat, .ctx = ctx },
                                               .key = key,
                                               .result = result,
                                               .done_one = done });
}

void store_read_chat(struct store *store, struct store_chat_key key, store_chat_cb done, void *ctx)
{
    store_read_chat_for_result(store, key, 0, done, ctx);
}

static bool change_chat(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_chat_change *change = op->given;

    return chat_job_take_chat(
        op, store_query(
                job, db,
                "UPDATE chats SET title = coalesce(nullif($3, ''), title),"
                "  folded_title = coalesce(nullif($4, ''), folded_title),"
                "  shared = coalesce(CAST(nullif($5, '') AS INTEGER), shared)"
                " WHERE id = $1 AND owner = $2 RETURNING " CHAT_COLUMNS,
                (struct str[]){ op->key.id, op->key.owner, change->title,
                                store_fold(&job->arena, change->title),
                                change->sets_shared ? store_flag(change->is_shared) : STR("") }));
}

void store_change_chat(struct store *store, struct store_chat_key key,
                       const struct store_chat_change *change, store_chat_cb done, void *ctx)
{
    chat_job_submit(store,
                    &(struct chat_job){ .job = { .writes = true, .run = change_chat, .ctx = ctx },
                                        .key = key,
                                        .given = change,
                                        .done_one = done });
}

static bool set_feedback(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_feedback *feedback = op->given;
    struct str params[] = { op->key.id, op->key.owner, feedback->answer_id, feedback->json };

    if (!chat_job_take_chat(op, store_query(job, db,
                                            "SELECT " CHAT_COLUMNS
                                            " FROM chats WHERE id = $1 AND owner = $2",
                                            params)))
        return false;

    const struct db_rows *rows = store_query(
        job, db,
        "UPDATE turns SET feedback = $4 WHERE chat_id = $1 AND answer_id = $3 RETURNING question",
        params);
    if (!rows)
        return false;
    if (rows->row_count == 0)
        return err_set(&job->err, ERR_NOT_FOUND, "this chat has no answer with that messageId");
    *chat_job_add_turn(op) = (struct store_turn){ .question = db_cell(rows, 0, 0) };
    return true;
}

void store_set_feedback(struct store *store, struct store_chat_key key,
                        const struct store_feedback *feedback, store_chat_cb done, void *ctx)
{
    chat_job_submit(store,
                    &(struct chat_job){ .job = { .writes = true, .run = set_feedback, .ctx = ctx },
                                        .key = key,
                                        .given = feedback,
                                        .done_one = done });
}

static bool delete_chat(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;

    return chat_job_take_chat(
        op, store_query(job, db,
                        "DELETE FROM chats WHERE id = $1 AND owner = $2 RETURNING " CHAT_COLUMNS,
                        (struct str[]){ op->key.id, op->key.owner }));
}

void store_delete_chat(struct store *store, struct store_chat_key key, store_chat_cb done,
                       void *ctx)
{
    chat_job_submit(store,
                    &(struct chat_job){ .job = { .writes = true, .run = delete_chat, .ctx = ctx },
                                        .key = key,
                                        .done_one = done });
}
