/* Judges what a statement names against the live database and the catalog, through any views. */
#pragma once

#include "agent/sql/mysql/exposure.h"
#include "agent/sql/mysql/statement.h"

/* Fills in, for each of the statement's tables, its relation; NULL for a CTE or a system view. */
MUST_USE bool my_check_boundary(struct sql_job *job, const struct my_statement *statement,
                                const struct my_relation **relations, struct err *err);
bool my_calls_stored_function(struct sql_job *job, const struct my_mention *call);
