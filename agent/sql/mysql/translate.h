/* Respells a MySQL query so that PostgreSQL's grammar reads it alike. Only the checks read the
 * result: it is never run, and no refusal rests on it. */
#pragma once

#include "agent/sql/mysql/tokens.h"

/* NUL-terminated, with every name in lower case. */
struct str my_translate(struct arena *arena, const struct my_tokens *tokens);
