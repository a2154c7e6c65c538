/* Turns what happens in a step into well-nested events. */
#include "agent/turn/state.h"
#include "base/json.h"
#include "base/json_write.h"

void turn_emit(struct turn *turn, struct turn_event event)
{
    record_event(&turn->record, &event);
    turn->on_event(turn->ctx, &event);
}

static void emit_prose(struct turn *turn, enum turn_event_type type, struct str delta)
{
    turn_emit(turn, (struct turn_event){ type, .is_reasoning = turn->prose == IN_REASONING,
                                         .block = turn->blocks, .delta = delta });
}

static void end_prose(struct turn *turn)
{
    if (turn->prose != NO_PROSE)
        emit_prose(turn, TURN_PROSE_END, STR(""));
    turn->prose = NO_PROSE;
}

void turn_begin_step(struct turn *turn)
{
    turn_end_step(turn);
    turn->in_step = true;
    turn_emit(turn, (struct turn_event){ TURN_STEP_START });
}

void turn_end_step(struct turn *turn)
{
    end_prose(turn);
    if (turn->in_step)
        turn_emit(turn, (struct turn_event){ TURN_STEP_END });
    turn->in_step = false;
}

void turn_say(struct turn *turn, struct str text, bool is_reasoning)
{
    if (turn->prose != (is_reasoning ? IN_REASONING : IN_TEXT)) {
        /* Local models often send a blank line before their calls. */
        if (str_trim(text).len == 0)
            return;
        end_prose(turn);
        turn->prose = is_reasoning ? IN_REASONING : IN_TEXT;
        turn->blocks++;
        emit_prose(turn, TURN_PROSE_START, STR(""));
    }
    emit_prose(turn, TURN_PROSE, text);
}

/* Some servers number their calls afresh in each reply, and a client would merge the twins. */
static struct str unique_call_id(struct turn *turn, struct str wanted)
{
    struct str id = arena_copy(&turn->arena, wanted);

    while (map_get(&turn->call_ids, id))
        id = arena_printf(&turn->arena, "%s-%zu", id.ptr, turn->call_ids.count);
    *map_at(&turn->arena, &turn->call_ids, id) = turn;
    return id;
}

static struct turn_call describe_call(struct turn *turn, const struct llm_call *asked)
{
    struct arena scratch = { 0 };
    struct buf input = { 0 };
    struct err malformed;
    const cJSON *parsed = json_parse(&scratch, asked->input, &malformed);

    if (parsed)
        json_write_node(&input, parsed);
    else
        json_write_str(&input, asked->input);
    struct turn_call call = {
        .id = unique_call_id(turn, asked->id),
        .name = arena_copy(&turn->arena, asked->name),
        .input = arena_copy(&turn->arena, buf_str(&input)),
        .explanation = arena_copy(&turn->arena, json_get_str(parsed, "explanation")),
    };
    buf_free(&input);
    arena_free(&scratch);
    return call;
}

static void on_outcome(void *ctx, size_t index, const struct tool_outcome *outcome)
{
    struct turn *turn = ctx;

    if (outcome->err && (!turn->call_failure.code || outcome->err->code == ERR_UNAVAILABLE))
        turn->call_failure = *outcome->err;
    turn_emit(turn,
              (struct turn_event){ TURN_OUTCOME, .call = &turn->calls[index], .outcome = outcome });
}

static void on_calls_done(void *ctx, const struct llm_tool_result *results, size_t count)
{
    struct turn *turn = ctx;

    turn->running = NULL;
    turn->calls_done(turn, results, count);
}

void turn_run_calls(struct turn *turn, const struct llm_call *calls, size_t count,
                    const struct err *refusal, turn_calls_cb done)
{
    static const struct tool_handlers handlers = { on_outcome, on_calls_done };

    end_prose(turn);
    turn->calls = ARENA_NEW(&turn->arena, struct turn_call, count);
    turn->calls_done = done;
    turn->call_failure.code = ERR_NONE;
    for (size_t i = 0; i < count; i++) {
        turn->calls[i] = describe_call(turn, &calls[i]);
        turn_emit(turn, (struct turn_event){ TURN_CALL, .call = &turn->calls[i] });
    }
    turn->running = tools_run(&turn->tools, calls, count, refusal, &handlers, turn);
    if (turn->cancelled)
        tools_cancel(turn->running);
}
