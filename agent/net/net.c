#include "agent/net/net.h"

#include <assert.h>

#include "agent/net/address_policy.h"
#include "agent/net/multi.h"
#include "agent/net/url.h"
#include "base/mem.h"

#define SPARE_HANDLES 16
#define TRICKLE_BUFFER (4 * KIB)
#define TRICKLE_PATIENCE_MS 25
#define TRICKLE_AGE_PER_PATIENCE 4
#define POLICY_TIMEOUT_MS (10 * 60 * 1000)
#define THIS_MACHINE "localhost,127.0.0.0/8,0.0.0.0,::1"

struct net {
    uv_loop_t *loop;
    struct address_policy *policy;
    struct multi *multi; /* Made at the first request. */
    CURL *spare[SPARE_HANDLES];
    size_t spare_count;
};

struct net_head {
    CURL *easy;
    size_t request_size;
    int status; /* 0 until the head has been reported. */
};

struct net_op {
    struct net *net;
    const struct net_handlers *handlers;
    void *ctx;
    CURL *easy;
    struct curl_slist *headers;
    struct net_head head;
    /* Starts, cancels and times out the transfer, always outside libcurl's callbacks. */
    struct timer *timer;
    unsigned stall_timeout_ms;
    uint64_t deadline;
    uint64_t heard_at;
    uint64_t body_began_at; /* 0 until it has. */
    char *url;              /* Kept under a policy alone. */
    struct buf refusal;     /* Why the policy turned the URL, or one of its addresses, away. */
    bool trickles;
    bool added;
    bool cancelled;
    char curl_error[CURL_ERROR_SIZE];
};

struct net *net_new_with_policy(uv_loop_t *loop, const struct address_policy *policy)
{
    struct net *net = NEW(struct net);

    net->loop = loop;
    net->policy = address_policy_share(policy);
    return net;
}

struct net *net_new(uv_loop_t *loop)
{
    return net_new_with_policy(loop, NULL);
}

static void release(void *ctx)
{
    struct net *net = ctx;

    while (net->spare_count)
        curl_easy_cleanup(net->spare[--net->spare_count]);
    multi_free(net->multi);
    address_policy_free(net->policy);
    free(net);
}

void net_close(struct net *net)
{
    if (net)
        loop_defer(net->loop, release, net);
}

int net_head_status(const struct net_head *head)
{
    return head->status;
}

bool net_head_follows_body(const struct net_head *head)
{
    curl_off_t sent = 0;

    curl_easy_getinfo(head->easy, CURLINFO_SIZE_UPLOAD_T, &sent);
    return (size_t)sent == head->request_size;
}

struct str net_head_get(const struct net_head *head, const char *name)
{
    struct curl_header *header;

    if (curl_easy_header(head->easy, name, 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
        return (struct str){ 0 };
    return str_of(header->value);
}

static long info_number(CURL *easy, CURLINFO info)
{
    long value = 0;

    curl_easy_getinfo(easy, info, &value);
    return value;
}

static const struct net_error overdue = { NET_OVERDUE, "the server took too long" };

static bool is_overdue(const struct net_op *op)
{
    return uv_now(op->net->loop) >= op->deadline;
}

/* The timer is not moved at every chunk: it runs out, and is then set for the time that is left. */
static void note_heard(struct net_op *op)
{
    op->heard_at = uv_now(op->net->loop);
}

/* False if no time is left. */
static bool await_server(struct net_op *op)
{
    uint64_t now = uv_now(op->net->loop);
    uint64_t due = min_size(op->deadline, op->heard_at + op->stall_timeout_ms);

    timer_start(op->timer, due > now ? due - now : 0);
    return due > now;
}

static void note_refusal(struct net_op *op, const struct err *err)
{
    op->refusal.len = 0;
    err_write_text(&op->refusal, err);
}

/* libcurl connects the socket to this very address, so no second look-up can change it. */
static curl_socket_t open_allowed_socket(void *ctx, curlsocktype purpose, struct curl_sockaddr *to)
{
    struct net_op *op = ctx;
    struct arena arena = { 0 };
    struct url url;
    struct err err;
    bool allowed = url_parse(&arena, op->url, &url);

    (void)purpose;
    if (allowed &&
        !(allowed = address_policy_check(op->net->policy, url.host.ptr, &to->addr, &err)))
        note_refusal(op, &err);
    arena_free(&arena);
    return allowed ? socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol)
                   : CURL_SOCKET_BAD;
}

static size_t on_header_line(char *bytes, size_t size, size_t count, void *ctx)
{
    struct net_op *op = ctx;
    struct str line = { bytes, size * count };

    if (op->cancelled || op->head.status || str_trim(line).len)
        return line.len;
    int status = (int)info_number(op->easy, CURLINFO_RESPONSE_CODE);
    if (status >= 200) {
        op->head.status = status;
        note_heard(op);
        op->handlers->on_head(op->ctx, &op->head);
    }
    return line.len;
}

/* Short beside the body's age, so that neither its start nor the end of a brief one is held back.
 */
static uint64_t patience_ms(const struct net_op *op)
{
    uint64_t age = uv_now(op->net->loop) - op->body_began_at;

    return op->trickles ? min_size(age / TRICKLE_AGE_PER_PATIENCE, TRICKLE_PATIENCE_MS) : 0;
}

static size_t on_body_chunk(char *bytes, size_t size, size_t count, void *ctx)
{
    struct net_op *op = ctx;
    struct str chunk = { bytes, size * count };

    /* libcurl reads on for as long as bytes keep coming, so the timer alone might never fire. */
    uv_update_time(op->net->loop);
    if (is_overdue(op))
        return CURL_WRITEFUNC_ERROR;
    if (!op->body_began_at)
        op->body_began_at = uv_now(op->net->loop);
    multi_note_body(op->net->multi, patience_ms(op));
    if (!op->cancelled && op->head.status) {
        note_heard(op);
        op->handlers->on_body(op->ctx, chunk);
    }
    return op->cancelled ? CURL_WRITEFUNC_ERROR : chunk.len;
}

static CURL *take_handle(struct net *net)
{
    if (net->spare_count)
        return net->spare[--net->spare_count];

    CURL *easy = curl_easy_init();
    if (!easy)
        abort();
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* Removing a transfer would otherwise wait for its name lookup. The lookup's thread is
     * detached instead, and cleans up after itself. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "assay/" ASSAY_VERSION);
    /* Without a bundle, only the certificate that is needed is read from the system's folder.
     * Parsing the whole bundle would hold the loop at every new connection. */
    const char *bundle = getenv("SSL_CERT_FILE");
    curl_easy_setopt(easy, CURLOPT_CAINFO, bundle && bundle[0] ? bundle : NULL);
    if (net->policy) {
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
        curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_allowed_socket);
    }
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header_line);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body_chunk);
    return easy;
}

static void return_handle(struct net *net, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, NULL);
    if (net->spare_count < SPARE_HANDLES)
        net->spare[net->spare_count++] = easy;
    else
        curl_easy_cleanup(easy);
}

static void finish(struct net_op *op, const struct net_error *error)
{
    static const struct net_error cancelled = { NET_CANCELLED, "cancelled" };

    if (op->added)
        multi_remove(op->net->multi, op->easy);
    return_handle(op->net, op->easy);
    curl_slist_free_all(op->headers);
    timer_free(op->timer);
    op->handlers->on_done(op->ctx, op->cancelled ? &cancelled : error);
    buf_free(&op->refusal);
    free(op->url);
    free(op);
}

/* libcurl's own detail can quote a proxy's URL, so it is used for TLS faults alone. */
static struct net_error describe(struct net_op *op, CURLcode result)
{
    const char *general = curl_easy_strerror(result);
    const char *exact = op->curl_error[0] ? op->curl_error : general;
    int os_error = (int)info_number(op->easy, CURLINFO_OS_ERRNO);

    if (info_number(op->easy, CURLINFO_HTTP_CONNECTCODE) >= 300)
        return (struct net_error){ NET_PROXY, "it refused to open a tunnel" };
    if (is_overdue(op))
        return overdue;
    if (result == CURLE_COULDNT_CONNECT && op->refusal.len)
        return (struct net_error){ NET_FORBIDDEN, buf_cstr(&op->refusal) };
    switch (result) {
    case CURLE_COULDNT_RESOLVE_HOST:
        return (struct net_error){ NET_NO_HOST, general };
    case CURLE_COULDNT_CONNECT:
        return (struct net_error){ NET_UNREACHABLE, os_error ? strerror(os_error) : general };
    case CURLE_OPERATION_TIMEDOUT:
        return (struct net_error){ NET_UNREACHABLE, "Connection timed out" };
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_PROXY:
        return (struct net_error){ NET_PROXY, general };
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return (struct net_error){ NET_CERTIFICATE, exact };
    case CURLE_SSL_CONNECT_ERROR:
        return (struct net_error){ NET_TLS, exact };
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_WEIRD_SERVER_REPLY:
        return (struct net_error){ NET_NOT_HTTP, general };
    default:
        return (struct net_error){ NET_BROKEN, general };
    }
}

static void on_transfer_done(CURL *easy, CURLcode result)
{
    char *owner;

    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &owner);
    struct net_op *op = (struct net_op *)owner;
    /* libcurl takes a connection that closes inside the head for a success. */
    if (result == CURLE_OK && !op->head.status)
        result = CURLE_GOT_NOTHING;
    if (result == CURLE_OK) {
        finish(op, NULL);
        return;
    }
    struct net_error error = describe(op, result);
    finish(op, &error);
}

static void on_timer(void *ctx)
{
    struct net_op *op = ctx;
    struct err err;

    if (op->added && !op->cancelled && await_server(op))
        return;
    if (op->added || op->cancelled) {
        finish(op, is_overdue(op) ? &overdue
                                  : &(struct net_error){ NET_STALLED, "the server went silent" });
        return;
    }
    if (op->net->policy && !address_policy_check_url(op->net->policy, op->url, &err)) {
        note_refusal(op, &err);
        finish(op, &(struct net_error){ NET_FORBIDDEN, buf_cstr(&op->refusal) });
        return;
    }
    op->added = true;
    note_heard(op);
    await_server(op);
    multi_add(op->net->multi, op->easy);
}

static void add_header(struct net_op *op, const char *line)
{
    assert(!strpbrk(line, "\r\n"));
    if (!(op->headers = curl_slist_append(op->headers, line)))
        abort();
}

/* A proxy would be shown what is meant for a local server, and then look for it on its own host. */
static void exempt_this_machine(CURL *easy)
{
    struct str exempt = str_of(getenv("no_proxy"));
    struct buf list = { 0 };

    if (!exempt.len)
        exempt = str_of(getenv("NO_PROXY"));
    /* A star counts only by itself. */
    if (!str_is(exempt, "*"))
        buf_puts(&list, THIS_MACHINE ",");
    buf_add(&list, exempt);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, buf_cstr(&list));
    buf_free(&list);
}

struct net_op *net_start(struct net *net, const struct net_request *request,
                         const struct net_handlers *handlers, void *ctx)
{
    struct net_op *op = NEW(struct net_op);
    unsigned total_ms = request->total_timeout_ms;

    if (!net->multi)
        net->multi = multi_new(net->loop, on_transfer_done);
    op->net = net;
    op->handlers = handlers;
    op->ctx = ctx;
    op->trickles = request->trickles;
    op->stall_timeout_ms = request->stall_timeout_ms;
    if (net->policy) {
        op->url = mem_strdup(request->url);
        total_ms = total_ms ? total_ms : POLICY_TIMEOUT_MS;
    }
    op->deadline = total_ms ? uv_now(net->loop) + total_ms : UINT64_MAX;
    /* Spares a large body the round trip of "100 Continue". */
    add_header(op, "Expect:");
    for (size_t i = 0; i < request->header_count; i++)
        add_header(op, request->headers[i]);

    /* A spare handle remembers its last request, so each of these is always set. */
    CURL *easy = op->easy = take_handle(net);
    op->head = (struct net_head){ easy, request->body.len };
    exempt_this_machine(easy);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE,
                     request->trickles ? (long)TRICKLE_BUFFER : CURL_MAX_WRITE_SIZE);
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, op->headers);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.ptr);
    if (!request->body.ptr)
        curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)request->connect_timeout_ms);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, op->curl_error);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, op);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, op);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, op);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, op);

    op->timer = timer_new(net->loop, on_timer, op);
    timer_start(op->timer, 0);
    return op;
}

void net_cancel(struct net_op *op)
{
    op->cancelled = true;
    timer_start(op->timer, 0);
}
