/* JSON-RPC: a message's requests, their cancellation, and the one reply to them all. */
#include <inttypes.h>

#include "agent/mcp/request.h"

#define MAX_BATCH 32
/* A greater id would come back changed, having passed through a double. */
#define MAX_EXACT_ID 0x1p53

struct mcp_exchange {
    struct mcp *mcp;
    struct mcp_request *requests;
    size_t count;
    size_t unfinished;
    bool is_batch;
    mcp_cb done;
    void *ctx;
    struct arena arena;
};

static void deliver_batch(struct mcp_exchange *exchange)
{
    struct buf replies = { 0 };

    for (size_t i = 0; i < exchange->count; i++) {
        if (exchange->requests[i].verdict != MCP_SILENT) {
            buf_putc(&replies, replies.len ? ',' : '[');
            buf_add(&replies, buf_str(&exchange->requests[i].out));
        }
        buf_free(&exchange->requests[i].out);
    }
    if (replies.len)
        buf_putc(&replies, ']');
    exchange->done(exchange->ctx, replies.len ? MCP_ANSWERED : MCP_SILENT, buf_str(&replies));
    buf_free(&replies);
}

static void count_down(void *ctx)
{
    struct mcp_exchange *exchange = ctx;
    struct mcp_request *first = exchange->requests;

    if (--exchange->unfinished)
        return;
    if (exchange->is_batch)
        deliver_batch(exchange);
    else
        exchange->done(exchange->ctx, first->verdict, buf_str(&first->out));
    for (size_t i = 0; i < exchange->count; i++)
        buf_free(&exchange->requests[i].out);
    arena_free(&exchange->arena);
    free(exchange);
}

static void finish(struct mcp_request *request)
{
    /* The protocol wants no reply to a withdrawn request, but an HTTP request needs one. */
    if (request->withdrawn && !request->caller->headers)
        request->verdict = MCP_SILENT;
    if (request->verdict == MCP_SILENT)
        request->out.len = 0;
    request->op = NULL;
    LIST_REMOVE(request, link);
    count_down(request->exchange);
}

static void begin_reply(struct buf *out, struct str id, const char *member)
{
    buf_puts(out, "{\"jsonrpc\":\"2.0\"");
    json_put_raw(out, "id", id.len ? id : STR("null"));
    json_put_raw(out, member, STR("{"));
}

static void write_error(struct buf *out, struct str id, enum rpc_code code, const struct err *err,
                        struct str data)
{
    struct buf text = { 0 };

    err_write_text(&text, err);
    begin_reply(out, id, "error");
    json_put_int(out, "code", code);
    json_put_str(out, "message", buf_str(&text));
    if (data.len)
        json_put_raw(out, "data", data);
    buf_puts(out, "}}");
    buf_free(&text);
}

void mcp_write_refusal(struct buf *out, const struct err *err)
{
    write_error(out, STR(""), RPC_INVALID_REQUEST, err, STR(""));
}

void mcp_succeed(struct mcp_request *request)
{
    mcp_put_generation(request);
    buf_puts(&request->out, "}}");
    finish(request);
}

void mcp_fail(struct mcp_request *request, enum rpc_code code, const struct err *err,
              struct str data)
{
    request->out.len = 0;
    write_error(&request->out, request->id, code, err, data);
    finish(request);
}

void mcp_await(struct mcp_request *request, loop_cb cancel, void *op)
{
    request->cancel = cancel;
    request->op = op;
    if (request->cancelled)
        cancel(op);
}

static void cancel_request(struct mcp_request *request)
{
    if (!request->cancelled && request->op)
        request->cancel(request->op);
    request->cancelled = true;
}

/* Empty unless the node is a string or a whole number. */
static struct str id_as_json(struct arena *arena, const cJSON *node)
{
    double number = cJSON_GetNumberValue(node);
    struct buf text = { 0 };

    if (number > -MAX_EXACT_ID && number < MAX_EXACT_ID && number == (double)(int64_t)number)
        return arena_printf(arena, "%" PRId64, (int64_t)number);
    if (cJSON_IsString(node))
        json_write_str(&text, json_str(node));
    struct str id = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    return id;
}

/* With no session, only the account tells whose request is meant. Where two of its clients have
 * one id in flight, both go on. */
static void withdraw(const struct mcp_request *notification)
{
    struct str id = id_as_json(notification->arena, json_get(notification->params, "requestId"));
    struct mcp_request *request, *meant = NULL;

    LIST_FOREACH(request, &notification->exchange->mcp->requests, link) {
        if (!id.len || !str_eq(request->id, id) ||
            !str_eq(request->caller->account->id, notification->caller->account->id))
            continue;
        if (meant)
            return;
        meant = request;
    }
    if (meant) {
        meant->withdrawn = true;
        cancel_request(meant);
    }
}

static void reject(struct mcp_request *request, enum rpc_code code, const struct err *err)
{
    request->verdict = MCP_MALFORMED;
    mcp_fail(request, code, err, STR(""));
}

static bool check_form(const struct mcp_request *request, const cJSON *message, struct err *err)
{
    if (!str_is(json_get_str(message, "jsonrpc"), "2.0"))
        return err_set(err, ERR_INVALID, "a message is an object with \"jsonrpc\": \"2.0\"");
    if (json_get(message, "id") && !request->id.len)
        return err_set(err, ERR_INVALID, "an id is a string, or a whole number below 2^53");
    if (!request->method.len && !json_get(message, "result") && !json_get(message, "error"))
        return err_set(err, ERR_INVALID, "a request needs \"method\", as a string");
    return !request->params || cJSON_IsObject(request->params) ||
           err_set(err, ERR_INVALID, "\"params\" must be an object");
}

static void answer(struct mcp_request *request, const cJSON *message)
{
    struct err err;

    request->id = id_as_json(request->arena, json_get(message, "id"));
    request->method = json_get_str(message, "method");
    request->params = mcp_optional(message, "params");
    if (!check_form(request, message, &err)) {
        reject(request, RPC_INVALID_REQUEST, &err);
    } else if (request->id.len && request->method.len) {
        begin_reply(&request->out, request->id, "result");
        mcp_dispatch(request);
    } else {
        if (str_is(request->method, "notifications/cancelled"))
            withdraw(request);
        request->verdict = MCP_SILENT;
        finish(request);
    }
}

static void add_requests(struct mcp_exchange *exchange, const struct mcp_caller *caller,
                         size_t count)
{
    exchange->requests = ARENA_NEW(&exchange->arena, struct mcp_request, count);
    exchange->count = count;
    /* The extra one holds the callback back until mcp_start has returned. */
    exchange->unfinished = count + 1;
    for (size_t i = 0; i < count; i++) {
        exchange->requests[i] = (struct mcp_request){ exchange, caller, &exchange->arena };
        LIST_INSERT_HEAD(&exchange->mcp->requests, &exchange->requests[i], link);
    }
}

struct mcp_exchange *mcp_start(struct mcp *mcp, const struct mcp_caller *caller, struct str message,
                               mcp_cb done, void *ctx)
{
    struct mcp_exchange *exchange = NEW(struct mcp_exchange);
    struct err err;

    *exchange = (struct mcp_exchange){ mcp, .done = done, .ctx = ctx };
    const cJSON *root = json_parse(&exchange->arena, message, &err);
    size_t batched = cJSON_IsArray(root) ? (size_t)cJSON_GetArraySize(root) : 0;
    exchange->is_batch = batched > 0 && batched <= MAX_BATCH;
    add_requests(exchange, caller, exchange->is_batch ? batched : 1);

    struct mcp_request *request = exchange->requests;
    if (!root) {
        reject(request, RPC_PARSE_ERROR, &err);
    } else if (exchange->is_batch) {
        JSON_EACH(item, root)
            answer(request++, item);
    } else if (cJSON_IsArray(root)) {
        err_set(&err, ERR_INVALID, "a batch holds 1 to %d messages", MAX_BATCH);
        reject(request, RPC_INVALID_REQUEST, &err);
    } else {
        answer(request, root);
    }
    loop_defer(caller->agent->loop, count_down, exchange);
    return exchange;
}

void mcp_cancel(struct mcp_exchange *exchange)
{
    for (size_t i = 0; i < exchange->count; i++)
        cancel_request(&exchange->requests[i]);
}

void mcp_cancel_all(struct mcp *mcp)
{
    struct mcp_request *request;

    LIST_FOREACH(request, &mcp->requests, link)
        cancel_request(request);
}
