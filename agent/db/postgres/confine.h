/* Keeps a URL that was entered at run time from borrowing anything of the operator's: local files,
 * PG* variables, ~/.pgpass, client certificates or Kerberos tickets. */
#pragma once

#include <libpq-fe.h>

#include "agent/db/postgres/address.h"

/* Refuses the given options and the hosts that address->policy does not allow, and sets all else
 * that libpq would take from its surroundings. Call it on an otherwise complete address. */
MUST_USE bool pg_confine(struct arena *arena, const PQconninfoOption *given,
                         struct pg_address *address, struct err *err);
