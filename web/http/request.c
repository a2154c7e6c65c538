/* Reads a request. The head is parsed only once it is whole, so no token is ever split. */
#include <ctype.h>

#include "web/http/connection.h"

#define MAX_HEAD (32 * KIB)
#define MAX_HEADERS 200

static struct http_exchange *exchange_of(llhttp_t *parser)
{
    return &((struct connection *)parser->data)->exchange;
}

static bool in_trailer(const llhttp_t *parser)
{
    return ((const struct connection *)parser->data)->state == AWAITING_BODY;
}

static int on_url(llhttp_t *parser, const char *at, size_t length)
{
    struct http_exchange *exchange = exchange_of(parser);

    str_cut((struct str){ at, length }, '?', &exchange->path, &exchange->query);
    return HPE_OK;
}

static int on_header_name(llhttp_t *parser, const char *at, size_t length)
{
    struct http_exchange *exchange = exchange_of(parser);

    if (in_trailer(parser))
        return HPE_OK;
    if (exchange->header_count == MAX_HEADERS) {
        connection_of(exchange)->excess = TOO_MANY_HEADERS;
        return -1;
    }
    *ARENA_PUSH(&exchange->arena, exchange->headers, exchange->header_count) =
        (struct http_field){ { at, length }, STR("") };
    return HPE_OK;
}

static int on_header_value(llhttp_t *parser, const char *at, size_t length)
{
    struct http_exchange *exchange = exchange_of(parser);

    if (!in_trailer(parser) && exchange->header_count)
        exchange->headers[exchange->header_count - 1].value = str_trim((struct str){ at, length });
    return HPE_OK;
}

static int on_headers_complete(llhttp_t *parser)
{
    struct connection *connection = parser->data;

    connection->keep_alive = llhttp_should_keep_alive(parser) && parser->http_minor == 1;
    /* We switch to no other protocol, so what follows is still HTTP. */
    parser->upgrade = 0;
    return HPE_OK;
}

static int on_body(llhttp_t *parser, const char *at, size_t length)
{
    struct connection *connection = parser->data;

    if (length > connection->exchange.max_body - connection->body.len)
        connection->excess = BODY_PAST_LIMIT;
    else if (!share_has_room(connection->share, length))
        connection->excess = BODY_PAST_SHARE;
    if (connection->excess)
        return -1;
    buf_add(&connection->body, (struct str){ at, length });
    share_recount(connection);
    return HPE_OK;
}

static int on_message_complete(llhttp_t *parser)
{
    ((struct connection *)parser->data)->request_complete = true;
    return HPE_PAUSED;
}

void request_settings_init(llhttp_settings_t *settings)
{
    llhttp_settings_init(settings);
    settings->on_url = on_url;
    settings->on_header_field = on_header_name;
    settings->on_header_value = on_header_value;
    settings->on_headers_complete = on_headers_complete;
    settings->on_body = on_body;
    settings->on_message_complete = on_message_complete;
}

void request_reject(struct connection *connection, int status, const struct err *err)
{
    if (connection->state != HANDLING)
        connection_hand_over(connection);
    connection->request_complete = false;
    http_reply_error(&connection->exchange, status, err);
}

static void reject_malformed(struct connection *connection, const char *reason)
{
    struct err err;

    err_set(&err, ERR_INVALID, "the request is not valid HTTP: %s", reason);
    request_reject(connection, 400, &err);
}

static void reject_large(struct connection *connection, int status, const char *part, size_t limit)
{
    struct err err;

    err_set(&err, ERR_TOO_LARGE, "the request's %s is larger than the limit of %zu KiB", part,
            limit / KIB);
    request_reject(connection, status, &err);
}

static void reject_excess(struct connection *connection)
{
    struct err err;

    if (connection->excess == TOO_MANY_HEADERS) {
        err_set(&err, ERR_TOO_LARGE, "the request has more than the limit of %d headers",
                MAX_HEADERS);
        request_reject(connection, 431, &err);
    } else if (connection->excess == BODY_PAST_SHARE) {
        share_refuse(connection->share, &err);
        request_reject(connection, 429, &err);
    } else {
        reject_large(connection, 413, "body", connection->exchange.max_body);
    }
}

/* False if the request was rejected. */
static bool feed(struct connection *connection, struct str bytes, size_t *used)
{
    llhttp_errno_t outcome = llhttp_execute(&connection->parser, bytes.ptr, bytes.len);

    *used = bytes.len;
    if (outcome == HPE_PAUSED)
        *used = (size_t)(llhttp_get_error_pos(&connection->parser) - bytes.ptr);
    else if (connection->excess)
        reject_excess(connection);
    else if (outcome != HPE_OK)
        reject_malformed(connection, llhttp_get_error_reason(&connection->parser));
    return outcome == HPE_OK || outcome == HPE_PAUSED;
}

/* Gives the head's length, or 0 while it is incomplete. Sets fault on line ends that llhttp
 * accepts, but that a proxy in front might read another way. */
static size_t scan_head(struct connection *connection, const char **fault)
{
    struct str input = buf_str(&connection->input);

    if (input.len && !isupper((unsigned char)input.ptr[0]))
        *fault = "it does not start with a method (this port does not speak TLS)";
    for (size_t at = max_size(connection->scanned, 1); at < input.len && !*fault; at++) {
        char before = input.ptr[at - 1], byte = input.ptr[at];

        if ((before == '\r') != (byte == '\n'))
            *fault = "a line does not end in CRLF";
        else if (before == '\n' && (byte == ' ' || byte == '\t'))
            *fault = "a header is folded";
        else if (byte == '\n' && input.ptr[at - 2] == '\n')
            return at + 1;
    }
    connection->scanned = input.len;
    return 0;
}

static void skip_blank_lines(struct buf *input)
{
    size_t blank = 0;

    while (blank < input->len && (input->ptr[blank] == '\r' || input->ptr[blank] == '\n'))
        blank++;
    buf_drop(input, blank);
}

/* A target such as http://host/path stands for its path, and its host replaces the header's. */
static void take_absolute_target(struct http_exchange *exchange, struct http_field *host)
{
    struct str scheme, rest, authority, path;

    if (str_starts(exchange->path, STR("/")) || !str_cut(exchange->path, ':', &scheme, &rest) ||
        !str_starts(rest, STR("//")))
        return;
    rest = str_from(rest, 2);
    exchange->path =
        str_cut(rest, '/', &authority, &path) ? str_from(rest, authority.len) : STR("/");
    if (host)
        host->value = authority;
}

/* The rules of RFC 9112 that llhttp leaves to its caller. Gives the fault, or NULL. */
static const char *interpret_head(struct connection *connection)
{
    struct http_exchange *exchange = &connection->exchange;
    bool is_old = connection->parser.http_minor == 0;
    struct http_field *host = NULL;

    if (connection->parser.http_major != 1)
        return "only HTTP/1.0 and HTTP/1.1 are served";
    for (size_t i = 0; i < exchange->header_count; i++) {
        struct http_field *header = &exchange->headers[i];

        if (str_is_nocase(header->name, "transfer-encoding") &&
            (is_old || !str_is_nocase(header->value, "chunked")))
            return "Transfer-Encoding can only be chunked, and only in HTTP/1.1";
        if (!str_is_nocase(header->name, "host"))
            continue;
        if (host)
            return "it has two Host headers";
        host = header;
    }
    take_absolute_target(exchange, host);
    return host || is_old ? NULL : "it has no Host header";
}

/* True once a head has been parsed. */
static bool read_head(struct connection *connection)
{
    struct http_exchange *exchange = &connection->exchange;
    const char *fault = NULL;

    skip_blank_lines(&connection->input);
    size_t length = scan_head(connection, &fault);
    if (fault) {
        reject_malformed(connection, fault);
        return false;
    }
    if ((length ? length : connection->input.len) > MAX_HEAD) {
        reject_large(connection, 431, "head", MAX_HEAD);
        return false;
    }
    if (length == 0)
        return false;

    struct str head = arena_copy(&exchange->arena, (struct str){ connection->input.ptr, length });
    buf_drop(&connection->input, length);
    connection->scanned = 0;
    llhttp_init(&connection->parser, HTTP_REQUEST, &connection->server->parser_settings);
    connection->parser.data = connection;
    if (!feed(connection, head, &length))
        return false;
    if ((fault = interpret_head(connection))) {
        reject_malformed(connection, fault);
        return false;
    }
    connection->head_only = connection->parser.method == HTTP_HEAD;
    connection->chunked = connection->parser.http_minor == 1;
    exchange->method =
        str_of(llhttp_method_name(connection->head_only ? HTTP_GET : connection->parser.method));
    return true;
}

/* False if the request was rejected. */
static bool ask_for_body(struct connection *connection)
{
    struct http_exchange *exchange = &connection->exchange;

    if (connection->parser.content_length > exchange->max_body) {
        reject_large(connection, 413, "body", exchange->max_body);
        return false;
    }
    connection_await_body(connection);
    if (!connection->request_complete && connection->chunked &&
        str_is_nocase(http_header(exchange, "expect"), "100-continue"))
        connection_write(connection, &STR("HTTP/1.1 100 Continue\r\n\r\n"), 1);
    return true;
}

/* True if the handler wants the rest of the request now. */
static bool admit(struct connection *connection)
{
    struct http_server *server = connection->server;

    connection->exchange.started_ns = uv_hrtime();
    connection_hand_over(connection);
    return server->handlers->on_head(server->ctx, &connection->exchange) &&
           ask_for_body(connection);
}

void http_go_on(struct http_exchange *exchange)
{
    struct connection *connection = connection_of(exchange);

    if (connection->dropped)
        connection_end_exchange(connection);
    else if (ask_for_body(connection))
        connection_catch_up(connection);
}

void request_parse(struct connection *connection)
{
    size_t used;

    if (connection->state == AWAITING_HEAD && !(read_head(connection) && admit(connection)))
        return;
    if (connection->state != AWAITING_BODY)
        return;
    if (!connection->request_complete) {
        if (!feed(connection, buf_str(&connection->input), &used))
            return;
        buf_drop(&connection->input, used);
    }
    if (connection->request_complete && !connection->dropped) {
        connection->exchange.body = buf_str(&connection->body);
        connection_hand_over(connection);
        connection->server->handlers->on_request(connection->server->ctx, &connection->exchange);
    }
}
