/* Respells a SQLite query so that PostgreSQL's grammar reads it alike. Only the checks read the
 * result: it is never run, and no refusal rests on it. */
#pragma once

#include "base/arena.h"

/* NUL-terminated, with every name in lower case. */
struct str translate_sqlite(struct arena *arena, struct str text);
