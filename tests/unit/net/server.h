/* A scripted HTTP server on a free loopback port, sharing the test's loop. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/loop.h"

#define SERVER_CAPACITY 64

struct server_reply {
    struct str bytes;
    bool then_close;
};

struct server_request {
    struct str head;
    struct str body;
};

struct server {
    uv_loop_t loop;
    uv_tcp_t listener;
    struct arena arena;
    int port;
    bool speaks_first; /* Replies to whatever arrives, as a server of another protocol would. */
    struct server_reply replies[SERVER_CAPACITY];
    size_t reply_count;
    struct server_request requests[SERVER_CAPACITY];
    size_t request_count;
    struct peer *peers[SERVER_CAPACITY];
    size_t connection_count;
    size_t open_count;
};

/* Also clears the proxy variables, so that no request leaves the machine. */
void server_start(struct server *server);
/* Leaves the port refusing connections. */
void server_stop_listening(struct server *server);
/* Fails unless the loop then closes cleanly. */
void server_finish(struct server *server);

/* These queue the reply to the next request. A request with no reply is left waiting. */
void server_reply_raw(struct server *server, const char *bytes, bool then_close);
/* Each header ends in CRLF. */
void server_reply(struct server *server, int status, const char *headers, struct str body);
/* Writes more on the newest connection. */
void server_send(struct server *server, const char *bytes);

#define RUN_UNTIL(server, condition) \
    while (!(condition))             \
    uv_run(&(server)->loop, UV_RUN_ONCE)
