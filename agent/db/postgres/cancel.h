#pragma once

#include <libpq-fe.h>
#include <uv.h>

/* Takes over a busy connection, asks the server to end its query, and then closes it. It is never
 * used again, so a late request cannot strike another query. */
void pg_cancel_and_close(uv_loop_t *loop, PGconn *conn);
