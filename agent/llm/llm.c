#include "agent/llm/llm.h"

#include "agent/llm/failure.h"
#include "agent/llm/protocol.h"
#include "agent/llm/reader.h"
#include "agent/llm/retry.h"
#include "agent/llm/systems.h"

/* After the last event, how long the response has to end, so that its connection is kept. */
#define LINGER_MS 250
#define MAX_PLAIN_BODY (64 * KIB)
/* For a request's tools, parameters and escapes, so that its buffer seldom has to grow. */
#define BODY_ALLOWANCE (8 * KIB)

struct llm {
    uv_loop_t *loop;
    struct net *net;
    struct endpoint endpoint;
    struct systems systems;
};

/* What is known of the response to one attempt. */
struct attempt {
    int status; /* 0 until the head arrives. */
    bool labelled_as_events;
    bool was_sent_whole;
    struct retry_advice advice;
    struct buf plain_body; /* The start of the body, until it turns out to hold events. */
};

struct llm_op {
    struct llm *llm;
    const struct llm_handlers *handlers;
    void *ctx;
    struct buf body;
    struct net_op *transfer; /* NULL between attempts. */
    struct timer *timer;     /* Ends the wait for a retry, or the lingering of a transfer. */
    unsigned retries;
    bool cancelled;
    struct attempt attempt;
    struct reader reader;
};

struct llm *llm_new(uv_loop_t *loop, const struct llm_settings *settings, struct err *err)
{
    struct llm *llm = NEW(struct llm);

    if (!endpoint_resolve(&llm->endpoint, settings, err)) {
        llm_close(llm);
        return NULL;
    }
    llm->loop = loop;
    llm->net = net_new(loop);
    return llm;
}

void llm_close(struct llm *llm)
{
    if (!llm)
        return;
    net_close(llm->net);
    systems_free(&llm->systems);
    arena_free(&llm->endpoint.arena);
    free(llm);
}

const char *llm_provider(const struct llm *llm)
{
    return llm->endpoint.protocol->provider;
}

const char *llm_model(const struct llm *llm)
{
    return llm->endpoint.model.len ? llm->endpoint.model.ptr : "default";
}

bool llm_has_key(const struct llm *llm)
{
    return llm->endpoint.secret_count > 0;
}

const char *llm_identity(const struct llm *llm)
{
    return llm->endpoint.identity;
}

struct llm_system *llm_share_system(struct llm *llm, struct str text)
{
    return systems_share(&llm->systems, text);
}

void llm_add_user(const struct llm *llm, struct buf *transcript, struct str text)
{
    llm->endpoint.protocol->add_user(transcript, protocol_not_blank(text));
}

void llm_add_assistant(const struct llm *llm, struct buf *transcript, struct str text)
{
    llm->endpoint.protocol->add_assistant(transcript, &llm->endpoint, protocol_not_blank(text));
}

void llm_add_results(const struct llm *llm, struct buf *transcript,
                     const struct llm_tool_result *results, size_t count)
{
    if (count)
        llm->endpoint.protocol->add_results(transcript, results, count);
}

/* Takes a reply or an error. The handler may close the llm. */
static void finish(struct llm_op *op, const struct llm_reply *reply, const struct err *err)
{
    static const struct err cancelled = { ERR_CANCELLED, .message = "the model was stopped" };

    timer_free(op->timer);
    if (op->cancelled)
        op->handlers->on_done(op->ctx, NULL, &cancelled);
    else
        op->handlers->on_done(op->ctx, reply, err);
    reader_free(&op->reader);
    buf_free(&op->attempt.plain_body);
    buf_free(&op->body);
    free(op);
}

static void retry_or_fail(struct llm_op *op, bool worth_retrying, const struct err *err)
{
    if (!worth_retrying || op->retries == RETRY_LIMIT) {
        finish(op, NULL, err);
        return;
    }
    timer_start(op->timer, retry_wait_ms(op->retries++, &op->attempt.advice));
    buf_free(&op->attempt.plain_body);
    op->attempt = (struct attempt){ 0 };
}

static bool accepted(const struct attempt *attempt)
{
    return attempt->status / 100 == 2;
}

static void on_head(void *ctx, const struct net_head *head)
{
    struct llm_op *op = ctx;
    struct attempt *attempt = &op->attempt;

    attempt->status = net_head_status(head);
    if (accepted(attempt))
        attempt->labelled_as_events =
            str_starts(net_head_get(head, "content-type"), STR("text/event-stream"));
    else
        attempt->advice = retry_read_advice(head);
    attempt->was_sent_whole = net_head_follows_body(head);
}

/* A label is no proof either way: servers send events as JSON, and JSON as events. */
static bool is_plain(const struct llm_op *op)
{
    struct str body = str_trim(buf_str(&op->attempt.plain_body));

    if (op->reader.event_count || !body.len)
        return false;
    return !op->attempt.labelled_as_events || body.ptr[0] == '{' || body.ptr[0] == '<';
}

static void on_body(void *ctx, struct str chunk)
{
    struct llm_op *op = ctx;
    struct buf *plain = &op->attempt.plain_body;
    const struct draft *draft = &op->reader.draft;

    if (draft->ended)
        return;
    if (accepted(&op->attempt))
        reader_feed(&op->reader, chunk);
    /* It will not be sent again, and is the largest thing that an open stream would hold. */
    if (draft_has_begun(draft) && op->attempt.was_sent_whole)
        buf_free(&op->body);
    if (!op->reader.event_count)
        buf_add(plain, str_slice(chunk, 0, MAX_PLAIN_BODY - plain->len));

    if (draft->fault || (plain->len == MAX_PLAIN_BODY && (!accepted(&op->attempt) || is_plain(op))))
        net_cancel(op->transfer);
    else if (draft->ended)
        timer_start(op->timer, LINGER_MS);
}

static void conclude_rejection(struct llm_op *op)
{
    const struct attempt *attempt = &op->attempt;
    struct arena arena = { 0 };
    struct complaint complaint =
        complaint_read(&arena, attempt->status, buf_str(&attempt->plain_body));
    struct err err;

    failure_of_complaint(&op->llm->endpoint, &complaint, attempt->status, attempt->advice.wait_ms,
                         &err);
    arena_free(&arena);
    retry_or_fail(op, retry_suits_response(attempt->status, complaint.cause, &attempt->advice),
                  &err);
}

/* A request whose reply may have begun is never sent again: output has been shown, or paid for. */
static void conclude_stream(struct llm_op *op, const struct net_error *error)
{
    const struct endpoint *endpoint = &op->llm->endpoint;
    struct draft *draft = &op->reader.draft;
    struct llm_reply reply;
    struct err err;
    bool timed_out = error && (error->fault == NET_STALLED || error->fault == NET_OVERDUE), ok;

    /* What was lost with the connection may have been an error. */
    if (error && !draft->ended)
        draft->complete = false;
    if (is_plain(op))
        ok = failure_of_plain_body(endpoint, buf_str(&op->attempt.plain_body), &err);
    else if (timed_out && !draft->ended)
        ok = failure_of_network(endpoint, error, &err);
    else
        ok = reader_finish(&op->reader, &reply, &err);
    if (ok) {
        finish(op, &reply, NULL);
    } else if (reader_was_turned_away(&op->reader)) {
        reader_restart(&op->reader);
        retry_or_fail(op, true, &err);
    } else {
        finish(op, NULL, &err);
    }
}

static void on_transfer_done(void *ctx, const struct net_error *error)
{
    struct llm_op *op = ctx;

    op->transfer = NULL;
    if (op->cancelled) {
        finish(op, NULL, NULL);
    } else if (accepted(&op->attempt)) {
        conclude_stream(op, error);
    } else if (op->attempt.status) {
        conclude_rejection(op);
    } else {
        struct err err;

        failure_of_network(&op->llm->endpoint, error, &err);
        retry_or_fail(op, retry_suits_fault(error->fault), &err);
    }
}

static void send_request(struct llm_op *op)
{
    static const struct net_handlers handlers = { on_head, on_body, on_transfer_done };
    const struct endpoint *endpoint = &op->llm->endpoint;
    struct net_request request = endpoint_request(endpoint, buf_str(&op->body));

    request.stall_timeout_ms = endpoint->stall_timeout_ms;
    request.total_timeout_ms = endpoint->total_timeout_ms;
    request.trickles = true;
    op->transfer = net_start(op->llm->net, &request, &handlers, op);
}

static void on_timer(void *ctx)
{
    struct llm_op *op = ctx;

    if (op->transfer)
        net_cancel(op->transfer);
    else if (op->cancelled)
        finish(op, NULL, NULL);
    else
        send_request(op);
}

static void write_body(struct buf *out, struct llm *llm, const struct llm_request *request)
{
    const struct endpoint *endpoint = &llm->endpoint;
    struct llm_system *system = llm_share_system(llm, request->system);

    buf_reserve(out, request->system.len + request->transcript.len + BODY_ALLOWANCE);
    buf_putc(out, '{');
    if (endpoint->model.len)
        json_put_str(out, "model", endpoint->model);
    json_put_bool(out, "stream", true);
    endpoint->protocol->write_request(out, endpoint, request, buf_str(&system->json));
    buf_putc(out, '}');
    llm_system_unref(system);
}

struct llm_op *llm_start(struct llm *llm, const struct llm_request *request,
                         const struct llm_handlers *handlers, void *ctx)
{
    struct llm_op *op = NEW(struct llm_op);

    op->llm = llm;
    op->handlers = handlers;
    op->ctx = ctx;
    op->timer = timer_new(llm->loop, on_timer, op);
    write_body(&op->body, llm, request);
    reader_init(&op->reader, &llm->endpoint, request, buf_str(&op->body), handlers, ctx);
    send_request(op);
    return op;
}

void llm_cancel(struct llm_op *op)
{
    op->cancelled = true;
    op->reader.draft.handlers = NULL;
    if (op->transfer)
        net_cancel(op->transfer);
    else
        timer_start(op->timer, 0);
}
