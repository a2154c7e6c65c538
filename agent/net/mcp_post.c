#include "agent/net/mcp_post.h"

#include "agent/net/sse.h"
#include "base/utf8.h"

/* A stream that ends by itself leaves its connection fit for the next request. */
#define LINGER_MS 50
/* A longer message is parsed off the loop. */
#define MAX_LEN_ON_LOOP (128 * KIB)

/* One message. Those before the response are dropped, so that their memory does not add up. */
struct parsing {
    struct arena arena;
    struct str text;
    const cJSON *message;
    const void *result;
    struct err err;
    uv_work_t work;
};

struct mcp_post {
    uv_loop_t *loop;
    struct mcp_post_options options;
    const struct mcp_post_handlers *handlers;
    void *ctx;
    struct net_op *transfer; /* NULL once it has ended. */
    struct err transfer_err;
    struct timer *linger;
    struct sse events;
    struct buf body; /* Of a stream, what came while a message was off the loop. */
    size_t received;
    struct parsing parsing;
    bool is_off_loop;
    struct mcp_post_reply reply;
    struct arena arena;
    struct err err;
};

static void on_head(void *ctx, const struct net_head *head)
{
    struct mcp_post *post = ctx;
    struct str type, parameters;

    str_cut(net_head_get(head, "Content-Type"), ';', &type, &parameters);
    post->reply.is_stream = str_is_nocase(str_trim(type), "text/event-stream");
    post->reply.status = net_head_status(head);
    post->reply.session = arena_copy(&post->arena, net_head_get(head, "Mcp-Session-Id"));
}

static void refuse_size(struct mcp_post *post)
{
    err_set(&post->err, ERR_TOO_LARGE, "the reply of %s is too large", post->options.server);
    err_hint(&post->err,
             "Assay reads up to %zu bytes and %d values. Ask for fewer rows or shorter values.",
             post->options.max_bytes, JSON_MAX_VALUES);
}

/* An error in reading the request comes with no id. */
static bool is_response(const struct mcp_post *post, const cJSON *message)
{
    struct str id = exact_json_text(json_get(message, "id"));
    uint64_t number;

    if (json_get(message, "error") && (!id.ptr || post->reply.status >= 400))
        return true;
    return str_to_u64(id, &number) && number == post->options.id;
}

static void parse(uv_work_t *work)
{
    struct mcp_post *post = CONTAINER_OF(work, struct mcp_post, parsing.work);
    struct parsing *parsing = &post->parsing;

    parsing->message =
        exact_json_parse(&parsing->arena, utf8_skip_bom(parsing->text), &parsing->err);
    parsing->result = json_get(parsing->message, "result");
    if (parsing->result && post->options.study)
        parsing->result = post->options.study(&parsing->arena, parsing->result);
}

static void take_message(struct mcp_post *post)
{
    const cJSON *message = post->parsing.message;

    if (!message && post->parsing.err.code == ERR_TOO_LARGE) {
        refuse_size(post);
    } else if (!json_get(message, "method") && is_response(post, message)) {
        post->reply.message = message;
        post->reply.result = post->parsing.result;
        timer_start(post->linger, LINGER_MS);
    } else if (json_get(message, "method") && json_get(message, "id")) {
        post->handlers->on_request(post->ctx, message, post->reply.session);
    }
}

static void on_parsed(uv_work_t *work, int status);

static void read_message(struct mcp_post *post, struct str text)
{
    arena_free(&post->parsing.arena);
    post->is_off_loop = text.len > MAX_LEN_ON_LOOP;
    /* An event may lie in the chunk that brought it. */
    post->parsing.text =
        post->is_off_loop && post->reply.is_stream ? arena_copy(&post->parsing.arena, text) : text;
    if (post->is_off_loop) {
        uv_queue_work(post->loop, &post->parsing.work, parse, on_parsed);
        return;
    }
    parse(&post->parsing.work);
    take_message(post);
}

static void read_events(struct mcp_post *post, struct str chunk)
{
    struct sse_event event;
    enum sse_result result;

    while (!post->is_off_loop && !post->reply.message && post->err.code == ERR_NONE &&
           (result = sse_next(&post->events, &chunk, &event)) != SSE_NEEDS_MORE) {
        if (result == SSE_TOO_LARGE)
            refuse_size(post);
        else if (event.data.len)
            read_message(post, event.data);
    }
    if (post->is_off_loop)
        buf_add(&post->body, chunk);
}

static void on_body(void *ctx, struct str chunk)
{
    struct mcp_post *post = ctx;

    post->received += chunk.len;
    if (post->received > post->options.max_bytes)
        refuse_size(post);
    else if (post->reply.is_stream)
        read_events(post, chunk);
    else
        buf_add(&post->body, chunk);
    if (post->err.code != ERR_NONE)
        mcp_post_cancel(post);
}

static bool explain(const char *server, const struct net_error *error, struct err *err)
{
    switch (error->fault) {
    case NET_FORBIDDEN:
        return err_set(err, ERR_FORBIDDEN, "%s", error->detail);
    case NET_STALLED:
    case NET_OVERDUE:
        return err_set(err, ERR_TIMEOUT, "%s did not answer in time", server);
    case NET_CERTIFICATE:
        err_set(err, ERR_UNAVAILABLE, "cannot trust the TLS certificate of %s: %s", server,
                error->detail);
        return err_hint(err, "Check the host in the URL. For a private authority, set "
                             "SSL_CERT_FILE to its certificate.");
    case NET_BROKEN:
        err_set(err, ERR_UNAVAILABLE, "the connection to %s was lost: %s", server, error->detail);
        return err_hint(err, "Try again; if it keeps happening, look at the server's log.");
    default:
        err_set(err, ERR_UNAVAILABLE, "cannot connect to %s: %s", server, error->detail);
        return err_hint(err,
                        "Check the URL's scheme, host and port, and that the server is running.");
    }
}

static void finish_if_over(struct mcp_post *post)
{
    if (post->transfer || post->is_off_loop)
        return;
    if (!post->reply.message && post->err.code == ERR_NONE)
        post->err = post->transfer_err;
    timer_free(post->linger);
    post->handlers->on_done(post->ctx, &post->reply,
                            post->err.code == ERR_NONE ? NULL : &post->err);
    sse_free(&post->events);
    buf_free(&post->body);
    arena_free(&post->parsing.arena);
    arena_free(&post->arena);
    free(post);
}

static void on_parsed(uv_work_t *work, int status)
{
    struct mcp_post *post = CONTAINER_OF(work, struct mcp_post, parsing.work);
    struct buf arrived = post->body;

    (void)status;
    post->is_off_loop = false;
    post->body = (struct buf){ 0 };
    take_message(post);
    if (post->reply.is_stream)
        read_events(post, buf_str(&arrived));
    buf_free(&arrived);
    if (post->err.code != ERR_NONE)
        mcp_post_cancel(post);
    finish_if_over(post);
}

static void on_done(void *ctx, const struct net_error *error)
{
    struct mcp_post *post = ctx;

    post->transfer = NULL;
    if (error)
        explain(post->options.server, error, &post->transfer_err);
    else if (!post->reply.is_stream)
        read_message(post, buf_str(&post->body));
    finish_if_over(post);
}

static void stop_lingering(void *ctx)
{
    mcp_post_cancel(ctx);
}

struct mcp_post *mcp_post_start(uv_loop_t *loop, struct net *net,
                                const struct mcp_post_options *options,
                                const struct mcp_post_handlers *handlers, void *ctx)
{
    static const struct net_handlers own = { on_head, on_body, on_done };
    struct mcp_post *post = NEW(struct mcp_post);
    struct net_request request = options->request;

    post->loop = loop;
    post->options = *options;
    post->options.max_bytes = min_size(options->max_bytes, SSE_MAX_EVENT);
    post->handlers = handlers;
    post->ctx = ctx;
    post->linger = timer_new(loop, stop_lingering, post);
    if (request.body.ptr)
        request.body = arena_copy(&post->arena, request.body);
    post->transfer = net_start(net, &request, &own, post);
    return post;
}

void mcp_post_cancel(struct mcp_post *post)
{
    if (post->transfer)
        net_cancel(post->transfer);
}
