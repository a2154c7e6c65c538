#include "agent/net/mcp_client.h"

#include <inttypes.h>
#include <sodium.h>

#include "agent/net/mcp_post.h"
#include "base/json_write.h"

#define STATELESS_VERSION "2026-07-28"
#define NEWEST_HANDSHAKE "2025-11-25"
#define HANDSHAKE_VERSIONS " " NEWEST_HANDSHAKE " 2025-06-18 2025-03-26 2024-11-05 "
#define IDENTITY "{\"name\":\"assay\",\"version\":\"" ASSAY_VERSION "\"}"
#define META "io.modelcontextprotocol/"
#define MAX_SMALL_REPLY MIB
#define MAX_ASIDES 8
#define ASIDE_TIMEOUT_MS 1000

/* What is to be sent next. */
enum phase {
    PHASE_DISCOVER,
    PHASE_INITIALIZE,
    PHASE_NOTIFY,
    PHASE_READY,
};

struct mcp_client {
    uv_loop_t *loop;
    struct net *net;
    char *url, *token, *server;
    enum phase phase;
    bool is_stateless;
    char *version, *session; /* NULL until they are agreed on. */
    uint64_t last_id;
    bool unanswered; /* The server may still be at work on the request with that id. */
    bool renewed;    /* The current request has had a new session already. */
    struct mcp_client_request request;
    mcp_client_cb done;
    void *ctx;
    struct mcp_post *post;
    unsigned asides; /* Messages on their way whose replies do not matter. */
    bool closed;
};

struct headers {
    struct arena arena;
    const char **lines;
    size_t count;
};

static void send_next(struct mcp_client *client);

static bool is_plain(struct str value)
{
    for (size_t i = 0; i < value.len; i++) {
        if (value.ptr[i] < ' ' || value.ptr[i] > '~')
            return false;
    }
    return value.len && str_trim(value).len == value.len && !str_starts(value, STR("=?base64?"));
}

static void add_header(struct headers *headers, const char *name, struct str value)
{
    struct arena *arena = &headers->arena;

    if (!is_plain(value)) {
        size_t size = sodium_base64_encoded_len(value.len, sodium_base64_VARIANT_ORIGINAL);

        value = arena_printf(arena, "=?base64?%s?=",
                             sodium_bin2base64(arena_alloc(arena, size), size,
                                               (const unsigned char *)value.ptr, value.len,
                                               sodium_base64_VARIANT_ORIGINAL));
    }
    *ARENA_PUSH(arena, headers->lines, headers->count) =
        arena_printf(arena, "%s: %.*s", name, STR_ARG(value)).ptr;
}

/* Adds the headers that every message has, and frees them all. */
static struct mcp_post *post(struct mcp_client *client, struct mcp_post_options options,
                             struct headers *headers, const struct mcp_post_handlers *handlers)
{
    add_header(headers, "Content-Type", STR("application/json"));
    add_header(headers, "Accept", STR("application/json, text/event-stream"));
    if (client->token)
        add_header(headers, "Authorization",
                   arena_printf(&headers->arena, "Bearer %s", client->token));
    if (client->version)
        add_header(headers, "MCP-Protocol-Version", str_of(client->version));
    if (client->session)
        add_header(headers, "Mcp-Session-Id", str_of(client->session));
    options.server = client->server;
    options.request.method = options.request.body.ptr ? "POST" : "DELETE";
    options.request.url = client->url;
    options.request.headers = headers->lines;
    options.request.header_count = headers->count;
    options.request.stall_timeout_ms = options.request.total_timeout_ms;

    struct mcp_post *started =
        mcp_post_start(client->loop, client->net, &options, handlers, client);
    arena_free(&headers->arena);
    return started;
}

static void replace(char **field, struct str text)
{
    free(*field);
    *field = text.len ? str_dup(text) : NULL;
}

static void wind_down(struct mcp_client *client);

static void ignore_request(void *ctx, const cJSON *message, struct str session)
{
    (void)ctx, (void)message, (void)session;
}

static void on_aside_sent(void *ctx, const struct mcp_post_reply *reply, const struct err *err)
{
    struct mcp_client *client = ctx;

    (void)reply, (void)err;
    client->asides--;
    wind_down(client);
}

/* With no body, it ends the session. */
static void send_aside(struct mcp_client *client, struct str body)
{
    static const struct mcp_post_handlers handlers = { ignore_request, on_aside_sent };
    struct mcp_post_options options = {
        .request = { .body = body, .total_timeout_ms = ASIDE_TIMEOUT_MS },
        .max_bytes = MAX_SMALL_REPLY,
    };

    client->asides++;
    post(client, options, &(struct headers){ 0 }, &handlers);
}

/* One step at a time, so that the cancellation arrives while the session still exists. */
static void wind_down(struct mcp_client *client)
{
    if (!client->closed || client->post || client->asides)
        return;
    if (client->unanswered && !client->is_stateless) {
        struct buf body = { 0 };

        buf_printf(&body,
                   "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\","
                   "\"params\":{\"requestId\":%" PRIu64 "}}",
                   client->last_id);
        client->unanswered = false;
        send_aside(client, buf_str(&body));
        buf_free(&body);
    } else if (client->session) {
        send_aside(client, (struct str){ 0 });
        replace(&client->session, STR(""));
    } else {
        net_close(client->net);
        free(client->url);
        free(client->token);
        free(client->server);
        free(client->version);
        free(client);
    }
}

static void on_server_request(void *ctx, const cJSON *message, struct str session)
{
    struct mcp_client *client = ctx;
    struct buf body = { 0 };

    if (client->closed || client->asides >= MAX_ASIDES)
        return;
    if (client->phase == PHASE_INITIALIZE)
        replace(&client->session, session);
    buf_puts(&body, "{\"jsonrpc\":\"2.0\",\"id\":");
    json_write_node(&body, json_get(message, "id"));
    buf_puts(&body, str_is(json_get_str(message, "method"), "ping")
                        ? ",\"result\":{}}"
                        : ",\"error\":{\"code\":-32601,\"message\":\"Method not found\"}}");
    send_aside(client, buf_str(&body));
    buf_free(&body);
}

static bool check_admitted(const struct mcp_client *client, int status, struct err *err)
{
    if (status == 401 || status == 403) {
        err_set(err, ERR_UNAVAILABLE, "%s %s (HTTP %d)", client->server,
                client->token ? "did not accept the token" : "will not let Assay in", status);
        return err_hint(err, "Set ASSAY_MCP_TOKEN to a bearer token that it accepts.");
    }
    if (status >= 300 && status < 400) {
        err_set(err, ERR_UNAVAILABLE, "%s answered with a redirect, which Assay does not follow",
                client->server);
        return err_hint(err, "Use the URL that it redirects to, and mind any final slash.");
    }
    return true;
}

static bool check_result(const struct mcp_client *client, const struct mcp_post_reply *reply,
                         struct err *err)
{
    const cJSON *result = json_get(reply->message, "result");
    struct str complaint = json_get_str(json_get(reply->message, "error"), "message");
    struct str type = json_get_str(result, "resultType");

    if (complaint.ptr)
        return err_set(err,
                       client->phase == PHASE_READY && reply->status < 404 ? ERR_INVALID
                                                                           : ERR_UNAVAILABLE,
                       "%s answered: %s", client->server, complaint.ptr);
    /* In revision 2025-11-25 a server may, and expects to be polled for the rest. */
    if (!reply->message && reply->is_stream) {
        err_set(err, ERR_UNAVAILABLE, "%s ended its stream before it answered", client->server);
        return err_hint(err, "Try again. Assay does not resume a stream, so the server must keep "
                             "each one open until it has answered.");
    }
    if (!cJSON_IsObject(result)) {
        err_set(err, ERR_UNAVAILABLE, "%s sent something other than an MCP reply (HTTP %d)",
                client->server, reply->status);
        return err_hint(err, "Check that it is well, and that the URL is its streamable HTTP "
                             "endpoint, which usually ends in /mcp.");
    }
    if (type.ptr && !str_is(type, "complete"))
        return err_set(err, ERR_UNAVAILABLE, "%s asks for input that Assay cannot give",
                       client->server);
    return true;
}

/* A server that turns the version down lists those that it has, as one that takes it does. */
static void read_discovery(struct mcp_client *client, const cJSON *message)
{
    const cJSON *versions = json_get(json_get(message, "result"), "supportedVersions");

    if (!versions)
        versions = json_get(json_get(json_get(message, "error"), "data"), "supported");
    client->is_stateless = false;
    JSON_EACH(version, versions)
        client->is_stateless |= str_is(json_str(version), STATELESS_VERSION);
    client->phase = client->is_stateless ? PHASE_READY : PHASE_INITIALIZE;
}

static bool read_greeting(struct mcp_client *client, const struct mcp_post_reply *reply,
                          struct err *err)
{
    struct str version = json_get_str(json_get(reply->message, "result"), "protocolVersion");

    if (!check_result(client, reply, err))
        return false;
    replace(&client->session, reply->session);
    if (!str_in_list(HANDSHAKE_VERSIONS, version)) {
        err_set(err, ERR_UNAVAILABLE, "%s speaks no revision of MCP that Assay knows",
                client->server);
        return err_hint(err, "Assay speaks " STATELESS_VERSION HANDSHAKE_VERSIONS "over HTTP.");
    }
    replace(&client->version, version);
    client->phase = PHASE_NOTIFY;
    return true;
}

/* True if there is more to send. */
static bool follow(struct mcp_client *client, const struct mcp_post_reply *reply, struct err *err)
{
    if (!check_admitted(client, reply->status, err))
        return false;
    switch (client->phase) {
    case PHASE_DISCOVER:
        read_discovery(client, reply->message);
        return true;
    case PHASE_INITIALIZE:
        return read_greeting(client, reply, err);
    case PHASE_NOTIFY:
        client->phase = PHASE_READY;
        return true;
    case PHASE_READY:
        break;
    }
    /* Many servers answer a session that they have forgotten with 400 rather than 404. */
    if (client->session && !client->renewed && (reply->status == 404 || reply->status == 400)) {
        client->renewed = true;
        client->phase = PHASE_INITIALIZE;
        return true;
    }
    check_result(client, reply, err);
    return false;
}

static void on_reply(void *ctx, const struct mcp_post_reply *reply, const struct err *failure)
{
    struct mcp_client *client = ctx;
    struct err err = { 0 };

    client->post = NULL;
    client->unanswered = failure && client->phase == PHASE_READY;
    if (client->closed)
        wind_down(client);
    else if (failure)
        client->done(client->ctx, NULL, failure);
    else if (follow(client, reply, &err))
        send_next(client);
    else if (err.code != ERR_NONE)
        client->done(client->ctx, NULL, &err);
    else
        client->done(client->ctx, reply->result, NULL);
}

static void write_params(struct buf *body, struct headers *headers, const struct mcp_client *client,
                         const struct mcp_client_request *request)
{
    buf_puts(body, ",\"params\":{");
    buf_add(body, request->members);
    if (request->tool.ptr)
        json_put_str(body, "name", request->tool);
    if (client->is_stateless) {
        json_put_raw(body, "_meta",
                     STR("{\"" META "protocolVersion\":\"" STATELESS_VERSION "\",\"" META
                         "clientCapabilities\":{},\"" META "clientInfo\":" IDENTITY "}"));
        add_header(headers, "Mcp-Method", str_of(request->method));
        if (request->tool.ptr)
            add_header(headers, "Mcp-Name", request->tool);
        for (size_t i = 0; i < request->header_count; i++) {
            struct str name = request->headers[i].name;

            add_header(headers, arena_printf(&headers->arena, "Mcp-Param-%.*s", STR_ARG(name)).ptr,
                       request->headers[i].value);
        }
    }
    buf_putc(body, '}');
}

/* Also forgets whatever that step is to settle anew. */
static struct mcp_client_request next_request(struct mcp_client *client)
{
    struct mcp_client_request request = { .max_bytes = MAX_SMALL_REPLY };

    switch (client->phase) {
    case PHASE_DISCOVER:
        client->is_stateless = true;
        replace(&client->version, STR(STATELESS_VERSION));
        request.method = "server/discover";
        break;
    case PHASE_INITIALIZE:
        replace(&client->version, STR(""));
        replace(&client->session, STR(""));
        request.method = "initialize";
        request.members = STR("\"protocolVersion\":\"" NEWEST_HANDSHAKE
                              "\",\"capabilities\":{},\"clientInfo\":" IDENTITY);
        break;
    case PHASE_NOTIFY:
        request.method = "notifications/initialized";
        break;
    case PHASE_READY:
        return client->request;
    }
    return request;
}

static void send_next(struct mcp_client *client)
{
    static const struct mcp_post_handlers handlers = { on_server_request, on_reply };
    struct mcp_client_request request = next_request(client);
    uint64_t now = uv_now(client->loop), deadline = client->request.deadline;
    struct mcp_post_options options = {
        .request.total_timeout_ms = deadline > now ? (unsigned)(deadline - now) : 1,
        .id = client->phase == PHASE_NOTIFY ? 0 : ++client->last_id,
        .max_bytes = request.max_bytes,
        .study = request.study,
    };
    struct headers headers = { 0 };
    struct buf body = { 0 };

    buf_puts(&body, "{\"jsonrpc\":\"2.0\"");
    json_put_text(&body, "method", request.method);
    if (options.id) {
        json_put_int(&body, "id", (int64_t)options.id);
        write_params(&body, &headers, client, &request);
    }
    buf_putc(&body, '}');
    options.request.body = buf_str(&body);
    client->post = post(client, options, &headers, &handlers);
    buf_free(&body);
}

struct mcp_client *mcp_client_new(uv_loop_t *loop, const struct mcp_client_config *config)
{
    struct mcp_client *client = NEW(struct mcp_client);

    client->loop = loop;
    client->net = net_new_with_policy(loop, config->policy);
    client->url = mem_strdup(config->url);
    client->token = mem_strdup(config->token);
    client->server = mem_strdup(config->server);
    return client;
}

void mcp_client_ask(struct mcp_client *client, const struct mcp_client_request *request,
                    mcp_client_cb done, void *ctx)
{
    client->request = *request;
    client->done = done;
    client->ctx = ctx;
    client->renewed = false;
    send_next(client);
}

void mcp_client_close(struct mcp_client *client)
{
    if (!client)
        return;
    client->closed = true;
    if (client->post)
        mcp_post_cancel(client->post);
    else
        wind_down(client);
}
