/* A read-write connection for Assay's own data. Every call blocks, so use it on one thread, off
 * the loop. Never for a source database, nor for text from outside. */
#pragma once

#include "agent/db/rows.h"
#include "base/err.h"

struct db_blocking;

/* Opens an SQLite file, making it, private to this user, if there is none. Writes nothing yet. */
MUST_USE struct db_blocking *db_blocking_open(const char *path, struct err *err);
void db_blocking_close(struct db_blocking *db);
/* For messages. It holds no secret. */
const char *db_blocking_name(const struct db_blocking *db);

/* Runs statements that have no parameters. */
MUST_USE bool db_blocking_script(struct db_blocking *db, const char *sql, struct err *err);

struct db_statement {
    const char *sql;          /* A string literal. */
    const struct str *params; /* For $1, $2 and so on. */
    unsigned bytes;           /* Bit N-1 is set if $N is bytes rather than text. */
};

/* If rows is not NULL it gets a reference; the columns are counted but not described. Otherwise
 * the statement may travel with the next, and fail there. */
MUST_USE bool db_blocking_run(struct db_blocking *db, struct db_statement statement,
                              struct db_rows **rows, struct err *err);
/* Waits until every statement so far has run. */
MUST_USE bool db_blocking_flush(struct db_blocking *db, struct err *err);
/* For a writer: no other gets a lock of this name until the transaction ends. */
MUST_USE bool db_blocking_lock(struct db_blocking *db, struct str name, struct err *err);

/* A writer takes its lock at once, so that it never fails halfway for want of it. */
MUST_USE bool db_blocking_begin(struct db_blocking *db, bool writes, struct err *err);
/* Commits if ok and otherwise rolls back. True if it committed. */
MUST_USE bool db_blocking_end(struct db_blocking *db, bool ok, struct err *err);

/* Makes each commit durable, and lets readers run beside a writer. This changes the file. */
MUST_USE bool db_blocking_make_durable(struct db_blocking *db, struct err *err);
