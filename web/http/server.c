#include "web/http/server.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "web/http/connection.h"

#define BACKLOG 4096
#define REST_MS 250
#define ACCEPTS_AT_ONCE 64

static void on_pending(uv_poll_t *watcher, int status, int events);

static void watch(void *ctx)
{
    struct http_server *server = ctx;

    uv_poll_start(&server->watcher, UV_READABLE, on_pending);
}

static void rest_if_exhausted(struct http_server *server)
{
    if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM)
        return;
    if (!server->has_complained)
        log_line("cannot accept connections, which wait: %s", strerror(errno));
    server->has_complained = true;
    uv_poll_stop(&server->watcher);
    timer_start(server->rest, REST_MS);
}

/* Not uv_listen, which never returns to the loop while no descriptor can be had. */
static void on_pending(uv_poll_t *watcher, int status, int events)
{
    struct http_server *server = watcher->data;
    uv_os_fd_t listener = -1;

    (void)status;
    (void)events;
    uv_fileno((uv_handle_t *)watcher, &listener);

    for (unsigned count = 0; count < ACCEPTS_AT_ONCE; count++) {
        int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (fd < 0) {
            rest_if_exhausted(server);
            return;
        }
        server->has_complained = false;
        connection_accept(server, fd);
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

static void on_watcher_closed(uv_handle_t *watcher)
{
    struct http_server *server = watcher->data;

    uv_close((uv_handle_t *)&server->listener, on_listener_closed);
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
    /* libuv keeps back the news that the port is taken until it is asked. */
    if (status < 0 ||
        (status = uv_tcp_getsockname(&server->listener, &(struct sockaddr){ 0 }, &(int){ 0 })) < 0)
        return status;

    uv_os_fd_t fd = -1;
    uv_fileno((uv_handle_t *)&server->listener, &fd);
    if (listen(fd, BACKLOG) < 0)
        return -errno;
    if ((status = uv_poll_init(server->listener.loop, &server->watcher, fd)) < 0)
        return status;
    server->watcher.data = server;
    server->rest = timer_new(server->listener.loop, watch, server);
    watch(server);
    return 0;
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
    timer_free(server->rest);
    if (server->rest)
        uv_close((uv_handle_t *)&server->watcher, on_watcher_closed);
    else
        uv_close((uv_handle_t *)&server->listener, on_listener_closed);
    for (enum standing standing = IDLE; standing < GONE; standing++) {
        while ((connection = TAILQ_FIRST(&server->crowds[standing].members)))
            connection_drop(connection);
    }
}
