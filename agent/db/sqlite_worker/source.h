/* The database file, open for reading only, and opened afresh whenever it has changed. */
#pragma once

#include <sqlite3.h>
#include <sys/stat.h>

#include "agent/db/sqlite_worker/prepared.h"

#define SOURCE_HEAP_LIMIT (512 * MIB)
/* Sorts and materialised subqueries spill into temporary files. */
#define SOURCE_TEMP_FILE_LIMIT (4096 * MIB)

struct source {
    const char *path;
    sqlite3 *db;
    struct mirror *mirror;
    struct prepared_set prepared;
    sqlite3_stmt *snapshot; /* Left on its row, it holds the read transaction. */
    struct stat opened_as, locked_as;
    int schema_version;
    bool unlocked; /* Read as an immutable file. */
};

/* Until source_end, the schema and the rows stand still, so what is vetted is what runs. */
MUST_USE bool source_begin(struct source *source, unsigned lock_wait_ms, struct err *err);
void source_end(struct source *source);
/* Fails if the rows read since source_begin cannot be trusted. */
MUST_USE bool source_check_steady(const struct source *source, struct err *err);
/* Fills err from the connection's last failure, and returns false. */
bool source_explain(const struct source *source, struct err *err);
