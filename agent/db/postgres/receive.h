#pragma once

#include <libpq-fe.h>
#include <stdbool.h>

/* PQconsumeInput that also keeps a total of the bytes read. libpq holds each message whole,
 * however large, and does not say how much it has taken in. */
bool pg_receive(PGconn *conn, size_t *total);
