/* What a statement may do: one query, which only reads. */
#pragma once

#include <sqlite3.h>

#include "base/err.h"

/* For the connection's life: some things are first seen while a statement runs. */
void policy_apply(sqlite3 *db);
/* Refuses text that holds no statement, or starts one that is not a query. Call it before
 * preparing, which is already too late for some pragmas. */
MUST_USE bool policy_check_start(const char *sql, struct err *err);
/* Refuses a prepared statement that writes, takes parameters, or has another after it. */
MUST_USE bool policy_check_prepared(sqlite3_stmt *statement, const char *tail, struct err *err);
/* Whether the authorizer has denied something since policy_check_start; if so, err says what. */
bool policy_denied(struct err *err);
