#include "agent/llm/embedder.h"

#include <assert.h>

#include "agent/llm/embedder_reply.h"
#include "agent/llm/failure.h"
#include "agent/llm/retry.h"
#include "base/json_bound.h"
#include "base/json_write.h"

/* The largest batch of the largest vectors, indented and with every digit, takes half of this. */
#define MAX_REPLY (10 * MIB)

static const struct {
    unsigned timeout_ms; /* For one whole try. */
    unsigned retries;
} paces[] = {
    [EMBEDDER_PATIENT] = { 300000, 2 * RETRY_LIMIT },
    [EMBEDDER_PROMPT] = { 30000, RETRY_LIMIT },
    [EMBEDDER_HURRIED] = { 1500, 0 },
};

struct embedder {
    uv_loop_t *loop;
    struct net *net;
    struct endpoint endpoint;
};

struct attempt {
    int status; /* 0 until the head arrives. */
    struct retry_advice advice;
    struct buf reply;
};

struct embedder_op {
    struct embedder *embedder;
    enum embedder_pace pace;
    struct buf body;
    struct net_op *transfer; /* NULL between attempts. */
    struct timer *timer;     /* Ends the wait for a retry. */
    struct attempt attempt;
    unsigned retries;
    bool cancelled;

    struct arena arena;
    struct embeddings embeddings;
    embedder_cb done;
    void *ctx;
};

bool embedder_configured(const struct llm_vendor_settings *settings)
{
    return settings->base_url || settings->model || settings->api_key;
}

struct embedder *embedder_new(uv_loop_t *loop, const struct llm_vendor_settings *settings,
                              struct err *err)
{
    struct embedder *embedder = NEW(struct embedder);

    if (!endpoint_resolve_embeddings(&embedder->endpoint, settings, err)) {
        embedder_close(embedder);
        return NULL;
    }
    embedder->loop = loop;
    embedder->net = net_new(loop);
    return embedder;
}

void embedder_close(struct embedder *embedder)
{
    if (!embedder)
        return;
    net_close(embedder->net);
    arena_free(&embedder->endpoint.arena);
    free(embedder);
}

struct str embedder_model(const struct embedder *embedder)
{
    return embedder->endpoint.model;
}

static void finish(struct embedder_op *op, const struct err *err)
{
    timer_free(op->timer);
    op->done(op->ctx, err ? NULL : &op->embeddings, err);
    arena_free(&op->arena);
    buf_free(&op->attempt.reply);
    buf_free(&op->body);
    free(op);
}

static void finish_cancelled(struct embedder_op *op)
{
    static const struct err cancelled = { ERR_CANCELLED, .message = "embedding was cancelled" };

    finish(op, &cancelled);
}

static void retry_or_fail(struct embedder_op *op, bool worth_retrying, const struct err *err)
{
    if (!worth_retrying || op->retries == paces[op->pace].retries) {
        finish(op, err);
        return;
    }
    timer_start(op->timer, retry_wait_ms(op->retries++, &op->attempt.advice));
    buf_free(&op->attempt.reply);
    op->attempt = (struct attempt){ 0 };
}

static void fail_on_reply(struct embedder_op *op, const char *what)
{
    struct err err;

    err_set(&err, ERR_MODEL, "the embeddings server at %s sent %s",
            op->embedder->endpoint.shown_url, what);
    err_hint(&err, "Check that ASSAY_EMBEDDING_URL is the base URL of an OpenAI-compatible API, "
                   "and ASSAY_EMBEDDING_MODEL an embedding model that it serves.");
    finish(op, &err);
}

/* The status is 0 for an error in a reply that claimed success. */
static void conclude_rejection(struct embedder_op *op, int status)
{
    const struct attempt *attempt = &op->attempt;
    struct complaint complaint = complaint_read(&op->arena, status, buf_str(&attempt->reply));
    bool worth_retrying = retry_suits_response(status, complaint.cause, &attempt->advice);
    struct err err;

    /* llama.cpp's status when it was started without --embeddings. */
    if (status == 501)
        worth_retrying = false;
    if (complaint.cause == CAUSE_OUTPUT_LIMIT)
        complaint.cause = CAUSE_CONTEXT;
    failure_of_complaint(&op->embedder->endpoint, &complaint, status, attempt->advice.wait_ms,
                         &err);
    if (complaint.cause == CAUSE_OTHER)
        err_hint(&err, "Check that ASSAY_EMBEDDING_MODEL is an embedding model.");
    retry_or_fail(op, worth_retrying, &err);
}

static void conclude_reply(struct embedder_op *op)
{
    struct err err;
    const cJSON *reply = json_parse_bounded(&op->arena, buf_str(&op->attempt.reply), &err);

    if (json_get(reply, "error") && !json_get(reply, "data"))
        conclude_rejection(op, 0);
    else if (embedder_read_reply(&op->arena, reply, &op->embeddings, &err))
        finish(op, NULL);
    else
        fail_on_reply(op, err.message);
}

static void on_head(void *ctx, const struct net_head *head)
{
    struct attempt *attempt = &((struct embedder_op *)ctx)->attempt;

    attempt->status = net_head_status(head);
    attempt->advice = retry_read_advice(head);
}

static void on_body(void *ctx, struct str chunk)
{
    struct embedder_op *op = ctx;

    buf_add(&op->attempt.reply, chunk);
    if (op->attempt.reply.len > MAX_REPLY)
        net_cancel(op->transfer);
}

static void on_transfer_done(void *ctx, const struct net_error *error)
{
    struct embedder_op *op = ctx;
    const struct endpoint *endpoint = &op->embedder->endpoint;
    struct err err;

    op->transfer = NULL;
    if (op->cancelled) {
        finish_cancelled(op);
    } else if (op->attempt.reply.len > MAX_REPLY) {
        fail_on_reply(op, arena_printf(&op->arena, "more than %zu MiB", MAX_REPLY / MIB).ptr);
    } else if (error && error->fault == NET_OVERDUE) {
        err_set(&err, ERR_MODEL, "the embeddings server at %s did not answer within %g s",
                endpoint->shown_url, paces[op->pace].timeout_ms / 1000.0);
        err_hint(&err, "Try again, or use a faster server or a smaller model.");
        finish(op, &err);
    } else if (error) {
        failure_of_network(endpoint, error, &err);
        retry_or_fail(op, retry_suits_fault(error->fault), &err);
    } else if (op->attempt.status / 100 == 2) {
        conclude_reply(op);
    } else {
        conclude_rejection(op, op->attempt.status);
    }
}

static void send_request(struct embedder_op *op)
{
    static const struct net_handlers handlers = { on_head, on_body, on_transfer_done };
    const struct endpoint *endpoint = &op->embedder->endpoint;
    struct net_request request = endpoint_request(endpoint, buf_str(&op->body));

    request.stall_timeout_ms = request.total_timeout_ms = paces[op->pace].timeout_ms;
    op->transfer = net_start(op->embedder->net, &request, &handlers, op);
}

static void on_timer(void *ctx)
{
    struct embedder_op *op = ctx;

    if (op->cancelled)
        finish_cancelled(op);
    else
        send_request(op);
}

struct embedder_op *embedder_start(struct embedder *embedder, const struct str *texts, size_t count,
                                   enum embedder_pace pace, embedder_cb done, void *ctx)
{
    struct embedder_op *op = NEW(struct embedder_op);

    assert(count >= 1 && count <= EMBEDDER_MAX_TEXTS);
    *op =
        (struct embedder_op){ embedder, pace, .embeddings.count = count, .done = done, .ctx = ctx };
    op->timer = timer_new(embedder->loop, on_timer, op);
    buf_putc(&op->body, '{');
    json_put_str(&op->body, "model", embedder->endpoint.model);
    json_put_strs(&op->body, "input", texts, count);
    buf_putc(&op->body, '}');
    send_request(op);
    return op;
}

void embedder_cancel(struct embedder_op *op)
{
    op->cancelled = true;
    if (op->transfer)
        net_cancel(op->transfer);
    else
        timer_start(op->timer, 0);
}
