/* Turns the rows that a query tool sent into rows within the limits. Pure. */
#pragma once

#include "agent/db/db.h"
#include "agent/db/remote/payload.h"

MUST_USE struct db_rows *remote_result_read(struct arena *scratch,
                                            const struct remote_payload *payload,
                                            const struct db_request *request, struct err *err);
