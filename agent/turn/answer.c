#include "agent/turn/answer.h"

#include "base/json_write.h"

struct answer_result {
    unsigned number;
    struct str json;
};

static void add_result(struct answer *answer, const struct tool_outcome *outcome)
{
    struct answer_result *place = ARENA_PUSH(&answer->arena, answer->results, answer->result_count);

    for (; place > answer->results && place[-1].number > outcome->result_number; place--)
        place[0] = place[-1];
    place->number = outcome->result_number;
    place->json = arena_copy(&answer->arena, outcome->output);
}

void answer_event(struct answer *answer, const struct turn_event *event)
{
    const struct tool_outcome *outcome = event->outcome;

    if (event->type != TURN_OUTCOME || outcome->err)
        return;
    if (outcome->product == TOOL_MAKES_RESULT) {
        add_result(answer, outcome);
    } else if (outcome->product == TOOL_MAKES_CHART) {
        json_comma(&answer->charts);
        buf_add(&answer->charts, outcome->output);
    }
}

void answer_write_ending(struct buf *out, const struct turn_summary *summary)
{
    if (summary->status == TURN_AWAITING_APPROVAL)
        buf_printf(out, "%sApprove, edit or reject the %s to go on.",
                   summary->answer.len ? "\n\n" : "",
                   summary->approval_count == 1 ? "query" : "queries");
    if (summary->suggestions.count)
        buf_puts(out, summary->mode == TURN_UNANSWERED ? "\n\nThe nearest verified questions are:\n"
                                                       : "\n");
    for (size_t i = 0; i < summary->suggestions.count; i++)
        buf_printf(out, "\n- %.*s", STR_ARG(summary->suggestions.items[i]));
}

void answer_write_json(struct buf *out, const struct answer *answer, struct str chat_id,
                       const struct turn_summary *summary)
{
    struct buf text = { 0 };

    buf_add(&text, summary->answer);
    answer_write_ending(&text, summary);
    buf_putc(out, '{');
    json_put_str(out, "chatId", chat_id);
    json_put_str(out, "answer", buf_str(&text));
    buf_free(&text);
    json_put_raw(out, "results", STR("["));
    for (size_t i = 0; i < answer->result_count; i++) {
        json_comma(out);
        buf_add(out, answer->results[i].json);
    }
    buf_puts(out, "],\"charts\":[");
    buf_add(out, buf_str(&answer->charts));
    buf_putc(out, ']');
    turn_summary_put(out, summary);
    buf_putc(out, '}');
}

void answer_free(struct answer *answer)
{
    buf_free(&answer->charts);
    arena_free(&answer->arena);
    *answer = (struct answer){ 0 };
}
