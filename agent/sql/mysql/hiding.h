/* Keeps a statement from the hidden columns of its tables. Names are not resolved: one that is
 * spelt like a hidden column is taken to be it, unless a qualifier shows otherwise. */
#pragma once

#include "agent/sql/advice.h"
#include "agent/sql/mysql/exposure.h"
#include "agent/sql/mysql/statement.h"

/* Takes, for each of the statement's tables, its exposure or NULL. */
MUST_USE bool my_check_columns(const struct my_statement *statement,
                               struct my_exposure *const *exposures, struct err *err);
void my_offer_columns(const struct my_exposure *exposure, struct advice *advice);
