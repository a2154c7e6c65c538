/* A guard by itself, with no gateway, driver or transaction around it, over the database of
 * tests/cases/sql/trial.sql. For fuzz targets and property tests. */
#pragma once

#include <sqlite3.h>

#include "agent/sql/guard.h"

struct trial {
    enum db_engine engine;
    const struct sql_guard *guard;
    /* Answers the guard's own queries, with one reference. Not needed by the remote guard. */
    struct db_rows *(*ask)(struct str query);
    /* For SQLite's own guard, part of which lives in the connection. */
    sqlite3 *connection;
    /* The rest is trial_open's. */
    struct mirror *mirror;
    struct catalog *catalog;
    struct sql_schema *schema;
    struct sql_config config;
};

void trial_open(struct trial *trial);
void trial_close(struct trial *trial);

/* Gives the text that the engine would get, in the arena; or a NULL ptr if the guard refuses. Also
 * runs the checks, and asserts that neither they nor a refusal name anything hidden unasked. */
struct str trial_judge(struct trial *trial, struct arena *arena, struct str sql);
/* The same, and asserts that nothing refusable can be appended to a query that passes. */
struct str trial_judge_closely(struct trial *trial, struct arena *arena, struct str sql);

/* From lines of cells between bars. An empty cell is NULL. */
struct db_rows *trial_rows(size_t column_count, const char *text);
/* A database in memory that holds trial.sql. */
sqlite3 *trial_sqlite_open(void);
/* The rows of a query that cannot fail. */
struct db_rows *trial_sqlite_rows(sqlite3 *connection, struct str query);
/* Runs every statement of the text, each for a bounded time, and appends its cells or its error. */
void trial_sqlite_run(sqlite3 *connection, struct str sql, struct buf *out);
