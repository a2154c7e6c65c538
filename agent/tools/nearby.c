/* semanticSearch: the rows whose text means the most nearly what some words do. */
#include "agent/semantic/nearby.h"
#include "agent/tools/tool.h"

#define USUAL_COUNT 10
#define MAX_COLUMNS 100

/* 0 for anything but a whole number. Small models write numbers as strings. */
static size_t read_count(const cJSON *k)
{
    uint64_t count = 0;

    if (!k || cJSON_IsNull(k))
        return USUAL_COUNT;
    if (cJSON_IsNumber(k))
        return k->valueint > 0 && k->valuedouble == k->valueint ? (size_t)k->valueint : 0;
    return str_to_u64(json_str(k), &count) ? count : 0;
}

static void start(struct tool_call *call)
{
    struct tool_context *context = call->context;
    struct str shown[MAX_COLUMNS];
    struct nearby_request request = {
        context->source,      context->catalog,
        &context->actor,      .count = read_count(json_get(call->input, "k")),
        .shown.items = shown, .is_private = context->policy & TOOLS_PRIVATE
    };
    struct err err;

    if (!tool_text_argument(call, "table", &request.table) ||
        !tool_text_argument(call, "column", &request.column) ||
        !tool_text_argument(call, "text", &request.text))
        return;
    JSON_EACH(name, json_get(call->input, "columns")) {
        if (request.shown.count == MAX_COLUMNS || !json_str(name).len) {
            err_set(&err, ERR_INVALID, "\"columns\" must list at most %d names", MAX_COLUMNS);
            tool_finish(call, &err);
            return;
        }
        shown[request.shown.count++] = json_str(name);
    }
    call->op = nearby_start(context->semantic, &request, tool_give_result, call);
}

static void cancel(struct tool_call *call)
{
    nearby_cancel(call->op);
}

const struct tool tool_nearby = {
    .name = "semanticSearch",
    .description = "Finds the k rows whose text in an indexed column is nearest in meaning to some "
                   "words, as a result with a similarity for each. They are the nearest, not all "
                   "that match, and may be no match at all: never count or total them.",
    .schema =
        TOOL_SCHEMA("\"table\":{\"type\":\"string\"},\"column\":{\"type\":\"string\"},"
                    "\"text\":{\"type\":\"string\"},"
                    "\"k\":{\"type\":\"integer\",\"description\":\"1 to 100; 10 by default\"},"
                    "\"columns\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
                    "\"description\":\"Optional: the columns to return; by default all\"}",
                    "\"table\",\"column\",\"text\""),
    .product = TOOL_MAKES_RESULT,
    .withheld_by = TOOLS_APPROVED | TOOLS_PLAIN,
    .needs = TOOLS_INDEXED,
    .start = start,
    .cancel = cancel,
};
