/* Begins, resumes and ends turns. Whatever begins one first locks its chat's row. */
#include "agent/store/chat_job.h"

enum {
    LAST_LEASE = 6, /* After CHAT_COLUMNS. */
    LAST_LEASE_IS_CURRENT,
};

/* Also sets last_lease, whose ptr is NULL if the chat has no turns. */
static bool find_idle_chat(struct chat_job *op, struct db_blocking *db, struct str *last_lease)
{
    const struct db_rows *rows =
        store_query(&op->job, db,
                    "SELECT " CHAT_COLUMNS ", lease, " LEASE_IS_CURRENT
                    " FROM chats LEFT JOIN turns ON chat_id = id"
                    " WHERE id = $1 AND owner = $2 ORDER BY position DESC LIMIT 1",
                    (struct str[]){ op->key.id, op->key.owner });

    if (!chat_job_take_chat(op, rows))
        return false;
    *last_lease = rows->cells[LAST_LEASE];
    return !lease_is_live(op->store, *last_lease,
                          str_is(rows->cells[LAST_LEASE_IS_CURRENT], "1")) ||
           store_chat_is_busy(&op->job.err);
}

bool store_chat_is_busy(struct err *err)
{
    err_set(err, ERR_CONFLICT, "this chat is still answering its last question");
    err->retry_after_s = 1;
    return err_hint(err, "Wait for it, or stop it.");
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
        "    THEN parts ELSE '' END, answer_bytes"
        " FROM turns WHERE chat_id = $1 ORDER BY position",
        &op->key.id);

    for (size_t i = 0; rows && i < rows->row_count; i++)
        *chat_job_add_turn(op) = (struct store_turn){
            .answer_bytes = store_number_at(rows, i, 11),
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
    struct chat_job *op = (struct chat_job *)job;

    return chat_job_take_chat(op, store_query(job, db,
                                              "SELECT " CHAT_COLUMNS
                                              " FROM chats WHERE id = $1 AND owner = $2",
                                              (struct str[]){ op->key.id, op->key.owner })) &&
           read_history(op, db);
}

void store_read_history(struct store *store, struct store_chat_key key, store_chat_cb done,
                        void *ctx)
{
    chat_job_submit(store, &(struct chat_job){ .job = { .run = find_history, .ctx = ctx },
                                               .key = key,
                                               .done_one = done });
}

static void finish_holding(struct store_job *job, const struct err *err)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_new_turn *turn = op->given;

    if (!err && (!op->chats || str_eq(op->chats->source, turn->source)))
        lease_note_held(turn->lease);
    chat_job_finish(job, err);
}

static bool claim_pending(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_new_turn *turn = op->given;

    if (!store_execute(job, db, "UPDATE chats SET updated_at = $2 WHERE id = $1",
                       (struct str[]){ op->key.id, timestamp_in(&job->arena, 0) }))
        return false;

    /* Rows read under two roles are fit for the holders of neither. */
    const struct db_rows *claimed = store_query(
        job, db,
        "UPDATE turns SET pending = '', metadata = '', lease = $3,"
        "  leased_until = now_ms() + " LEASE_MS ", is_abandoned = 0, followed_until = 0,"
        "  stop_asked = 0, database_role = CASE WHEN database_role = $4 THEN database_role"
        "    ELSE database_role || ', then ' || $4 END"
        " WHERE chat_id = $1 AND pending = $2"
        "  AND position = (SELECT max(position) FROM turns WHERE chat_id = $1) RETURNING position",
        (struct str[]){ op->key.id, op->text, lease_id(turn->lease), turn->database_role });
    return claimed && (claimed->row_count ||
                       err_set(&job->err, ERR_CONFLICT, "that approval has been answered already"));
}

void store_claim_pending(struct store *store, const struct store_new_turn *turn, struct str pending,
                         store_cb done, void *ctx)
{
    lease_note_owner(turn->lease, turn->chat.owner);
    chat_job_submit(
        store,
        &(struct chat_job){
            .job = { .writes = true, .run = claim_pending, .finish = finish_holding, .ctx = ctx },
            .key = turn->chat,
            .given = turn,
            .text = pending,
            .done = done });
}

/* Reads the turns that come before the new one, without those that it replaces. */
static bool make_way(struct chat_job *op, struct db_blocking *db, struct str last_lease)
{
    const struct store_new_turn *turn = op->given;
    struct store_job *job = &op->job;

    /* Should a lapsed lease's holder come back, it can no longer store its answer. */
    if (last_lease.len &&
        !store_execute(job, db, "UPDATE turns SET lease = '' WHERE chat_id = $1 AND lease = $2",
                       (struct str[]){ op->key.id, last_lease }))
        return false;
    return store_execute(
               job, db,
               "DELETE FROM turns WHERE chat_id = $1 AND position >= (SELECT min(position)"
               " FROM turns WHERE chat_id = $1 AND question_id = $2"
               "  AND ($3 = '1' OR question = $4"
               "    AND position = (SELECT max(position) FROM turns WHERE chat_id = $1)))",
               (struct str[]){ op->key.id, turn->question_id, store_flag(turn->replaces),
                               turn->question }) &&
           read_history(op, db) &&
           /* Only a title that its owner chose is folded. */
           (op->chats->turn_count ||
            store_execute(job, db,
                          "UPDATE chats SET title = $2 WHERE id = $1 AND folded_title = ''",
                          (struct str[]){ op->key.id, turn->title }));
}

static bool check_room(const struct store_chat *chat, struct err *err)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < chat->turn_count; i++)
        bytes += chat->turns[i].answer_bytes;
    if (chat->turn_count >= STORE_MAX_TURNS)
        err_set(err, ERR_TOO_LARGE, "this chat is at its limit of %d questions", STORE_MAX_TURNS);
    else if (bytes >= STORE_MAX_CHAT_BYTES)
        err_set(err, ERR_TOO_LARGE, "this chat is at its limit of %zu MiB of answers",
                STORE_MAX_CHAT_BYTES / MIB);
    else
        return true;
    return err_hint(err, "Start a new chat.");
}

static bool begin_turn(struct store_job *job, struct db_blocking *db)
{
    struct chat_job *op = (struct chat_job *)job;
    const struct store_new_turn *turn = op->given;
    struct str now = timestamp_in(&job->arena, 0), question_id = turn->question_id, last_lease;

    if (!store_execute(
            job, db,
            "INSERT INTO chats (id, owner, source, title, updated_at)"
            " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO UPDATE SET updated_at = $5"
            " WHERE chats.owner = $2 AND chats.source = $3",
            (struct str[]){ op->key.id, op->key.owner, turn->source, turn->title, now }) ||
        !find_idle_chat(op, db, &last_lease))
        return false;
    if (!str_eq(op->chats->source, turn->source))
        return true;
    if (last_lease.ptr && (!make_way(op, db, last_lease) || !check_room(op->chats, &job->err)))
        return false;

    /* A client that reuses an id for a new question gets a follow-up, and loses nothing. */
    for (size_t i = 0; i < op->chats->turn_count; i++) {
        if (str_eq(op->chats->turns[i].question_id, turn->question_id))
            question_id = arena_printf(&job->arena, "%.*s-question", STR_ARG(turn->answer_id));
    }
    return store_execute(
        job, db,
        "INSERT INTO turns (chat_id, position, asked_at, question_id, question, folded_question,"
        "  answer_id, database_role, lease, leased_until)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now_ms() + " LEASE_MS ")",
        (struct str[]){ op->key.id, store_number(job, op->chats->turn_count), now, question_id,
                        turn->question, store_fold(&job->arena, turn->question), turn->answer_id,
                        turn->database_role, lease_id(turn->lease) });
}

void store_begin_turn(struct store *store, const struct store_new_turn *turn, store_chat_cb done,
                      void *ctx)
{
    lease_note_owner(turn->lease, turn->chat.owner);
    chat_job_submit(
        store,
        &(struct chat_job){
            .job = { .writes = true, .run = begin_turn, .finish = finish_holding, .ctx = ctx },
            .key = turn->chat,
            .given = turn,
            .done_one = done });
}

struct ending_job {
    struct store_job job;
    const struct store_new_turn *turn;
    const struct store_answer *answer;
    bool was_tried, was_followed;
    store_cb done;
};

static bool end_turn(struct store_job *job, struct db_blocking *db)
{
    struct ending_job *op = (struct ending_job *)job;
    const struct store_answer *answer = op->answer;
    /* An earlier try may have committed without our hearing of it. */
    const struct db_rows *updated = store_query(
        job, db,
        "UPDATE turns SET metadata = $3, parts = $4, results = $5, recap = $6, transcript = $7,"
        "  transcript_key = $8, starts_transcript = $9, is_private = $10, pending = $11,"
        "  last_result = $14, answer_bytes = $15, lease = ''"
        " WHERE chat_id = $1 AND answer_id = $2 AND (lease = $12 OR $13 = '1' AND metadata = $3)"
        " RETURNING followed_until",
        (struct str[]){ op->turn->chat.id, op->turn->answer_id, answer->metadata, answer->parts,
                        answer->results, answer->recap, answer->transcript, answer->transcript_key,
                        store_flag(answer->starts_transcript), store_flag(answer->is_private),
                        answer->pending, lease_id(op->turn->lease), store_flag(op->was_tried),
                        store_number(job, answer->last_result),
                        store_number(job, answer->parts.len + answer->metadata.len) });

    op->was_tried = true;
    if (!updated)
        return false;
    if (!updated->row_count)
        return err_set(&job->err, ERR_NOT_FOUND,
                       "the chat was deleted during the turn, or went on without it");
    op->was_followed = !str_is(updated->cells[0], "0");
    return true;
}

static void finish_ending(struct store_job *job, const struct err *err)
{
    struct ending_job *op = (struct ending_job *)job;

    lease_note_released(op->turn->lease, op->was_followed);
    op->done(job->ctx, err);
}

void store_end_turn(struct store *store, const struct store_new_turn *turn,
                    const struct store_answer *answer, store_cb done, void *ctx)
{
    struct ending_job *op = NEW(struct ending_job);

    *op = (struct ending_job){
        .job = { .writes = true,
                 .is_essential = true,
                 .key = turn->chat.id,
                 .run = end_turn,
                 .finish = finish_ending,
                 .ctx = ctx },
        .turn = turn,
        .answer = answer,
        .done = done,
    };
    store_submit(store, &op->job);
}
