/* Runs the calls of one reply. */
#include "agent/tools/tool.h"

struct tool_batch {
    struct tool_context *context;
    const struct tool_handlers *handlers;
    void *ctx;
    struct tool_call *calls;
    size_t count;
    size_t unfinished;
    bool advance_due;
    bool has_asked_user;
    struct arena arena;
};

static void advance(void *ctx);

/* Deferred, so that a tool may finish at any moment without the batch going from under it. */
static void advance_soon(struct tool_batch *batch)
{
    if (!batch->advance_due)
        loop_defer(batch->context->loop, advance, batch);
    batch->advance_due = true;
}

static void describe_failure(struct tool_call *call, const struct err *err)
{
    err_write_text(&call->output, err);
    if (err->quotes_rows && (call->context->policy & TOOLS_PRIVATE))
        buf_puts(&call->for_model,
                 "The database failed while running the query. Its message may quote data, so only "
                 "the user sees it. Check casts, divisions and subqueries that must give one row.");
    else
        buf_add(&call->for_model, buf_str(&call->output));
}

void tool_finish(struct tool_call *call, const struct err *err)
{
    struct tool_batch *batch = call->batch;

    call->state = CALL_FINISHED;
    call->failed = err != NULL;
    if (err)
        describe_failure(call, err);
    struct tool_outcome outcome = {
        .err = err,
        .product = call->tool ? call->tool->product : TOOL_MAKES_TEXT,
        .output = buf_str(&call->output),
        .for_model = buf_str(&call->for_model),
        .result = call->result,
        .result_number = call->result_number,
    };
    batch->has_asked_user |= !err && outcome.product == TOOL_MAKES_QUESTION;
    batch->handlers->on_outcome(batch->ctx, (size_t)(call - batch->calls), &outcome);
    buf_free(&call->output);
    batch->unfinished--;
    advance_soon(batch);
}

static bool read_input(struct tool_call *call, struct err *err)
{
    call->input = json_parse(&call->batch->arena, call->asked.input, err);
    if (cJSON_IsObject(call->input))
        return true;
    err_set(err, ERR_INVALID, "the input of %s is not a JSON object%s%s", call->tool->name,
            call->input ? "" : ": ", call->input ? "" : err->message);
    return err_hint(err, "Call it again with valid JSON.");
}

static void start_call(struct tool_batch *batch, struct tool_call *call)
{
    struct err err;

    call->state = CALL_RUNNING;
    if (call->refusal) {
        tool_finish(call, call->refusal);
    } else if (call - batch->calls >= TOOLS_MAX_CALLS) {
        err_set(&err, ERR_TOO_LARGE, "not run: one reply may make at most %d calls",
                TOOLS_MAX_CALLS);
        tool_finish(call, &err);
    } else if (!tool_find(call->asked.name, call->context->policy, &err) ||
               !read_input(call, &err)) {
        tool_finish(call, &err);
    } else if (batch->has_asked_user && call->tool->product == TOOL_MAKES_QUESTION) {
        err_set(&err, ERR_INVALID, "not asked: the user gets one question at a time");
        tool_finish(call, &err);
    } else {
        call->tool->start(call);
    }
}

static bool makes(const struct tool_call *call, enum tool_product product)
{
    return call->tool && call->tool->product == product;
}

static void finish_batch(struct tool_batch *batch)
{
    struct llm_tool_result *results =
        ARENA_NEW(&batch->arena, struct llm_tool_result, batch->count);

    for (size_t i = 0; i < batch->count; i++) {
        struct tool_call *call = &batch->calls[i];
        struct str text = buf_str(&call->for_model);

        if (call->preface.len)
            text = arena_printf(&batch->arena, "%s%.*s", call->preface.ptr, STR_ARG(text));
        results[i] = (struct llm_tool_result){ call->asked.id, text, call->failed };
    }
    batch->handlers->on_done(batch->ctx, results, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        buf_free(&batch->calls[i].for_model);
    arena_free(&batch->arena);
    free(batch);
}

static void advance(void *ctx)
{
    struct tool_batch *batch = ctx;
    bool query_pending = false;

    for (size_t i = 0; i < batch->count; i++) {
        struct tool_call *call = &batch->calls[i];

        if (call->state == CALL_WAITING && !(query_pending && makes(call, TOOL_MAKES_CHART)))
            start_call(batch, call);
        query_pending |= makes(call, TOOL_MAKES_RESULT) && call->state != CALL_FINISHED;
    }
    batch->advance_due = false;
    if (batch->unfinished == 0)
        finish_batch(batch);
}

static const struct err *keep_error(struct tool_batch *batch, const struct err *err)
{
    return err ? memcpy(ARENA_NEW(&batch->arena, struct err, 1), err, sizeof(*err)) : NULL;
}

struct tool_batch *tools_run(struct tool_context *context, const struct tool_request *requests,
                             size_t count, const struct tool_handlers *handlers, void *ctx)
{
    struct tool_batch *batch = NEW(struct tool_batch);
    /* Numbers follow the order of the calls, so a model knows them before the queries finish. */
    unsigned number = outlines_latest(&context->results);
    struct err unknown;

    *batch = (struct tool_batch){ context, handlers, ctx, .count = count, .unfinished = count };
    batch->calls = ARENA_NEW(&batch->arena, struct tool_call, count);
    for (size_t i = 0; i < count; i++) {
        const struct llm_call *asked = &requests[i].call;
        struct tool_call *call = &batch->calls[i];

        call->batch = batch;
        call->context = context;
        call->tool = tool_find(asked->name, context->policy, &unknown);
        call->preface = arena_copy(&batch->arena, requests[i].preface);
        call->refusal = keep_error(batch, requests[i].refusal);
        call->asked.id = arena_copy(&batch->arena, asked->id);
        call->asked.name = arena_copy(&batch->arena, asked->name);
        call->asked.input = arena_copy(&batch->arena, asked->input);
        number += makes(call, TOOL_MAKES_RESULT);
        call->result_number = number;
    }
    advance_soon(batch);
    return batch;
}

void tools_cancel(struct tool_batch *batch)
{
    static const struct err cancelled = { .code = ERR_CANCELLED, .message = "cancelled" };

    for (size_t i = 0; i < batch->count; i++) {
        struct tool_call *call = &batch->calls[i];

        call->refusal = &cancelled;
        if (call->state == CALL_RUNNING && call->op)
            call->tool->cancel(call);
    }
}
