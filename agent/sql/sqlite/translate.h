/* Respells a SQLite query so that PostgreSQL's grammar reads it alike. The result is never run. The
 * checks read it, and so does the remote guard, whose verdict rests on its tables and calls. */
#pragma once

#include "base/arena.h"

/* NUL-terminated, with every name in lower case. */
struct str translate_sqlite(struct arena *arena, struct str text);
