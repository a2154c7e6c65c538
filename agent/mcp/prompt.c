/* The one prompt, which clients show as a command. The catalog's verified questions complete it. */
#include "agent/mcp/request.h"
#include "base/utf8.h"

#define PROMPT_NAME "question"
#define MAX_COMPLETIONS 10
#define MAX_TYPED KIB

/* Lives in its request's arena. */
struct completing {
    struct mcp_request *request;
    struct source *source;
};

void mcp_list_prompts(struct mcp_request *request)
{
    json_put_raw(&request->out, "prompts",
                 STR("[{\"name\":\"" PROMPT_NAME "\",\"title\":\"Ask the database\","
                     "\"description\":\"Answers a question from the database\","
                     "\"arguments\":[{\"name\":\"question\",\"required\":true}]}]"));
    mcp_succeed(request);
}

void mcp_get_prompt(struct mcp_request *request)
{
    struct str question = json_get_str(json_get(request->params, "arguments"), "question");
    struct buf text = { 0 };
    struct err err;

    if (!str_is(json_get_str(request->params, "name"), PROMPT_NAME) || !str_trim(question).len) {
        err_set(&err, ERR_INVALID,
                "the only prompt is \"" PROMPT_NAME "\", and it needs the argument \"question\"");
        mcp_fail(request, RPC_INVALID_PARAMS, &err, STR(""));
        return;
    }
    prompts_render(&text, request->caller->agent->prompts, "mcp-question.md",
                   (struct prompt_value[]){ { "question", question }, { 0 } });
    json_put_raw(&request->out, "messages",
                 STR("[{\"role\":\"user\",\"content\":{\"type\":\"text\""));
    json_put_str(&request->out, "text", buf_str(&text));
    buf_puts(&request->out, "}}]");
    buf_free(&text);
    mcp_succeed(request);
}

static void offer(struct mcp_request *request, const struct catalog_query **queries, size_t count)
{
    json_put_raw(&request->out, "completion", STR("{\"values\":["));
    for (size_t i = 0; i < count; i++) {
        json_comma(&request->out);
        json_write_str(&request->out, queries[i]->question);
    }
    buf_puts(&request->out, "]}");
    mcp_succeed(request);
}

static void on_ready(void *ctx, const struct err *err)
{
    struct completing *completing = ctx;
    struct mcp_request *request = completing->request;
    struct str typed = json_get_str(json_get(request->params, "argument"), "value");
    const struct catalog_query *nearest[MAX_COMPLETIONS];

    if (err)
        mcp_fail(request, RPC_INTERNAL_ERROR, err, STR(""));
    else
        offer(request, nearest,
              catalog_nearest_queries(source_catalog(completing->source),
                                      utf8_prefix(typed, MAX_TYPED), nearest, MAX_COMPLETIONS));
}

void mcp_complete(struct mcp_request *request)
{
    struct completing *completing = ARENA_NEW(request->arena, struct completing, 1);
    struct err err;

    if (!str_is(json_get_str(json_get(request->params, "ref"), "name"), PROMPT_NAME)) {
        offer(request, NULL, 0);
        return;
    }
    *completing = (struct completing){ request, mcp_find_source(request->caller, STR(""), &err) };
    if (completing->source)
        mcp_await(request, source_cancel_cb,
                  source_prepare(completing->source, SOURCE_NEEDS_CATALOG, on_ready, completing));
    else
        on_ready(completing, &err);
}
