/* The catalog as the boundary, where nothing is known of a table but the names of its columns. */
#pragma once

#include "agent/sql/advice.h"
#include "agent/sql/remote/reading.h"

/* Takes in the job's looked-up rows, resolves the statement's names, and refuses it if it could
 * reach a table that the catalog does not show, or a hidden column. */
MUST_USE bool remote_check_boundary(struct sql_job *job, struct err *err);
/* Adds to the hint the usable columns of the statement's tables. Returns false. */
bool remote_advise_columns(const struct remote_reading *reading, struct str wanted,
                           struct err *err);
