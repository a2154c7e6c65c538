#include "web/http/server.h"

#include <stdio.h>

#include "base/log.h"
#include "web/http/connection.h"

#define BACKLOG 4096
#define COMPLAINT_GAP_MS 1000

static void on_connection(uv_stream_t *listener, int status)
{
    struct http_server *server = listener->data;

    if (status == 0) {
        connection_accept(server);
    } else if (uv_now(listener->loop) - server->complained_at >= COMPLAINT_GAP_MS) {
        server->complained_at = uv_now(listener->loop);
        log_line("cannot accept a connection: %s", uv_strerror(status));
    }
}

static void finish_closing(struct http_server *server)
{
    if (!server->listener_closed || server->crowds[GONE].count)
        return;
    if (server->closed)
        server->closed(server->closed_ctx);
    free(server);
}

static void on_listener_closed(uv_handle_t *listener)
{
    struct http_server *server = listener->data;

    server->listener_closed = true;
    finish_closing(server);
}

void server_forget(struct http_server *server, struct connection *connection)
{
    crowd_leave(connection);
    finish_closing(server);
}

static int start_listening(struct http_server *server, const char *host, unsigned port)
{
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
    uv_getaddrinfo_t lookup;
    char service[16];

    snprintf(service, sizeof(service), "%u", port);
    int status = uv_getaddrinfo(server->listener.loop, &lookup, NULL, host, service, &hints);
    if (status < 0)
        return status;
    status = uv_tcp_bind(&server->listener, lookup.addrinfo->ai_addr, 0);
    uv_freeaddrinfo(lookup.addrinfo);
    return status < 0 ? status
                      : uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_connection);
}

struct http_server *http_listen(uv_loop_t *loop, const char *host, unsigned port,
                                const struct http_handlers *handlers, void *ctx, struct err *err)
{
    struct http_server *server = NEW(struct http_server);

    server->handlers = handlers;
    server->ctx = ctx;
    for (size_t i = 0; i < STANDING_COUNT; i++)
        TAILQ_INIT(&server->crowds[i].members);
    request_settings_init(&server->parser_settings);
    uv_tcp_init(loop, &server->listener);
    server->listener.data = server;

    int status = start_listening(server, host, port);
    if (status < 0) {
        err_set(err, ERR_INVALID, "cannot listen on %s port %u: %s", host, port,
                uv_strerror(status));
        http_close(server, NULL, NULL);
        return NULL;
    }
    return server;
}

unsigned http_port(const struct http_server *server)
{
    /* The port is at the same offset in both address families. */
    struct sockaddr_in6 address = { 0 };
    int size = sizeof(address);

    uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &size);
    return ntohs(address.sin6_port);
}

size_t http_exchange_count(const struct http_server *server)
{
    const struct connection *connection;
    size_t count = 0;

    for (enum standing standing = SERVED; standing <= GONE; standing++) {
        TAILQ_FOREACH(connection, &server->crowds[standing].members, link)
            count += connection->state == HANDLING;
    }
    return count;
}

void http_drop_where(struct http_server *server, bool (*is_unwanted)(struct http_exchange *))
{
    struct connection *next = TAILQ_FIRST(&server->crowds[SERVED].members);

    for (struct connection *connection; (connection = next);) {
        next = TAILQ_NEXT(connection, link);
        if (connection->aborted && is_unwanted(&connection->exchange))
            connection_drop(connection);
    }
}

void http_close(struct http_server *server, loop_cb closed, void *ctx)
{
    struct connection *connection;

    server->closed = closed;
    server->closed_ctx = ctx;
    uv_close((uv_handle_t *)&server->listener, on_listener_closed);
    for (enum standing standing = IDLE; standing < GONE; standing++) {
        while ((connection = TAILQ_FIRST(&server->crowds[standing].members)))
            connection_drop(connection);
    }
}
