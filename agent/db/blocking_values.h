/* Values on their way to and from the store on PostgreSQL, whose text cannot hold NUL or bytes that
 * are not UTF-8. Each of those is kept as the noncharacter U+10FFFF and two hexadecimal digits. */
#pragma once

#include <libpq-fe.h>

#include "agent/db/blocking.h"

/* Queues the statement. False if libpq cannot. */
MUST_USE bool blocking_send(PGconn *conn, struct db_statement statement);
/* The cells as SQLite would give them. */
MUST_USE struct db_rows *blocking_read_rows(const PGresult *result);
