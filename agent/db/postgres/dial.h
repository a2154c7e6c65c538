/* Opens a connection without blocking: each host in turn, and each of its addresses. */
#pragma once

#include <libpq-fe.h>

#include "agent/db/postgres/address.h"
#include "base/loop.h"

struct pg_dial;

/* The connection is the callee's to finish. Never called from inside pg_dial_start. */
typedef void (*pg_dial_cb)(void *ctx, PGconn *conn, const struct err *err);

struct pg_dial *pg_dial_start(uv_loop_t *loop, const struct pg_address *address, pg_dial_cb done,
                              void *ctx);
/* For a dial that has not called back. It then never does, and stops using the address. */
void pg_dial_free(struct pg_dial *dial);
