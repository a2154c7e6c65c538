/* tools/call: ready the source, weigh a query that may need approval, then run the tool. */
#include "agent/mcp/content.h"
#include "agent/mcp/offers.h"

/* Lives in its request's arena. */
struct call {
    struct mcp_request *request;
    struct str name;
    const cJSON *arguments;
    struct tool_context context;
    bool failed;
    struct buf drawn; /* The result of a chart's query. */
};

static void release(struct call *call)
{
    buf_free(&call->drawn);
    arena_free(&call->context.results.arena);
    catalog_unref(call->context.catalog);
}

static void fail(struct call *call, const struct err *err)
{
    release(call);
    mcp_fail_call(call->request, err);
}

static bool is_private(const struct call *call)
{
    return call->context.policy & TOOLS_PRIVATE;
}

static void take_result(struct call *call, const struct tool_outcome *outcome)
{
    struct buf shape = { 0 };
    struct str json = outcome->output;

    if (is_private(call)) {
        mcp_write_private_result(&shape, outcome->result, outcome->result_number);
        json = buf_str(&shape);
    }
    if (str_is(call->name, MCP_CHART))
        buf_add(&call->drawn, json);
    else
        mcp_put_content(call->request, json, STR(""));
    buf_free(&shape);
}

static void take_chart(struct call *call, const struct tool_outcome *outcome)
{
    struct buf json = { 0 };

    buf_putc(&json, '{');
    json_put_raw(&json, "chart", outcome->output);
    json_put_raw(&json, "result", buf_str(&call->drawn));
    buf_putc(&json, '}');
    mcp_put_content(call->request, buf_str(&json), STR(""));
    buf_free(&json);
}

/* Some clients show their model structured content alone, and a search's own holds only names. */
static void take_search(struct call *call, const struct tool_outcome *outcome)
{
    struct buf json = { 0 };

    buf_add(&json, str_slice(outcome->output, 0, outcome->output.len - strlen("}")));
    json_put_str(&json, "details", outcome->for_model);
    buf_putc(&json, '}');
    mcp_put_content(call->request, buf_str(&json), outcome->for_model);
    buf_free(&json);
}

static void on_outcome(void *ctx, size_t index, const struct tool_outcome *outcome)
{
    struct call *call = ctx;

    (void)index;
    /* A chart fails after its query has, and has nothing to add. */
    if (call->failed)
        return;
    call->failed = outcome->err != NULL;
    if (call->failed)
        mcp_put_failure(call->request, outcome->for_model);
    else if (outcome->result)
        take_result(call, outcome);
    else if (outcome->product == TOOL_MAKES_CHART)
        take_chart(call, outcome);
    else if (str_is(call->name, MCP_SEARCH))
        take_search(call, outcome);
    else
        mcp_put_content(call->request, outcome->output, outcome->for_model);
}

static void on_done(void *ctx, const struct llm_tool_result *results, size_t count)
{
    struct call *call = ctx;

    (void)results;
    (void)count;
    release(call);
    mcp_succeed(call->request);
}

static void cancel_tools(void *batch)
{
    tools_cancel(batch);
}

static void run(struct call *call)
{
    static const struct tool_handlers handlers = { on_outcome, on_done };
    struct tool_request requests[2];
    struct buf input = { 0 };
    size_t count = 0;

    if (call->arguments)
        json_write_node(&input, call->arguments);
    else
        buf_puts(&input, "{}");
    if (str_is(call->name, MCP_CHART))
        requests[count++] = (struct tool_request){ { STR(""), STR(TOOL_SQL), buf_str(&input) } };
    requests[count++] = (struct tool_request){ { STR(""), call->name, buf_str(&input) } };
    mcp_await(call->request, cancel_tools,
              tools_run(&call->context, requests, count, &handlers, call));
    buf_free(&input);
}

static void explain_approval(const struct mcp_caller *caller, struct err *err)
{
    err_set(err, ERR_FORBIDDEN,
            "not run: this query needs a person's approval, which cannot be "
            "given over MCP");
    err_hint(err, "Show it to the user, who can approve it by running it with `assay sql`.");
    if (caller->agent->llm)
        err_hint(err,
                 "%s Or call " MCP_ASK ", whose query then waits for approval in the page at "
                 "%.*s.",
                 err->hint, STR_ARG(caller->page_url));
}

static void on_planned(void *ctx, const struct sql_plan *plan, const struct err *err)
{
    struct call *call = ctx;
    struct err held;

    if (!err && !agent_needs_approval(call->request->caller->agent, plan)) {
        run(call);
        return;
    }
    if (!err) {
        explain_approval(call->request->caller, &held);
        err = &held;
    }
    audit_statement(&call->context.actor, json_get_str(call->arguments, "sql"), NULL, err);
    fail(call, err);
}

static void cancel_plan(void *op)
{
    sql_cancel(op);
}

static void on_ready(void *ctx, const struct err *err)
{
    struct call *call = ctx;
    struct tool_context *context = &call->context;
    struct str sql = json_get_str(call->arguments, "sql");
    bool runs_sql = str_is(call->name, TOOL_SQL) || str_is(call->name, MCP_CHART);

    if (err) {
        fail(call, err);
        return;
    }
    context->catalog = catalog_ref(source_catalog(context->source));
    if (runs_sql && (context->policy & TOOLS_APPROVED) && str_trim(sql).len)
        mcp_await(
            call->request, cancel_plan,
            sql_plan(source_gateway(context->source), context->catalog, sql, on_planned, call));
    else
        run(call);
}

static void start(struct mcp_request *request, struct str name, const cJSON *arguments,
                  struct source *source)
{
    const struct mcp_caller *caller = request->caller;
    struct call *call = ARENA_NEW(request->arena, struct call, 1);

    *call = (struct call){ request, name, arguments };
    call->context = (struct tool_context){
        .loop = caller->agent->loop,
        .source = source,
        .jail = caller->agent->jail,
        .semantic = caller->agent->semantic,
        .user = caller->account->id,
        .actor = { caller->agent->store, caller->account->name, "mcp",
                   str_of(source_name(source)) },
        .policy = mcp_tool_policy(caller),
    };
    mcp_await(request, source_cancel_cb,
              source_prepare(source, SOURCE_NEEDS_CATALOG, on_ready, call));
}

static bool check_arguments(struct str name, const cJSON *arguments, struct err *err)
{
    static const char *const texts[] = { "source", "chatId" };

    if (arguments && !cJSON_IsObject(arguments))
        return err_set(err, ERR_INVALID, "\"arguments\" must be an object");
    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        if (mcp_optional(arguments, texts[i]) && !json_get_str(arguments, texts[i]).ptr)
            return err_set(err, ERR_INVALID, "\"%s\" must be a string", texts[i]);
    }
    return !str_is(name, MCP_CHART) || str_trim(json_get_str(arguments, "sql")).len ||
           err_set(err, ERR_INVALID,
                   MCP_CHART " needs its query as \"sql\", since no result outlives its call");
}

void mcp_call_tool(struct mcp_request *request)
{
    const struct mcp_caller *caller = request->caller;
    const cJSON *arguments = mcp_optional(request->params, "arguments");
    struct str name = json_get_str(request->params, "name");
    struct str wanted = json_get_str(arguments, "source");
    struct source *source = NULL;
    struct err err;

    bool allowed = mcp_check_tool(caller, name, &err);
    if (!allowed && err.code == ERR_NOT_FOUND)
        mcp_fail(request, RPC_INVALID_PARAMS, &err, STR(""));
    else if (!allowed || !check_arguments(name, arguments, &err) ||
             !(source = mcp_find_source(caller, wanted, &err)))
        mcp_fail_call(request, &err);
    else if (str_is(name, MCP_ASK))
        mcp_ask(request, arguments, wanted.len ? wanted : caller->source);
    else
        start(request, name, arguments, source);
}
