/* Finds what a statement reads, by compiling it against stand-ins for the real tables and views.
 *
 * The real connection's authorizer cannot say: it misses the columns of USING and NATURAL joins,
 * and cannot tell a view from a CTE of the same name. In the mirror a view is opaque and no index
 * hides a column, so the compiled program shows exactly what the statement itself reads. */
#pragma once

#include "agent/db/sqlite_worker/stand_in.h"
#include "base/err.h"

struct mirror;

struct mirror_read {
    struct stand_in *table;
    struct stand_in_column *column; /* NULL where only the rows are counted. */
    const char *view, *view_column; /* As in struct db_read. */
};

struct mirror_reads {
    struct mirror_read *items;
    size_t count;
};

/* Valid while the real schema stays as it is. NULL if that cannot be read. */
MUST_USE struct mirror *mirror_new(sqlite3 *real);
void mirror_free(struct mirror *mirror);

/* For a statement that the real connection has accepted. The reads last until the next call. Also
 * fails on a "quoted" name that matches no column, which SQLite would take for a string. */
MUST_USE bool mirror_trace(struct mirror *mirror, const char *sql, struct mirror_reads *reads,
                           struct err *err);
