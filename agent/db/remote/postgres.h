/* Where the server's engine is PostgreSQL itself, it is made to write values and structure as text.
 * A server's JSON turns NaN into null and an interval into an object, and its tools list each
 * partition but no materialised view or foreign key. */
#pragma once

#include "agent/db/remote/session.h"

/* Finds out whether the server runs all that this takes, then serves. */
void remote_postgres_probe(struct remote_session *session);
/* Serves any request but that for the facts. */
void remote_postgres_serve(struct remote_session *session);
