/* The store's schema. A store at version N has had the first N migrations. Once released, a
 * migration never changes: add another. */
#include <stdio.h>

#include "agent/store/state.h"
#include "base/embedded.h"

extern const struct embedded_folder embedded_migrations;

static bool apply(struct db_blocking *db, const struct embedded_file *migration, struct err *err)
{
    struct str rest = embedded_text(migration), before, word;
    struct buf sql = { 0 };

    while (str_cut(rest, '{', &before, &rest)) {
        str_cut(rest, '}', &word, &rest);
        buf_add(&sql, before);
        buf_puts(&sql, str_is(word, "serial") ? "INTEGER PRIMARY KEY" : "BLOB");
    }
    buf_add(&sql, before);

    bool ok = db_blocking_script(db, buf_cstr(&sql), err);
    buf_free(&sql);
    return ok;
}

static bool read_number(struct db_blocking *db, const char *sql, uint64_t *number, struct err *err)
{
    struct db_rows *rows = NULL;

    if (!db_blocking_run(db, (struct db_statement){ sql }, &rows, err))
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
    if (*version > embedded_migrations.count) {
        err_set(err, ERR_INVALID,
                "the store %s has schema version %llu, and this Assay knows versions up to %zu",
                path, (unsigned long long)*version, embedded_migrations.count);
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
    for (; version < embedded_migrations.count; version++) {
        if (!apply(db, &embedded_migrations.files[version], err))
            return false;
    }
    snprintf(latest, sizeof(latest), "%zu", embedded_migrations.count);
    return db_blocking_run(db,
                           (struct db_statement){ "UPDATE assay_schema SET version = $1",
                                                  (struct str[]){ str_of(latest) } },
                           NULL, err);
}

bool store_migrate(struct db_blocking *db, struct err *err)
{
    const char *path = db_blocking_name(db);
    uint64_t version = 0;

    if (!db_blocking_begin(db, false, err) ||
        !db_blocking_end(db, read_version(db, path, &version, err), err) ||
        !db_blocking_make_durable(db, err))
        return false;
    return version == embedded_migrations.count ||
           (db_blocking_begin(db, true, err) &&
            db_blocking_end(db, apply_missing(db, path, err), err));
}
