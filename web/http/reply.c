#include <assert.h>
#include <stdio.h>
#include <time.h>

#include "web/http/connection.h"

void http_on_abort(struct http_exchange *exchange, loop_cb aborted, void *ctx)
{
    struct connection *connection = connection_of(exchange);

    connection->aborted = aborted;
    connection->aborted_ctx = ctx;
}

void http_add_header(struct http_exchange *exchange, const char *name, struct str value)
{
    assert(!str_contains(value, STR("\n")) && !str_contains(value, STR("\r")));
    buf_printf(&connection_of(exchange)->reply_head, "%s: %.*s\r\n", name, STR_ARG(value));
}

static const char *reason_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        { 200, "OK" },
        { 201, "Created" },
        { 202, "Accepted" },
        { 204, "No Content" },
        { 303, "See Other" },
        { 304, "Not Modified" },
        { 400, "Bad Request" },
        { 401, "Unauthorized" },
        { 403, "Forbidden" },
        { 404, "Not Found" },
        { 405, "Method Not Allowed" },
        { 408, "Request Timeout" },
        { 409, "Conflict" },
        { 412, "Precondition Failed" },
        { 413, "Content Too Large" },
        { 422, "Unprocessable Content" },
        { 428, "Precondition Required" },
        { 429, "Too Many Requests" },
        { 431, "Request Header Fields Too Large" },
        { 500, "Internal Server Error" },
        { 502, "Bad Gateway" },
        { 503, "Service Unavailable" },
        { 504, "Gateway Timeout" },
    };

    for (size_t i = 0; i < ARRAY_LEN(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return status < 400 ? "OK" : "Error";
}

static const char *date_header(struct http_server *server)
{
    time_t now = time(NULL);
    struct tm utc;

    if (now != server->date_made_at)
        strftime(server->date, sizeof(server->date), "Date: %a, %d %b %Y %H:%M:%S GMT\r\n",
                 gmtime_r(&now, &utc));
    server->date_made_at = now;
    return server->date;
}

static void send_head(struct connection *connection, int status, const char *type, struct str body)
{
    struct buf *head = &connection->reply_head;
    struct http_server *server = connection->server;
    const char *caching = connection->exchange.caching;
    char status_line[64];

    if (server->handlers->on_reply)
        server->handlers->on_reply(server->ctx, &connection->exchange, status);
    /* The rest of an unread body would be taken for the next request. */
    if (!connection->request_complete)
        connection->keep_alive = false;
    snprintf(status_line, sizeof(status_line), "HTTP/1.1 %d %s\r\n", status, reason_phrase(status));
    if (type)
        http_add_header(&connection->exchange, "Content-Type", str_of(type));
    if (!connection->keep_alive)
        buf_puts(head, "Connection: close\r\n");
    http_add_header(&connection->exchange, "Cache-Control", str_of(caching ? caching : "no-store"));
    buf_puts(head, date_header(server));
    buf_puts(head, server->handlers->fixed_headers);
    buf_puts(head, "\r\n");

    struct str pieces[] = { str_of(status_line), buf_str(head), body };
    connection_write(connection, pieces, connection->head_only ? 2 : 3);
    buf_free(head);
}

void http_reply(struct http_exchange *exchange, int status, const char *type, struct str body)
{
    struct connection *connection = connection_of(exchange);

    if (status != 204 && status != 304)
        buf_printf(&connection->reply_head, "Content-Length: %zu\r\n", body.len);
    send_head(connection, status, type, body);
    connection_end_exchange(connection);
}

void http_reply_constant(struct http_exchange *exchange, const char *type, struct str body)
{
    struct connection *connection = connection_of(exchange);

    http_stream_begin_sized(exchange, type, body.len);
    if (!connection->head_only)
        connection_write_constant(connection, body);
    connection_end_exchange(connection);
}

void http_reply_error(struct http_exchange *exchange, int status, const struct err *err)
{
    struct buf body = { 0 };

    if (err->retry_after_s || err->code == ERR_BUSY)
        buf_printf(&connection_of(exchange)->reply_head, "Retry-After: %u\r\n",
                   err->retry_after_s ? err->retry_after_s : 1);
    err_write_reply(&body, err);
    http_reply(exchange, status, "application/json", buf_str(&body));
    buf_free(&body);
}

void http_stream_begin(struct http_exchange *exchange, const char *type)
{
    struct connection *connection = connection_of(exchange);

    /* HTTP/1.0, which nginx speaks to its upstream by default, ends a body by closing. */
    if (connection->chunked)
        buf_puts(&connection->reply_head, "Transfer-Encoding: chunked\r\n");
    send_head(connection, 200, type, STR(""));
}

void http_stream_begin_sized(struct http_exchange *exchange, const char *type, size_t size)
{
    struct connection *connection = connection_of(exchange);

    connection->chunked = false;
    buf_printf(&connection->reply_head, "Content-Length: %zu\r\n", size);
    http_stream_begin(exchange, type);
}

bool http_shows_abort(const struct http_exchange *exchange)
{
    return connection_of(exchange)->chunked;
}

static void send_chunk(struct connection *connection, struct str bytes, bool last)
{
    struct str pieces[] = { STR(""), bytes, STR(""), STR("") };
    char size[24];

    if (connection->head_only)
        return;
    if (connection->chunked && bytes.len) {
        snprintf(size, sizeof(size), "%zx\r\n", bytes.len);
        pieces[0] = str_of(size);
        pieces[2] = STR("\r\n");
    }
    if (connection->chunked && last)
        pieces[3] = STR("0\r\n\r\n");
    connection_write(connection, pieces, ARRAY_LEN(pieces));
}

void http_stream_write(struct http_exchange *exchange, struct str bytes)
{
    if (bytes.len)
        send_chunk(connection_of(exchange), bytes, false);
}

void http_stream_end(struct http_exchange *exchange, struct str bytes)
{
    send_chunk(connection_of(exchange), bytes, true);
    connection_end_exchange(connection_of(exchange));
}

void http_stream_abort(struct http_exchange *exchange)
{
    connection_drop(connection_of(exchange));
    connection_end_exchange(connection_of(exchange));
}
