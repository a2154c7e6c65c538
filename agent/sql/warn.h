/* The warnings that follow from how a result was fetched, whatever its statement means. */
#pragma once

#include "agent/db/db.h"
#include "agent/sql/result.h"

/* For a result whose rows are not whole. */
void warn_of_cut(struct sql_result *result, const struct db_limits *limits);
void warn_as_engine_did(struct sql_result *result);
