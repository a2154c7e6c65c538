/* A turn that waits for approval lives in the store alone, so it survives a restart. What runs when
 * it goes on is the stored call, or the user's own edit: never an input that a client posts. */
#include "agent/turn/state.h"
#include "base/json_write.h"

static void put_calls(struct buf *out, const struct calls *calls)
{
    json_put_raw(out, "calls", STR("["));
    for (size_t i = 0; i < calls->count; i++) {
        const struct llm_call *call = &calls->requests[i].call;

        json_comma(out);
        buf_putc(out, '{');
        json_put_str(out, "id", call->id);
        json_put_str(out, "name", call->name);
        json_put_str(out, "input", call->input);
        json_put_str(out, "preface", calls->requests[i].preface);
        json_put_str(out, "shownId", calls->shown[i].id);
        json_put_str(out, "approvalId", calls->shown[i].approval_id);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

/* The results are in the stored parts. This is how each bears on the answer. */
static void put_exhibits(struct buf *out, const struct evidence *evidence)
{
    json_put_raw(out, "exhibits", STR("["));
    for (size_t i = 0; i < evidence->count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_int(out, "number", evidence->items[i].number);
        json_put_int(out, "round", evidence->items[i].round);
        json_put_bool(out, "cited", evidence->items[i].cited);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

void pause_turn(struct turn *turn)
{
    const struct turn_summary *summary = &turn->summary;
    struct buf pending = { 0 };

    turn_end_prose(turn);
    buf_putc(&pending, '{');
    json_put_str(&pending, "key", turn->conversation.key);
    json_put_bool(&pending, "lean", turn->conversation.lean);
    json_put_int(&pending, "settled", (int64_t)record_size(&turn->record));
    json_put_str(&pending, "queries", buf_str(&turn->record.queries));
    json_put_int(&pending, "blocks", turn->blocks);
    json_put_bool(&pending, "corrected", turn->corrected);
    json_put_int(&pending, "rounds", summary->rounds);
    json_put_int(&pending, "inputTokens", (int64_t)summary->usage.input_tokens);
    json_put_int(&pending, "cachedInputTokens", (int64_t)summary->usage.cached_input_tokens);
    json_put_int(&pending, "outputTokens", (int64_t)summary->usage.output_tokens);
    json_put_str(&pending, "draft", turn->draft);
    put_exhibits(&pending, &turn->evidence);
    put_calls(&pending, &turn->calls);
    buf_putc(&pending, '}');
    turn->stored.pending = turn_keep(turn, &pending);

    for (size_t i = 0; i < turn->calls.count; i++) {
        const struct turn_call *call = &turn->calls.shown[i];

        if (call->approval_id.len) {
            turn_emit(turn, (struct turn_event){ TURN_CALL, .call = call });
            turn_emit(turn, (struct turn_event){ TURN_APPROVAL_REQUEST, .call = call });
        }
    }
    turn->summary.status = TURN_AWAITING_APPROVAL;
    turn_finish(turn, NULL);
}

static const struct turn_decision *find_decision(const struct turn *turn, struct str id)
{
    for (size_t i = 0; i < turn->decision_count; i++) {
        if (str_eq(turn->decisions[i].id, id))
            return &turn->decisions[i];
    }
    return NULL;
}

/* The model's notes were about its own statement, so they go. */
static void apply_edit(struct turn *turn, size_t index, struct str sql)
{
    struct str *preface = &turn->calls.requests[index].preface;
    struct buf input = { 0 };
    struct err malformed;
    const cJSON *stored = json_parse(&turn->arena, turn->calls.shown[index].input, &malformed);

    if (str_eq(str_trim(sql), str_trim(json_get_str(stored, "sql"))))
        return;
    buf_putc(&input, '{');
    json_put_text(&input, "explanation", "Running your edited query");
    json_put_str(&input, "sql", sql);
    buf_putc(&input, '}');
    turn_set_input(turn, index, buf_str(&input));
    *preface = arena_printf(&turn->arena, "%.*sThe user edited the query to:\n%.*s\n\n",
                            STR_ARG(*preface), STR_ARG(sql));
    buf_free(&input);
}

static bool apply_decision(struct turn *turn, size_t index, struct err *err)
{
    struct turn_call *call = &turn->calls.shown[index];
    const struct turn_decision *decision = find_decision(turn, call->approval_id);

    if (!decision) {
        err_set(err, ERR_CONFLICT, "the approval %s is waiting, and was not answered",
                call->approval_id.ptr);
        return err_hint(err, "Answer all of the turn's approvals in one request.");
    }
    call->rejected = !decision->approved;
    call->reason = decision->reason;
    if (call->rejected) {
        err_set(err, ERR_REFUSED, "the user rejected this query%s%.*s",
                decision->reason.len ? ": " : "", STR_ARG(decision->reason));
        err_hint(err, "Do not send it again.");
        turn_refuse_call(turn, index, err);
    } else if (decision->sql.ptr) {
        apply_edit(turn, index, decision->sql);
    }
    return true;
}

static bool restore_calls(struct turn *turn, const cJSON *stored, struct err *err)
{
    struct llm_call *calls = NULL;
    size_t count = 0, index = 0;

    JSON_EACH(call, stored)
        *ARENA_PUSH(&turn->arena, calls, count) =
            (struct llm_call){ json_get_str(call, "id"), json_get_str(call, "name"),
                               json_get_str(call, "input") };
    turn_take_calls(turn, calls, count, NULL);
    JSON_EACH(call, stored) {
        struct turn_call *shown = &turn->calls.shown[index];

        turn->calls.requests[index].preface = json_get_str(call, "preface");
        shown->id = json_get_str(call, "shownId");
        shown->approval_id = json_get_str(call, "approvalId");
        if (shown->approval_id.len && !apply_decision(turn, index, err))
            return false;
        index++;
    }
    approval_refuse_unseen(turn);
    return true;
}

static void restore_exhibits(struct evidence *evidence, const cJSON *stored)
{
    JSON_EACH(item, stored) {
        struct exhibit *exhibit =
            evidence_find(evidence, (uint64_t)json_get_int(item, "number", 0));

        if (exhibit) {
            exhibit->round = (unsigned)json_get_int(item, "round", 0);
            exhibit->cited = cJSON_IsTrue(json_get(item, "cited"));
        }
    }
}

static void restore_progress(struct turn *turn, const cJSON *pending,
                             const struct store_answer *paused)
{
    turn->in_step = true;
    turn->blocks = (unsigned)json_get_int(pending, "blocks", 0);
    turn->corrected = cJSON_IsTrue(json_get(pending, "corrected"));
    turn->conversation.lean = cJSON_IsTrue(json_get(pending, "lean"));
    turn->summary.rounds = (unsigned)json_get_int(pending, "rounds", 0);
    turn->summary.usage = (struct llm_usage){
        (uint64_t)json_get_int(pending, "inputTokens", 0),
        (uint64_t)json_get_int(pending, "cachedInputTokens", 0),
        (uint64_t)json_get_int(pending, "outputTokens", 0),
    };
    record_resume(&turn->record, paused->parts, (size_t)json_get_int(pending, "settled", 0));
    turn->draft = json_get_str(pending, "draft");
    buf_add(&turn->record.queries, json_get_str(pending, "queries"));
    outlines_read(&turn->tools.results, paused->results);
    turn->tools.result_bytes = paused->parts.len;
    evidence_remember(&turn->evidence, paused->parts);
    restore_exhibits(&turn->evidence, json_get(pending, "exhibits"));
    conversation_resume(turn, paused, json_get_str(pending, "key"));
}

static void on_claimed(void *turn, const struct err *err)
{
    if (err) {
        turn_end(turn, err);
        return;
    }
    accounting_note_decisions(turn);
    turn_begin(turn);
}

/* What a model wrote with values in sight may hold some, and what it wrote without holds
 * references that only private mode fills in. */
static bool check_privacy(const struct turn *turn, const struct store_answer *paused,
                          struct err *err)
{
    if (paused->is_private == turn->agent->is_private)
        return true;
    err_set(err, ERR_CONFLICT, "private mode was turned %s after this query was proposed",
            paused->is_private ? "off" : "on");
    return err_hint(err, "Ask the question again.");
}

static void on_history(void *ctx, const struct store_chat *chat, const struct err *failure)
{
    struct turn *turn = ctx;
    const struct store_turn *paused =
        !failure && chat->turn_count ? &chat->turns[chat->turn_count - 1] : NULL;
    struct err err;
    const cJSON *pending = paused ? json_parse(&turn->arena, paused->answer.pending, &err) : NULL;

    if (!pending) {
        err_set(&err, ERR_CONFLICT, "nothing in this chat is waiting for approval");
        err_hint(&err, "It may have been answered already, or a new question was asked.");
    }
    if (!pending || !turn_adopt_source(turn, chat, &err) ||
        !check_privacy(turn, &paused->answer, &err) ||
        !restore_calls(turn, json_get(pending, "calls"), &err)) {
        turn_end(turn, failure ? failure : &err);
        return;
    }
    turn->asked.question = arena_copy(&turn->arena, paused->question);
    turn->asked.answer_id = arena_copy(&turn->arena, paused->answer_id);
    turn_recall(turn, chat->turns, chat->turn_count - 1);
    restore_progress(turn, pending, &paused->answer);
    store_claim_pending(turn->agent->store, &turn->asked,
                        arena_copy(&turn->arena, paused->answer.pending), on_claimed, turn);
}

void pause_resume(struct turn *turn)
{
    store_read_history(turn->agent->store, turn->asked.chat, on_history, turn);
}
