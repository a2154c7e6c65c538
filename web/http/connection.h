/* Private to web/http. */
#pragma once

#include <llhttp.h>
#include <sys/queue.h>

#include "web/http/server.h"

struct http_server {
    uv_tcp_t listener;
    LIST_HEAD(, connection) connections;
    size_t connection_count;
    llhttp_settings_t parser_settings;
    const struct http_handlers *handlers;
    void *ctx;
    bool listener_closed;
    loop_cb closed;
    void *closed_ctx;
};

enum connection_state {
    AWAITING_HEAD,
    AWAITING_BODY,
    HANDLING,  /* The handler owns the exchange. */
    SENDING,   /* The reply is complete, but still queued. */
    LINGERING, /* Discarding input, so that closing does not reset the reply away. */
};

struct connection {
    uv_tcp_t socket;
    struct sockaddr_in6 peer; /* Or the smaller sockaddr_in. */
    struct http_server *server;
    LIST_ENTRY(connection) link;
    /* One for the socket, one for a handler, one for each deferred call. */
    unsigned references;
    enum connection_state state;
    bool dropped;
    struct timer *deadline;
    size_t queued_at_last_look;

    llhttp_t parser;
    struct buf input; /* Received but not yet parsed. */
    size_t scanned;   /* How much of it is known not to end the head. */
    struct buf body;
    bool body_too_large;
    bool request_complete;

    struct http_exchange exchange;
    bool head_only;
    bool keep_alive;
    bool chunked;
    struct buf reply_head;
    loop_cb aborted;
    void *aborted_ctx;
    loop_cb drained;
    void *drained_ctx;
};

static inline struct connection *connection_of(const struct http_exchange *exchange)
{
    return CONTAINER_OF(exchange, struct connection, exchange);
}

void connection_accept(struct http_server *server);
void connection_drop(struct connection *connection);
void connection_write(struct connection *connection, const struct str *pieces, size_t count);
/* Passes the exchange to whoever will reply. */
void connection_hand_over(struct connection *connection);
void connection_await_body(struct connection *connection);
/* Parses what was received while the connection waited. */
void connection_catch_up(struct connection *connection);
void connection_end_exchange(struct connection *connection);

void server_forget(struct http_server *server, struct connection *connection);

void request_settings_init(llhttp_settings_t *settings);
/* Parses what has been received, and calls the handlers when there is enough. */
void request_parse(struct connection *connection);
/* Answers a request that cannot be read, and closes the connection. */
void request_reject(struct connection *connection, int status, const struct err *err);
