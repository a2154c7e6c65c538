/* Turns libpq's failures to connect, or to stay connected, into one line with a remedy. */
#pragma once

#include <libpq-fe.h>

#include "base/err.h"

/* Needs verbose errors on the connection. True if a server answered, and itself said no. */
bool pg_explain_connect(const PGconn *conn, struct err *err);
/* The reason is the server's or libpq's text. */
void pg_explain_loss(const char *reason, struct err *err);
