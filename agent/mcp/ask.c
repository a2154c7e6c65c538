/* The ask tool: a whole turn. It takes no decision on an approval, which is a person's to make. */
#include "agent/mcp/content.h"
#include "agent/mcp/offers.h"
#include "agent/turn/answer.h"

/* Lives in its request's arena. */
struct asking {
    struct mcp_request *request;
    struct turn *turn;
    struct answer answer;
    struct buf private_results;
};

/* Built from nothing, so that whatever the whole answer comes to hold stays out of it. */
static void put_private_answer(struct buf *out, const struct asking *asking,
                               const struct turn_summary *summary)
{
    buf_puts(out, "{\"private\":true");
    json_put_str(out, "chatId", turn_chat(asking->turn).id);
    json_put_text(out, "status", turn_status_name(summary->status));
    json_put_str(out, "answer", summary->written);
    json_put_raw(out, "results", STR("["));
    buf_add(out, buf_str(&asking->private_results));
    buf_putc(out, ']');
}

/* Leaves the object open. */
static void put_whole_answer(struct buf *out, const struct asking *asking,
                             const struct turn_summary *summary)
{
    answer_write_json(out, &asking->answer, turn_chat(asking->turn).id, summary);
    out->len -= strlen("}");
}

static void put_answer(struct asking *asking, const struct turn_summary *summary)
{
    struct mcp_request *request = asking->request;
    bool is_private = request->caller->agent->is_private;
    struct str url =
        arena_printf(request->arena, "%.*s/chat/%.*s", STR_ARG(request->caller->page_url),
                     STR_ARG(turn_chat(asking->turn).id));
    const char *notice = NULL;
    struct buf json = { 0 };

    if (is_private) {
        put_private_answer(&json, asking, summary);
        notice = "The data is private, so references such as {{r1.total}} stand for its values. "
                 "The user can read the whole answer at";
    } else {
        put_whole_answer(&json, asking, summary);
    }
    if (summary->status == TURN_AWAITING_APPROVAL)
        notice = "A query waits for approval, which cannot be given over MCP. The user can "
                 "approve it, and then read the answer, at";
    if (notice)
        json_put_str(&json, "notice", arena_printf(request->arena, "%s %s", notice, url.ptr));
    json_put_str(&json, "url", url);
    buf_putc(&json, '}');
    mcp_put_content(request, buf_str(&json), STR(""));
    buf_free(&json);
}

static void on_event(void *ctx, const struct turn_event *event)
{
    struct asking *asking = ctx;

    if (!asking->request->caller->agent->is_private) {
        answer_event(&asking->answer, event);
    } else if (event->type == TURN_OUTCOME && event->outcome->result) {
        json_comma(&asking->private_results);
        mcp_write_private_result(&asking->private_results, event->outcome->result,
                                 event->outcome->result_number);
    }
    if (event->type != TURN_END)
        return;

    bool ok = turn_summary_ok(event->summary);
    if (ok)
        put_answer(asking, event->summary);
    answer_free(&asking->answer);
    buf_free(&asking->private_results);
    if (ok)
        mcp_succeed(asking->request);
    else
        mcp_fail_call(asking->request, &event->summary->err);
}

static void cancel(void *turn)
{
    turn_cancel(turn);
}

void mcp_ask(struct mcp_request *request, const cJSON *arguments, struct str source)
{
    struct asking *asking = ARENA_NEW(request->arena, struct asking, 1);
    struct turn_request asked = {
        .account = request->caller->account,
        .via = "mcp",
        .source = source,
        .chat_id = json_get_str(arguments, "chatId"),
        .question = json_get_str(arguments, "question"),
    };
    struct err err;

    asking->request = request;
    asking->turn = turn_start(request->caller->agent, &asked, on_event, asking, &err);
    if (asking->turn)
        mcp_await(request, cancel, asking->turn);
    else
        mcp_fail_call(request, &err);
}
