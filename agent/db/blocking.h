/* A read-write connection for Assay's own data, to SQLite or PostgreSQL. Every call blocks, so use
 * it on one thread at a time, off the loop. Never for a source database, nor for SQL from outside.
 * On PostgreSQL, statements run only between begin and end. */
#pragma once

#include "agent/db/rows.h"
#include "base/err.h"

#define DB_BLOCKING_SCHEMA "assay"

struct db_blocking;

/* Makes an SQLite file, private to this user, if there is none, but writes nothing to it yet.
 * PostgreSQL is connected to at each begin that finds no connection. */
MUST_USE struct db_blocking *db_blocking_open(const char *url, struct err *err);
void db_blocking_close(struct db_blocking *db);

/* The file's path, or the database's name and host. It holds no secret. */
const char *db_blocking_name(const struct db_blocking *db);
bool db_blocking_is_postgres(const struct db_blocking *db);
/* How long a statement may take on PostgreSQL. Set it before the first begin. */
void db_blocking_set_limit(struct db_blocking *db, unsigned seconds);

/* On SQLite a writer takes its lock at once, so that it never fails halfway for want of it. */
MUST_USE bool db_blocking_begin(struct db_blocking *db, bool writes, struct err *err);
/* Commits if ok and otherwise rolls back. True if it committed. After ERR_UNAVAILABLE it may have
 * committed all the same. */
MUST_USE bool db_blocking_end(struct db_blocking *db, bool ok, struct err *err);

struct db_statement {
    const char *sql;          /* A string literal. */
    const struct str *params; /* For $1, $2 and so on, up to $32. */
    unsigned bytes;           /* Bit N-1 is set if $N is bytes rather than text. */
};

/* If rows is not NULL it gets a reference; the columns are counted but not described. Otherwise
 * the statement may travel with the next, and fail there. */
MUST_USE bool db_blocking_run(struct db_blocking *db, struct db_statement statement,
                              struct db_rows **rows, struct err *err);
/* Runs statements that have no parameters. */
MUST_USE bool db_blocking_script(struct db_blocking *db, const char *sql, struct err *err);
/* Waits until every statement so far has run. */
MUST_USE bool db_blocking_flush(struct db_blocking *db, struct err *err);
/* For a writer: no other gets a lock of this name until the transaction ends. */
MUST_USE bool db_blocking_lock(struct db_blocking *db, struct str name, struct err *err);

/* Outside a transaction. Makes each commit to an SQLite file durable, and lets readers run beside
 * a writer. This changes the file. */
MUST_USE bool db_blocking_make_durable(struct db_blocking *db, struct err *err);
