#include "agent/db/blocking.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"

#define LOCK_WAIT_MS 5000
#define LOCK_RETRY_MS 10

struct db_blocking {
    sqlite3 *handle;
    struct str path;
    struct map statements;
    struct arena arena;
};

static bool fail(struct db_blocking *db, struct err *err)
{
    return err_set(err, ERR_INTERNAL, "%s: %s", db->path.ptr, sqlite3_errmsg(db->handle));
}

/* SQLite would make the file readable by all, and gives its journal the file's mode. */
static bool create_private(const char *path, struct err *err)
{
    if (!file_make_parents(path, 0700, err))
        return false;

    int fd = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    return fd >= 0 || errno == EEXIST || err_sys(err, "create %s", path);
}

struct db_blocking *db_blocking_open(const char *path, struct err *err)
{
    if (strcmp(path, ":memory:") != 0 && !create_private(path, err))
        return NULL;

    struct db_blocking *db = NEW(struct db_blocking);
    db->path = arena_copy(&db->arena, str_of(path));
    if (sqlite3_open_v2(path, &db->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)) {
        fail(db, err);
        db_blocking_close(db);
        return NULL;
    }
    sqlite3_busy_timeout(db->handle, LOCK_WAIT_MS);
    return db;
}

void db_blocking_close(struct db_blocking *db)
{
    if (!db)
        return;
    for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(db->handle, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(db->handle);
    arena_free(&db->arena);
    free(db);
}

bool db_blocking_script(struct db_blocking *db, const char *sql, struct err *err)
{
    return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK || fail(db, err);
}

static sqlite3_stmt *prepare(struct db_blocking *db, const char *sql)
{
    void **cached = map_at(&db->arena, &db->statements, str_of(sql));
    sqlite3_stmt *statement = *cached;

    if (!statement)
        sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    return *cached = statement;
}

static int bind_params(sqlite3_stmt *statement, const struct str *params, unsigned bytes)
{
    int status = SQLITE_OK;

    /* SQLite numbers parameters by first appearance, and takes $2 for a mere name. */
    for (int i = 1; status == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++) {
        long index = strtol(sqlite3_bind_parameter_name(statement, i) + 1, NULL, 10) - 1;
        const char *value = params[index].ptr ? params[index].ptr : "";
        size_t len = params[index].len;

        status = bytes >> index & 1
                     ? sqlite3_bind_blob64(statement, i, value, len, SQLITE_STATIC)
                     : sqlite3_bind_text64(statement, i, value, len, SQLITE_STATIC, SQLITE_UTF8);
    }
    return status;
}

static void add_row(struct db_rows *rows, sqlite3_stmt *statement)
{
    size_t cell_count = rows->row_count++ * rows->column_count;

    for (int i = 0; i < (int)rows->column_count; i++) {
        struct str cell = { .ptr = (const char *)sqlite3_column_text(statement, i) };

        cell.len = (size_t)sqlite3_column_bytes(statement, i);
        *ARENA_PUSH(&rows->arena, rows->cells, cell_count) =
            cell.ptr ? arena_copy(&rows->arena, cell) : cell;
    }
}

bool db_blocking_run(struct db_blocking *db, struct db_statement given, struct db_rows **rows,
                     struct err *err)
{
    sqlite3_stmt *statement = prepare(db, given.sql);

    if (!statement)
        return fail(db, err);

    struct db_rows *found = db_rows_new();
    int status = given.params ? bind_params(statement, given.params, given.bytes) : SQLITE_OK;
    found->column_count = (size_t)sqlite3_column_count(statement);
    if (status == SQLITE_OK) {
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            add_row(found, statement);
    }
    bool ok = status == SQLITE_DONE || fail(db, err);
    sqlite3_reset(statement);
    if (ok && rows)
        *rows = db_rows_ref(found);
    db_rows_unref(found);
    return ok;
}

const char *db_blocking_name(const struct db_blocking *db)
{
    return db->path.ptr;
}

/* Each statement has run already. */
bool db_blocking_flush(struct db_blocking *db, struct err *err)
{
    (void)db;
    (void)err;
    return true;
}

/* There is only one writer. */
bool db_blocking_lock(struct db_blocking *db, struct str name, struct err *err)
{
    (void)db;
    (void)name;
    (void)err;
    return true;
}

bool db_blocking_begin(struct db_blocking *db, bool writes, struct err *err)
{
    return db_blocking_run(db, (struct db_statement){ writes ? "BEGIN IMMEDIATE" : "BEGIN" }, NULL,
                           err);
}

bool db_blocking_end(struct db_blocking *db, bool ok, struct err *err)
{
    if (ok && db_blocking_run(db, (struct db_statement){ "COMMIT" }, NULL, err))
        return true;
    /* Fails harmlessly where the error has ended the transaction already. */
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool db_blocking_make_durable(struct db_blocking *db, struct err *err)
{
    /* Changing the journal mode does not wait for a lock as other statements do. */
    for (int waited = 0; !db_blocking_script(db, "PRAGMA journal_mode = WAL", err);
         waited += LOCK_RETRY_MS) {
        if (sqlite3_errcode(db->handle) != SQLITE_BUSY || waited >= LOCK_WAIT_MS)
            return false;
        sqlite3_sleep(LOCK_RETRY_MS);
    }
    return db_blocking_script(db, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", err);
}
