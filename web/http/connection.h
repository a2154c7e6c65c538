/* Private to web/http. */
#pragma once

#include <llhttp.h>
#include <sys/queue.h>

#include "web/http/server.h"

enum standing {
    IDLE,
    STRANGER, /* Sending a request or reading a reply, and not known to be anyone. */
    SERVED,
    GONE, /* Dropped, but not yet freed. */
    STANDING_COUNT,
};

struct crowd {
    TAILQ_HEAD(, connection) members; /* Oldest first. */
    size_t count;
};

struct http_server {
    uv_tcp_t listener;
    uv_poll_t watcher;  /* Of the listener. */
    struct timer *rest; /* After a failure to accept. NULL until it is listening. */
    struct crowd crowds[STANDING_COUNT];
    bool has_complained; /* Of a connection that could not be accepted. */
    time_t date_made_at;
    char date[sizeof("Date: Thu, 01 Jan 1970 00:00:00 GMT\r\n")];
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
    enum standing standing;
    TAILQ_ENTRY(connection) link;
    /* One for the socket, one for a handler, one for each deferred call. */
    unsigned references;
    enum connection_state state;
    bool dropped;
    struct timer *deadline;
    size_t queued_at_last_look, body_at_last_look;
    struct http_share *share; /* Until the reply has left; NULL for a stranger. */
    size_t held, held_by_handler;

    llhttp_t parser;
    struct buf input; /* Received but not yet parsed. */
    size_t scanned;   /* How much of it is known not to end the head. */
    struct buf body;
    /* What made a callback stop the parser. */
    enum {
        NO_EXCESS,
        TOO_MANY_HEADERS,
        BODY_PAST_LIMIT,
        BODY_PAST_SHARE,
    } excess;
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

static inline size_t connection_queued(const struct connection *connection)
{
    return uv_stream_get_write_queue_size((const uv_stream_t *)&connection->socket);
}

/* Takes over the socket. */
void connection_accept(struct http_server *server, int fd);
void connection_drop(struct connection *connection);
void connection_write(struct connection *connection, const struct str *pieces, size_t count);
/* The bytes must outlive the connection. */
void connection_write_constant(struct connection *connection, struct str bytes);
/* Passes the exchange to whoever will reply. */
void connection_hand_over(struct connection *connection);
void connection_await_body(struct connection *connection);
/* Parses what was received while the connection waited. */
void connection_catch_up(struct connection *connection);
void connection_end_exchange(struct connection *connection);

/* Lists a new connection, and drops another if that makes room. False if it must be turned away. */
MUST_USE bool crowd_admit(struct connection *connection, struct err *err);
/* Call when its state or its input has changed. It may drop another connection. */
void crowd_update(struct connection *connection);
void crowd_leave(struct connection *connection);

/* The share may be NULL. */
void share_set(struct connection *connection, struct http_share *share);
/* Call when its body or its queue has changed. */
void share_recount(struct connection *connection);
/* NULL has room for anything. */
bool share_has_room(const struct http_share *share, size_t bytes);
/* Explains that it has none, and returns false. */
bool share_refuse(const struct http_share *share, struct err *err);

void server_forget(struct http_server *server, struct connection *connection);

void request_settings_init(llhttp_settings_t *settings);
/* Parses what has been received, and calls the handlers when there is enough. */
void request_parse(struct connection *connection);
/* Answers a request that cannot be read, and closes the connection. */
void request_reject(struct connection *connection, int status, const struct err *err);
