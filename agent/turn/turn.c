/* A turn's life: record the question, ready the source, answer, store, end. */
#include <ctype.h>

#include "agent/turn/state.h"
#include "base/utf8.h"

#define MAX_ID 128
#define MAX_TITLE 120

static void set_outcome(struct turn *turn, const struct err *err)
{
    if (!err)
        return;
    turn->summary.err = *err;
    turn->summary.status = err->code == ERR_CANCELLED ? TURN_STOPPED : TURN_FAILED;
    if (err->code == ERR_CANCELLED)
        err_set(&turn->summary.err, ERR_CANCELLED, "the turn was stopped");
}

void turn_end(struct turn *turn, const struct err *err)
{
    set_outcome(turn, err);
    turn_emit(turn, (struct turn_event){ TURN_END, .summary = &turn->summary });
    lease_free(turn->asked.lease);
    conversation_free(&turn->conversation);
    record_free(&turn->record);
    evidence_free(&turn->evidence);
    references_free(&turn->references);
    buf_free(&turn->written);
    arena_free(&turn->tools.results.arena);
    catalog_unref(turn->tools.catalog);
    arena_free(&turn->arena);
    free(turn);
}

static void on_stored(void *turn, const struct err *err)
{
    struct err unsaved;

    if (err) {
        err_set(&unsaved, err->code, "this answer could not be saved: %s", err->message);
        err_hint(&unsaved, "%s", err->hint);
    }
    turn_end(turn, err ? &unsaved : NULL);
}

struct str turn_keep(struct turn *turn, struct buf *text)
{
    struct str kept = arena_copy(&turn->arena, buf_str(text));

    buf_free(text);
    return kept;
}

void turn_finish(struct turn *turn, const struct err *err)
{
    struct buf text = { 0 };

    turn_end_step(turn);
    set_outcome(turn, err);
    conversation_close(turn);
    turn->summary.answer = buf_str(&turn->record.answer);
    turn->summary.written = buf_str(&turn->written);

    turn_summary_write_metadata(&text, &turn->summary);
    turn->stored.metadata = turn_keep(turn, &text);
    outlines_write(&text, &turn->tools.results, turn->earlier_results);
    turn->stored.results = turn_keep(turn, &text);
    turn->stored.last_result = outlines_latest(&turn->tools.results);
    record_write_recap(&text, &turn->record,
                       turn->summary.status == TURN_COMPLETE ? buf_str(&turn->written) : STR(""));
    turn->stored.recap = turn_keep(turn, &text);
    turn->stored.is_private = turn->agent->is_private;
    turn->stored.parts = record_parts(&turn->record);
    accounting_note_end(turn);
    store_end_turn(turn->agent->store, &turn->asked, &turn->stored, on_stored, turn);
}

static void on_source_ready(void *ctx, const struct err *err)
{
    struct turn *turn = ctx;
    struct source *source = turn->tools.source;

    turn->preparing = NULL;
    if (err) {
        turn_finish(turn, err);
        return;
    }
    if (!turn->tools.catalog)
        turn->tools.catalog = catalog_ref(source_catalog(source));
    turn->summary.time_zone = arena_copy(&turn->arena, source_facts(source)->time_zone);
    if (turn->agent->llm)
        turn_answer_by_model(turn);
    else
        turn_answer_by_verified_query(turn);
}

void turn_recall(struct turn *turn, const struct store_turn *earlier, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t known = turn->tools.results.count;

        outlines_read(&turn->tools.results, earlier[i].answer.results);
        /* Columns named with values in sight may be named after some. */
        if (turn->agent->is_private && !earlier[i].answer.is_private)
            outlines_forget_columns(&turn->tools.results, known);
        if (turn->tools.results.count > known)
            evidence_remember(&turn->evidence, earlier[i].answer.parts);
    }
    turn->earlier_results = turn->tools.results.count;
    if (turn->agent->llm)
        conversation_recall(turn, earlier, count);
}

void turn_begin(struct turn *turn)
{
    turn_emit(turn, (struct turn_event){ TURN_START, .message_id = turn->asked.answer_id });
    turn->preparing = source_prepare(turn->tools.source, SOURCE_NEEDS_FACTS, on_source_ready, turn);
    if (turn->cancelled)
        source_cancel(turn->preparing);
}

static void on_recorded(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct turn *turn = ctx;
    struct err refusal;

    if (err) {
        turn_end(turn, err);
        return;
    }
    if (!str_eq(chat->source, turn->asked.source)) {
        if (turn_adopt_source(turn, chat, &refusal))
            store_begin_turn(turn->agent->store, &turn->asked, on_recorded, turn);
        else
            turn_end(turn, &refusal);
        return;
    }
    accounting_note_question(turn);
    turn_recall(turn, chat->turns, chat->turn_count);
    turn_begin(turn);
}

static bool is_id(struct str id)
{
    for (size_t i = 0; i < id.len; i++) {
        if (!isalnum((unsigned char)id.ptr[i]) && id.ptr[i] != '-' && id.ptr[i] != '_')
            return false;
    }
    return id.len <= MAX_ID;
}

static bool check_request(const struct agent *agent, const struct turn_request *request,
                          struct err *err)
{
    if (agent->is_draining)
        return err_set(err, ERR_BUSY, "the server is shutting down");
    if (!is_id(request->chat_id))
        return err_set(err, ERR_INVALID, "a chat id is 1 to %d letters, digits, - or _", MAX_ID);
    if (request->question_id.len > MAX_ID)
        return err_set(err, ERR_INVALID, "a message id is at most %d bytes", MAX_ID);
    if (request->decision_count > TOOLS_MAX_CALLS)
        return err_set(err, ERR_INVALID, "a turn has at most %d approvals", TOOLS_MAX_CALLS);
    if (request->decision_count && !request->chat_id.len)
        return err_set(err, ERR_INVALID,
                       "approvals need the \"chatId\" of the answer that asked for them");
    if (request->decision_count)
        return agent->llm || err_set(err, ERR_MODEL, "no model is configured to go on with");
    if (str_trim(request->question).len == 0)
        return err_set(err, ERR_INVALID, "the question is empty");
    if (request->question.len > TURN_MAX_QUESTION)
        return err_set(err, ERR_TOO_LARGE, "the question is longer than the limit of %zu KiB",
                       TURN_MAX_QUESTION / KIB);
    return utf8_valid(request->question) || err_set(err, ERR_INVALID, "the question is not UTF-8");
}

struct str turn_new_id(struct arena *arena)
{
    unsigned random[3];

    arc4random_buf(random, sizeof(random));
    return arena_printf(arena, "%08x%08x%08x", random[0], random[1], random[2]);
}

static struct str id_or_new(struct arena *arena, struct str id)
{
    return id.len ? arena_copy(arena, id) : turn_new_id(arena);
}

static void copy_decisions(struct turn *turn, const struct turn_request *request)
{
    struct arena *arena = &turn->arena;

    for (size_t i = 0; i < request->decision_count; i++) {
        const struct turn_decision *given = &request->decisions[i];

        *ARENA_PUSH(arena, turn->decisions, turn->decision_count) =
            (struct turn_decision){ arena_copy(arena, given->id), given->approved,
                                    given->sql.ptr ? arena_copy(arena, given->sql) : given->sql,
                                    arena_copy(arena, given->reason) };
    }
}

unsigned agent_tool_policy(const struct agent *agent)
{
    return (agent->is_private ? TOOLS_PRIVATE : 0) | (agent->is_plain ? TOOLS_PLAIN : 0) |
           (agent->approval != APPROVAL_NEVER ? TOOLS_APPROVED : 0);
}

static struct str make_title(struct turn *turn, struct str question)
{
    struct buf title = { 0 };

    utf8_add_shortened(&title, str_trim(question), MAX_TITLE);
    for (size_t i = 0; i < title.len; i++) {
        if (iscntrl((unsigned char)title.ptr[i]))
            title.ptr[i] = ' ';
    }
    return turn_keep(turn, &title);
}

static void stop(void *turn)
{
    turn_cancel(turn);
}

struct turn *turn_start(const struct agent *agent, const struct turn_request *request,
                        turn_event_cb on_event, void *ctx, struct err *err)
{
    struct source *source = sources_find(agent->sources, request->source, request->account, err);

    if (!source || !check_request(agent, request, err) ||
        (agent->quota && !quota_admit_turn(agent->quota, request->account, err)))
        return NULL;

    struct turn *turn = NEW(struct turn);
    struct arena *arena = &turn->arena;
    turn->agent = agent;
    turn->account = account_copy(arena, request->account);
    turn->on_event = on_event;
    turn->ctx = ctx;
    turn->started_ns = uv_hrtime();
    turn->summary.mode = agent->llm ? TURN_BY_MODEL : TURN_BY_VERIFIED_QUERY;
    turn->asked = (struct store_new_turn){
        .chat = { id_or_new(arena, request->chat_id), turn->account->id },
        .title = make_title(turn, request->question),
        .question_id = id_or_new(arena, request->question_id),
        .question = arena_copy(arena, request->question),
        .answer_id = turn_new_id(arena),
        .replaces = request->replaces,
    };
    turn->tools = (struct tool_context){
        .loop = agent->loop,
        .catalog = request->catalog ? catalog_ref(request->catalog) : NULL,
        .jail = agent->jail,
        .semantic = agent->semantic,
        .user = turn->asked.chat.owner,
        .actor = { agent->store, turn->account->name, request->via, .chat = turn->asked.chat.id },
        .policy = agent_tool_policy(agent),
    };
    turn_set_asker(turn, request, source);
    turn->asked.lease = lease_new(agent->store, turn->asked.chat.id, stop, turn);
    copy_decisions(turn, request);
    if (turn->decisions)
        pause_resume(turn);
    else
        store_begin_turn(agent->store, &turn->asked, on_recorded, turn);
    return turn;
}

void turn_cancel(struct turn *turn)
{
    if (turn->cancelled)
        return;
    turn->cancelled = true;
    if (turn->preparing)
        source_cancel(turn->preparing);
    if (turn->comparing)
        gists_cancel(turn->comparing);
    if (turn->asking)
        llm_cancel(turn->asking);
    if (turn->planning)
        sql_cancel(turn->planning);
    if (turn->running)
        tools_cancel(turn->running);
}

struct store_chat_key turn_chat(const struct turn *turn)
{
    return turn->asked.chat;
}

struct lease *turn_lease(const struct turn *turn)
{
    return turn->asked.lease;
}
