/* executeSQL: a statement through the gateway. */
#include "agent/tools/preview.h"
#include "agent/tools/tool.h"

/* A turn's results stay in memory until it ends, and go into one row of the store. The result that
 * crosses this is still given, so that none is refused for its own size. */
#define MAX_TURN_RESULT_BYTES (32 * MIB)

void tool_give_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct tool_call *call = ctx;
    struct err full;

    if (!err && call->context->result_bytes >= MAX_TURN_RESULT_BYTES) {
        err_set(&full, ERR_TOO_LARGE, "this answer's results are at their limit of %zu MiB in all",
                MAX_TURN_RESULT_BYTES / MIB);
        err_hint(&full, "Answer from the results that there are.");
        err = &full;
    }
    if (!err) {
        call->result = result;
        outlines_add(&call->context->results, call->result_number, result->rows);
        sql_result_write_json(&call->output, result, call->result_number);
        call->context->result_bytes += call->output.len;
        if (!(call->context->policy & TOOLS_OUTSIDE))
            preview_write(&call->for_model, result, call->result_number, call->context->policy);
    }
    tool_finish(call, err);
}

static void on_answered(void *ctx, struct sql_result *result, const struct err *err)
{
    struct tool_call *call = ctx;

    audit_statement(&call->context->actor, buf_str(&call->statement), result, err);
    buf_free(&call->statement);
    call->answered(call, result, err);
}

void tool_query(struct tool_call *call, struct str sql, sql_cb done)
{
    struct tool_context *context = call->context;

    buf_add(&call->statement, sql);
    call->answered = done;
    call->op = execute_readonly_sql(source_gateway(context->source), context->catalog, sql,
                                    on_answered, call);
}

static void start(struct tool_call *call)
{
    struct str sql;

    if (tool_text_argument(call, "sql", &sql))
        tool_query(call, sql, tool_give_result);
}

void tool_cancel_sql(struct tool_call *call)
{
    sql_cancel(call->op);
}

const struct tool tool_sql = {
    .name = TOOL_SQL,
    .description = "Gets the data that answers a question: runs one read-only SQL SELECT. The user "
                   "sees the whole result as a table; you get its id and a preview.",
    .schema = TOOL_SCHEMA("\"sql\":{\"type\":\"string\"},"
                          "\"assumptions\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
                          "\"description\":\"Optional: what you took the question to mean\"},"
                          "\"caveats\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
                          "\"description\":\"Optional: what could make the result mislead\"}",
                          "\"sql\""),
    .product = TOOL_MAKES_RESULT,
    .start = start,
    .cancel = tool_cancel_sql,
};
