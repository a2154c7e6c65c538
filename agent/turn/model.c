/* The tool loop: ask the model, run its calls, and ask again until it answers. */
#include "agent/turn/state.h"

/* An empty or cut reply gets one more try. */
#define MAX_LAPSES 1

static void ask(struct turn *turn);

static void on_text(void *ctx, struct str delta)
{
    struct turn *turn = ctx;

    turn->heard_bytes += delta.len;
    turn_say(turn, delta, false);
}

static void on_reasoning(void *ctx, struct str delta)
{
    struct turn *turn = ctx;

    turn->heard_bytes += delta.len;
    turn_say(turn, delta, true);
}

static void out_of_steps(const struct turn *turn, struct err *err)
{
    err_set(err, ERR_MODEL, "the model reached the step limit of %u without an answer",
            turn->agent->max_steps);
    err_hint(err, "Ask a narrower question, or raise ASSAY_MAX_STEPS.");
}

static void cut_short(struct err *err)
{
    err_set(err, ERR_MODEL, "the model's reply was cut short by its output limit");
    err_hint(err, "Ask for less at once, or raise ASSAY_MAX_OUTPUT_TOKENS.");
}

static void conclude(struct turn *turn)
{
    review_conclude(turn);
    turn_finish(turn, NULL);
}

/* If a correction fails, the draft is still an answer, with its figures marked. */
static void give_up(struct turn *turn, const struct err *err)
{
    if (!turn->draft.len || err->code == ERR_CANCELLED) {
        turn_finish(turn, err);
        return;
    }
    turn_end_prose(turn);
    turn_emit(turn, (struct turn_event){ TURN_SUPERSEDED });
    turn_begin_step(turn);
    turn_say(turn, turn->draft, false);
    turn->conversation.stale = true;
    review_figures(turn);
    conclude(turn);
}

static void ask_back(struct turn *turn)
{
    struct catalog_texts *choices = &turn->summary.suggestions;
    struct err unreadable;
    const cJSON *asked = json_parse(&turn->arena, turn->question_back, &unreadable);

    JSON_EACH(choice, json_get(asked, "choices"))
        *ARENA_PUSH(&turn->arena, choices->items, choices->count) = json_str(choice);
    turn->summary.mode = TURN_ASKED_BACK;
    turn_begin_step(turn);
    turn_say(turn, json_get_str(asked, "question"), false);
    turn_finish(turn, NULL);
}

static void on_results(struct turn *turn, const struct llm_tool_result *results, size_t count)
{
    const struct err *failure = &turn->call_failure;

    conversation_add_results(turn, results, count);
    /* No repair by the model brings a database back. */
    if (turn->answering || turn->lapses > MAX_LAPSES || failure->code == ERR_UNAVAILABLE)
        give_up(turn, failure);
    else if (turn->question_back.len && !turn->cancelled)
        ask_back(turn);
    else
        ask(turn);
}

/* The user reads what comes with calls too, but only the answer can carry marks. */
static void vet_aside(struct turn *turn)
{
    if (!turn->written.len || review_figures(turn))
        return;
    turn_emit(turn, (struct turn_event){ TURN_SUPERSEDED });
    turn->calls.requests[0].preface =
        STR("[The user does not see your text before this call, as it has figures that no result "
            "shows. Give the whole answer in your last reply.]\n");
}

static void run_calls(struct turn *turn, const struct llm_reply *reply)
{
    struct err refusal = { 0 };

    turn->lapses = reply->stop == LLM_STOP_LENGTH ? turn->lapses + 1 : 0;
    if (turn->answering)
        out_of_steps(turn, &refusal);
    else if (reply->stop == LLM_STOP_LENGTH)
        cut_short(&refusal);
    turn_take_calls(turn, reply->calls, reply->call_count, refusal.code ? &refusal : NULL);
    vet_aside(turn);
    turn->summary.figure_count = 0;
    approval_run_calls(turn, on_results);
}

static void ask_for_correction(struct turn *turn)
{
    struct buf complaints = { 0 };

    turn->corrected = true;
    turn->draft = arena_copy(&turn->arena, buf_str(&turn->written));
    review_write_complaints(&complaints, turn);
    conversation_prompt(turn, "correct-figures.md",
                        (struct prompt_value[]){ { "figures", buf_str(&complaints) }, { 0 } });
    buf_free(&complaints);
    turn->summary.figure_count = 0;
    turn_emit(turn, (struct turn_event){ TURN_SUPERSEDED });
    ask(turn);
}

static void handle_answer(struct turn *turn, const struct llm_reply *reply)
{
    bool cut = reply->stop == LLM_STOP_LENGTH;

    if (!review_figures(turn) && !turn->corrected && !turn->answering && !cut) {
        ask_for_correction(turn);
        return;
    }
    turn->incomplete = cut || (turn->answering && !turn->corrected);
    if (cut)
        turn_say(turn,
                 STR("\n\n*This answer was cut short by the model's output limit. Ask it to go on, "
                     "or raise `ASSAY_MAX_OUTPUT_TOKENS`.*"),
                 false);
    else if (turn->incomplete)
        turn_say(turn,
                 arena_printf(&turn->arena,
                              "\n\n*The model had to answer at the step limit of %u, so this may "
                              "be incomplete. Ask a narrower question, or raise "
                              "`ASSAY_MAX_STEPS`.*",
                              turn->agent->max_steps),
                 false);
    conclude(turn);
}

static void handle_silence(struct turn *turn, const struct llm_reply *reply)
{
    struct err err;

    if (reply->stop == LLM_STOP_LENGTH) {
        cut_short(&err);
    } else if (turn->answering) {
        out_of_steps(turn, &err);
    } else if (++turn->lapses > MAX_LAPSES) {
        err_set(&err, ERR_MODEL, "the model's reply was empty");
        err_hint(&err, "Ask again. If it keeps happening, set ASSAY_MODEL to another model.");
    } else {
        conversation_prompt(turn, "empty-reply.md", NULL);
        ask(turn);
        return;
    }
    give_up(turn, &err);
}

static void send_request(struct turn *turn);

static void handle_failure(struct turn *turn, const struct err *err)
{
    struct err overflow;

    if (err->code != ERR_TOO_LARGE) {
        give_up(turn, err);
    } else if (!turn->cancelled && conversation_shorten(turn)) {
        send_request(turn);
    } else {
        overflow = *err;
        overflow.code = ERR_MODEL;
        give_up(turn, &overflow);
    }
}

static void on_reply(void *ctx, const struct llm_reply *reply, const struct err *err)
{
    struct turn *turn = ctx;
    struct buf *transcript = &turn->conversation.transcript;
    struct err refused;

    turn->asking = NULL;
    accounting_note_reply(turn, err ? NULL : reply);
    if (err) {
        handle_failure(turn, err);
        return;
    }
    turn->summary.usage.input_tokens += reply->usage.input_tokens;
    turn->summary.usage.cached_input_tokens += reply->usage.cached_input_tokens;
    turn->summary.usage.output_tokens += reply->usage.output_tokens;
    if (reply->transcript.len) {
        buf_putc(transcript, ',');
        buf_add(transcript, reply->transcript);
    }

    if (reply->stop == LLM_STOP_REFUSAL) {
        err_set(&refused, ERR_MODEL, "the model declined to answer%s%.*s",
                reply->stop_detail.len ? ": " : "", STR_ARG(reply->stop_detail));
        err_hint(&refused, "Try other words.");
        give_up(turn, &refused);
    } else if (reply->call_count) {
        run_calls(turn, reply);
    } else if (reply->stop == LLM_STOP_PAUSE && !turn->answering) {
        ask(turn);
    } else if (str_trim(reply->text).len) {
        handle_answer(turn, reply);
    } else {
        handle_silence(turn, reply);
    }
}

static void send_request(struct turn *turn)
{
    static const struct llm_handlers handlers = { on_text, on_reasoning, on_reply };
    const struct conversation *conversation = &turn->conversation;
    struct llm_request request = {
        .system = buf_str(&conversation->system->text),
        .tools = conversation->tools,
        .tool_count = conversation->tool_count,
        .transcript = buf_str(&conversation->transcript),
        .must_answer = turn->answering,
    };

    turn->asking = llm_start(turn->agent->llm, &request, &handlers, turn);
}

static void ask(struct turn *turn)
{
    struct err stopped;

    if (turn->cancelled) {
        err_set(&stopped, ERR_CANCELLED, "cancelled");
        turn_finish(turn, &stopped);
        return;
    }
    turn->answering = ++turn->summary.rounds >= turn->agent->max_steps;
    if (turn->answering)
        conversation_prompt(turn, "last-step.md", NULL);
    conversation_fit(turn);
    turn_begin_step(turn);
    send_request(turn);
}

static void begin(void *ctx, const float *nearness)
{
    struct turn *turn = ctx;
    size_t count;

    turn->comparing = NULL;
    catalog_tables(turn->tools.catalog, &count);
    if (nearness)
        turn->conversation.nearness =
            memcpy(ARENA_NEW(&turn->arena, float, count), nearness, count * sizeof(*nearness));
    conversation_open(turn);
    if (turn->decisions)
        turn_run_calls(turn, on_results);
    else
        ask(turn);
}

void turn_answer_by_model(struct turn *turn)
{
    const struct tool_context *tools = &turn->tools;
    struct gists_request request = { tools->source, tools->catalog, turn->asked.question };

    if (tools->semantic && !turn->decisions && !(tools->policy & TOOLS_PLAIN) &&
        !catalog_digest_is_whole(tools->catalog))
        turn->comparing = gists_compare(tools->semantic, &request, begin, turn);
    else
        begin(turn, NULL);
}
