/* What a remote function does cannot be looked up, so only those known to compute a value may run.
 */
#pragma once

#include "agent/sql/gateway.h"

/* The schema is empty for an unqualified name. */
MUST_USE bool remote_check_function(const struct sql_config *config, enum db_engine engine,
                                    struct str schema, struct str name, struct err *err);
