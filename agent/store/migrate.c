/* The store's schema. A store at version N has had the first N migrations. Once released, a
 * migration never changes: add another. */
#include <stdio.h>

#include "agent/store/job.h"

static const char *const migrations[] = {
    "CREATE TABLE assay_schema (version INTEGER NOT NULL);"
    "INSERT INTO assay_schema VALUES (0);"
    "CREATE TABLE chats ("
    "  id TEXT PRIMARY KEY,"
    "  owner TEXT NOT NULL,"
    "  title TEXT NOT NULL,"
    "  updated_at TEXT NOT NULL);"
    "CREATE INDEX chats_by_owner ON chats (owner, updated_at);"
    /* The large columns come last, so that reading the others does not page them in. */
    "CREATE TABLE turns ("
    "  chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,"
    "  position INTEGER NOT NULL,"
    "  asked_at TEXT NOT NULL,"
    "  question_id TEXT NOT NULL,"
    "  answer_id TEXT NOT NULL,"
    "  transcript_key TEXT NOT NULL DEFAULT '',"
    "  starts_transcript INTEGER NOT NULL DEFAULT 0,"
    "  is_private INTEGER NOT NULL DEFAULT 0,"
    "  question TEXT NOT NULL,"
    "  pending TEXT NOT NULL DEFAULT '',"
    "  metadata TEXT NOT NULL DEFAULT '',"
    "  results TEXT NOT NULL DEFAULT '',"
    "  recap TEXT NOT NULL DEFAULT '',"
    "  transcript TEXT NOT NULL DEFAULT '',"
    "  parts TEXT NOT NULL DEFAULT '',"
    "  PRIMARY KEY (chat_id, position));",
};

static bool read_number(struct db_blocking *db, const char *sql, uint64_t *number, struct err *err)
{
    struct db_rows *rows = NULL;

    if (!db_blocking_run(db, sql, NULL, &rows, err))
        return false;

    bool ok = rows->row_count == 1 && str_to_u64(db_cell(rows, 0, 0), number);
    db_rows_unref(rows);
    return ok || err_set(err, ERR_INTERNAL, "its schema version is damaged");
}

/* Refuses a file that is not ours to change. */
static bool read_version(struct db_blocking *db, const char *path, uint64_t *version,
                         struct err *err)
{
    uint64_t objects = 0, ours = 0;

    *version = 0;
    if (!read_number(db, "SELECT count(*) FROM sqlite_schema", &objects, err) ||
        !read_number(db, "SELECT count(*) FROM sqlite_schema WHERE name = 'assay_schema'", &ours,
                     err) ||
        (ours && !read_number(db, "SELECT version FROM assay_schema", version, err)))
        return false;
    if (objects && !ours) {
        err_set(err, ERR_INVALID, "%s is a database of something else, not Assay's store", path);
        return err_hint(err, "Set ASSAY_STORE to a file of Assay's own.");
    }
    if (*version > ARRAY_LEN(migrations)) {
        err_set(err, ERR_INVALID,
                "the store %s has schema version %llu, and this Assay knows versions up to %zu",
                path, (unsigned long long)*version, ARRAY_LEN(migrations));
        return err_hint(err, "It was written by a newer Assay: upgrade, or set ASSAY_STORE.");
    }
    return true;
}

static bool apply_missing(struct db_blocking *db, const char *path, struct err *err)
{
    uint64_t version;
    char latest[24];

    /* Read again under the lock: another process may have got here first. */
    if (!read_version(db, path, &version, err))
        return false;
    for (; version < ARRAY_LEN(migrations); version++) {
        if (!db_blocking_script(db, migrations[version], err))
            return false;
    }
    snprintf(latest, sizeof(latest), "%zu", ARRAY_LEN(migrations));
    return db_blocking_run(db, "UPDATE assay_schema SET version = $1",
                           (struct str[]){ str_of(latest) }, NULL, err);
}

bool store_migrate(struct db_blocking *db, const char *path, struct err *err)
{
    uint64_t version = 0;

    if (!db_blocking_begin(db, false, err) ||
        !db_blocking_end(db, read_version(db, path, &version, err), err) ||
        !db_blocking_make_durable(db, err))
        return false;
    return version == ARRAY_LEN(migrations) ||
           (db_blocking_begin(db, true, err) &&
            db_blocking_end(db, apply_missing(db, path, err), err));
}
