/* Turns a step and its prose into well-nested events. */
#include "agent/turn/state.h"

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

static void emit_text(struct turn *turn, struct str text, bool last)
{
    struct buf filled = { 0 };

    buf_add(&turn->written, text);
    if (turn->tools.policy & TOOLS_PRIVATE) {
        references_fill(&turn->references, &turn->evidence, buf_str(&turn->record.answer), text,
                        last, &filled);
        text = buf_str(&filled);
    }
    if (text.len)
        emit_prose(turn, TURN_PROSE, text);
    buf_free(&filled);
}

void turn_end_prose(struct turn *turn)
{
    if (turn->prose == IN_TEXT)
        emit_text(turn, STR(""), true);
    if (turn->prose != NO_PROSE)
        emit_prose(turn, TURN_PROSE_END, STR(""));
    turn->prose = NO_PROSE;
}

void turn_begin_step(struct turn *turn)
{
    turn_end_step(turn);
    turn->in_step = true;
    turn->written.len = 0;
    references_clear(&turn->references);
    turn_emit(turn, (struct turn_event){ TURN_STEP_START });
}

void turn_end_step(struct turn *turn)
{
    turn_end_prose(turn);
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
        turn_end_prose(turn);
        turn->prose = is_reasoning ? IN_REASONING : IN_TEXT;
        turn->blocks++;
        emit_prose(turn, TURN_PROSE_START, STR(""));
    }
    if (is_reasoning)
        emit_prose(turn, TURN_PROSE, text);
    else
        emit_text(turn, text, false);
}
