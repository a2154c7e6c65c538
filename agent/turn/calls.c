/* Runs a reply's calls, and reports them as events. */
#include "agent/turn/state.h"
#include "base/json_write.h"

/* Some servers number their calls afresh in each reply, and a client would merge the twins. The
 * ids from before a pause are not known here, so all that come after one are changed. */
static struct str unique_call_id(struct turn *turn, struct str id)
{
    if (map_get(&turn->call_ids, id) || turn->decisions)
        id = arena_printf(&turn->arena, "%s-%u-%zu", id.ptr, turn->summary.rounds,
                          turn->call_ids.count);
    *map_at(&turn->arena, &turn->call_ids, id) = turn;
    return id;
}

void turn_set_input(struct turn *turn, size_t index, struct str input)
{
    struct turn_call *shown = &turn->calls.shown[index];
    struct arena scratch = { 0 };
    struct buf json = { 0 };
    struct err malformed;
    const cJSON *parsed = json_parse(&scratch, input, &malformed);

    if (parsed)
        json_write_node(&json, parsed);
    else
        json_write_str(&json, input);
    turn->calls.requests[index].call.input = arena_copy(&turn->arena, input);
    shown->input = turn_keep(turn, &json);
    shown->explanation = arena_copy(&turn->arena, json_get_str(parsed, "explanation"));
    arena_free(&scratch);
}

void turn_refuse_call(struct turn *turn, size_t index, const struct err *refusal)
{
    turn->calls.requests[index].refusal =
        memcpy(ARENA_NEW(&turn->arena, struct err, 1), refusal, sizeof(*refusal));
}

void turn_take_calls(struct turn *turn, const struct llm_call *calls, size_t count,
                     const struct err *refusal)
{
    turn->calls = (struct calls){ ARENA_NEW(&turn->arena, struct tool_request, count),
                                  ARENA_NEW(&turn->arena, struct turn_call, count), count };
    for (size_t i = 0; i < count; i++) {
        struct llm_call *call = &turn->calls.requests[i].call;

        call->id = arena_copy(&turn->arena, calls[i].id);
        call->name = arena_copy(&turn->arena, calls[i].name);
        turn->calls.shown[i] = (struct turn_call){ unique_call_id(turn, call->id), call->name };
        turn_set_input(turn, i, calls[i].input);
        if (refusal)
            turn_refuse_call(turn, i, refusal);
    }
}

static void note_success(struct turn *turn, const struct turn_call *call,
                         const struct tool_outcome *outcome)
{
    struct exhibit *charted;

    switch (outcome->product) {
    case TOOL_MAKES_RESULT:
        evidence_add(&turn->evidence,
                     (struct exhibit){ outcome->result_number, outcome->result, call->input,
                                       .round = (unsigned)max_size(turn->summary.rounds, 1) });
        break;
    case TOOL_MAKES_CHART:
        charted = evidence_find(&turn->evidence, outcome->result_number);
        if (charted)
            charted->cited = true;
        break;
    case TOOL_MAKES_QUESTION:
        turn->question_back = arena_copy(&turn->arena, outcome->output);
        break;
    case TOOL_MAKES_TEXT:
        break;
    }
}

static void on_outcome(void *ctx, size_t index, const struct tool_outcome *outcome)
{
    struct turn *turn = ctx;
    const struct turn_call *call = &turn->calls.shown[index];

    if (!outcome->err)
        note_success(turn, call, outcome);
    else if (!turn->call_failure.code || outcome->err->code == ERR_UNAVAILABLE)
        turn->call_failure = *outcome->err;
    if (outcome->err && outcome->product == TOOL_MAKES_RESULT)
        turn->failed_round = turn->summary.rounds;
    turn_emit(turn, (struct turn_event){ TURN_OUTCOME, .call = call, .outcome = outcome });
}

static void on_calls_done(void *ctx, const struct llm_tool_result *results, size_t count)
{
    struct turn *turn = ctx;

    turn->running = NULL;
    turn->calls_done(turn, results, count);
}

static void announce(struct turn *turn, bool approved)
{
    for (size_t i = 0; i < turn->calls.count; i++) {
        if ((turn->calls.shown[i].approval_id.len > 0) == approved)
            turn_emit(turn, (struct turn_event){ TURN_CALL, .call = &turn->calls.shown[i] });
    }
}

void turn_run_calls(struct turn *turn, turn_calls_cb done)
{
    static const struct tool_handlers handlers = { on_outcome, on_calls_done };

    turn_end_prose(turn);
    turn->calls_done = done;
    turn->call_failure.code = ERR_NONE;
    /* A client has had those that waited for approval since the pause. */
    announce(turn, true);
    announce(turn, false);
    turn->running =
        tools_run(&turn->tools, turn->calls.requests, turn->calls.count, &handlers, turn);
    if (turn->cancelled)
        tools_cancel(turn->running);
}
