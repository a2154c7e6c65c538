/* Answers without a model, by running the catalog's verified query for the question. */
#include "agent/turn/state.h"
#include "base/json_write.h"

#define MAX_SUGGESTIONS 4

static void answer_with(struct turn *turn, struct buf *text)
{
    turn_begin_step(turn);
    turn_say(turn, buf_str(text), false);
    buf_free(text);
    review_conclude(turn);
    turn_finish(turn, NULL);
}

static void suggest(struct turn *turn)
{
    const struct catalog_query *nearest[MAX_SUGGESTIONS];
    size_t count = catalog_nearest_queries(turn->tools.catalog, turn->asked.question, nearest,
                                           MAX_SUGGESTIONS);
    struct turn_summary *summary = &turn->summary;
    struct buf text = { 0 };

    summary->mode = TURN_UNANSWERED;
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(&turn->arena, summary->suggestions.items, summary->suggestions.count) =
            nearest[i]->question;
    buf_puts(&text, "No model is configured, so I can only answer the catalog's verified "
                    "questions, and this is not one of them. To ask anything, restart Assay with "
                    "`ANTHROPIC_API_KEY`, `OPENAI_API_KEY` or `DEEPSEEK_API_KEY` set, or with "
                    "`OPENAI_BASE_URL` for a local model.");
    answer_with(turn, &text);
}

static void on_results(struct turn *turn, const struct llm_tool_result *results, size_t count)
{
    const struct outlines *outlines = &turn->tools.results;
    struct err *failure = &turn->call_failure;
    struct buf text = { 0 };

    (void)count;
    if (results[0].failed) {
        if (!turn->verified->built_in && (failure->code == ERR_SQL || failure->code == ERR_REFUSED))
            err_hint(failure, "Mend the verified query in %.*s. %s", STR_ARG(turn->verified->path),
                     failure->hint);
        turn_finish(turn, failure);
        return;
    }
    size_t rows = outlines->items[outlines->count - 1].row_count;
    buf_puts(&text, "I ran the verified query for “");
    markdown_add_text(&text, turn->verified->question);
    if (rows == 0)
        buf_puts(&text, "” just now, and it returned no rows.");
    else
        buf_printf(&text, "” just now. The result shows %zu row%s.", rows, rows == 1 ? "" : "s");
    buf_puts(&text, " No model was used.");
    answer_with(turn, &text);
}

static struct llm_call make_call(struct turn *turn, const char *name, struct buf *input)
{
    struct llm_call call = {
        .id = arena_printf(&turn->arena, "%s-%s", turn->asked.answer_id.ptr, name),
        .name = str_of(name),
        .input = arena_printf(&turn->arena, "%s}", buf_cstr(input)),
    };

    buf_free(input);
    return call;
}

void turn_answer_by_verified_query(struct turn *turn)
{
    const struct catalog_query *query =
        catalog_match_query(turn->tools.catalog, turn->asked.question);
    struct llm_call calls[2];
    struct buf input = { 0 };
    size_t count = 0;

    if (!query) {
        suggest(turn);
        return;
    }
    turn->verified = query;
    buf_putc(&input, '{');
    json_put_str(&input, "explanation", query->question);
    json_put_str(&input, "sql", query->sql);
    calls[count++] = make_call(turn, TOOL_SQL, &input);
    if (query->chart.len) {
        buf_add(&input, str_slice(query->chart, 0, query->chart.len - strlen("}")));
        json_put_text(&input, "explanation", "Drawing its chart");
        calls[count++] = make_call(turn, "generateChart", &input);
    }
    turn_begin_step(turn);
    turn_take_calls(turn, calls, count, NULL);
    turn_run_calls(turn, on_results);
}
