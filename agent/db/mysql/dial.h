/* Logs in on a thread of its own: even the connector's non-blocking calls stop to resolve names,
 * load certificates and shake hands for TLS. */
#pragma once

#include <mysql.h>
#include <netdb.h>

#include "agent/db/mysql/address.h"
#include "base/loop.h"

struct my_dial;

struct my_connection {
    MYSQL *mysql;
    int fd;              /* A duplicate of its socket, which the connector may close at any time. */
    char ip[NI_MAXHOST]; /* Empty for a Unix socket. */
};

/* The callee owns the connection, which is NULL on failure. */
typedef void (*my_dial_cb)(void *ctx, const struct my_connection *connection,
                           const struct err *err);

/* The handle is valid until the callback begins. */
struct my_dial *my_dial_start(uv_loop_t *loop, const struct my_address *address, my_dial_cb done,
                              void *ctx);
/* No callback follows. */
void my_dial_abandon(struct my_dial *dial);

/* Ends the connection's session in the server, and so its query, by logging in once more. The
 * statement is the one that it runs. */
void my_dial_kill(uv_loop_t *loop, const struct my_address *address,
                  const struct my_connection *victim, struct str sql);
/* Never waits. No call of the connector's may be suspended. */
void my_connection_close(struct my_connection *connection);
