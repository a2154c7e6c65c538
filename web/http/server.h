/* An HTTP/1.1 server on the event loop. TLS and HTTP/2 belong to the host's proxy. */
#pragma once

#include "base/loop.h"
#include "web/http/exchange.h"

struct http_server;

struct http_handlers {
    /* Sees a request before its body is read. Returns false if it has replied, or if it will
     * later reply or call http_go_on, even should the client have gone. */
    bool (*on_head)(void *ctx, struct http_exchange *exchange);
    /* Must end the exchange exactly once, now or later, even if the client has gone. */
    void (*on_request)(void *ctx, struct http_exchange *exchange);
    /* Optional: sees each reply as its head is sent. */
    void (*on_reply)(void *ctx, struct http_exchange *exchange, int status);
    /* Header lines sent with every reply, each ending in CRLF. */
    const char *fixed_headers;
};

/* Reads the rest of a request that on_head kept waiting. */
void http_go_on(struct http_exchange *exchange);

/* Port 0 picks a free one. The handlers must outlive the server. */
MUST_USE struct http_server *http_listen(uv_loop_t *loop, const char *host, unsigned port,
                                         const struct http_handlers *handlers, void *ctx,
                                         struct err *err);
unsigned http_port(const struct http_server *server);
/* The requests that a handler holds and has not finished answering. */
size_t http_exchange_count(const struct http_server *server);
/* Asks about each exchange that waits in http_on_abort, and drops its client if it is unwanted. */
void http_drop_where(struct http_server *server, bool (*is_unwanted)(struct http_exchange *));
/* Drops every connection, and calls back once every exchange has been ended. */
void http_close(struct http_server *server, loop_cb closed, void *ctx);
