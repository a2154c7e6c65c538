#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <time.h>
#include <unistd.h>

#include "agent/db/blocking_engine.h"
#include "agent/db/url.h"
#include "base/file.h"
#include "base/map.h"

#define LOCK_WAIT_MS 5000
#define LOCK_RETRY_MS 10

struct file {
    struct db_blocking db;
    sqlite3 *handle;
    struct map statements;
};

static sqlite3 *handle_of(struct db_blocking *db)
{
    return ((struct file *)db)->handle;
}

static bool fail(struct db_blocking *db, struct err *err)
{
    int code = sqlite3_errcode(handle_of(db));
    bool may_pass = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;

    err_set(err,
            code == SQLITE_BUSY ? ERR_BUSY
            : may_pass          ? ERR_UNAVAILABLE
                                : ERR_INTERNAL,
            "the store %s failed: %s", db->name.ptr, sqlite3_errmsg(handle_of(db)));
    if (code == SQLITE_BUSY)
        return err_hint(err, "Another program is writing to it. Try again.");
    return err_hint(err, "Check that ASSAY_STORE names Assay's own file, on a disk that is "
                         "writable and has room.");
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

static void now_ms(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct timespec now;

    (void)count;
    (void)arguments;
    clock_gettime(CLOCK_REALTIME, &now);
    sqlite3_result_int64(context, (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

static bool open_file(struct db_blocking *db, struct str address, struct err *err)
{
    struct file *file = (struct file *)db;

    db->name = arena_copy(&db->arena, db_url_file(address));
    if (!str_is(db->name, ":memory:") && !create_private(db->name.ptr, err))
        return err_hint(err,
                        "Set ASSAY_STORE to sqlite:PATH, in a folder that Assay may write to.");
    if (sqlite3_open_v2(db->name.ptr, &file->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) ||
        sqlite3_create_function(file->handle, "now_ms", 0, SQLITE_UTF8, NULL, now_ms, NULL, NULL))
        return fail(db, err);
    sqlite3_busy_timeout(file->handle, LOCK_WAIT_MS);
    return true;
}

static void close_file(struct db_blocking *db)
{
    sqlite3 *handle = handle_of(db);

    for (sqlite3_stmt *statement; handle && (statement = sqlite3_next_stmt(handle, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(handle);
}

static bool run_script(struct db_blocking *db, const char *sql, struct err *err)
{
    return sqlite3_exec(handle_of(db), sql, NULL, NULL, NULL) == SQLITE_OK || fail(db, err);
}

static sqlite3_stmt *prepare(struct db_blocking *db, const char *sql)
{
    void **cached = map_at(&db->arena, &((struct file *)db)->statements, str_of(sql));
    sqlite3_stmt *statement = *cached;

    if (!statement)
        sqlite3_prepare_v3(handle_of(db), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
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

static bool run(struct db_blocking *db, struct db_statement given, struct db_rows **rows,
                struct err *err)
{
    sqlite3_stmt *statement = prepare(db, given.sql);

    if (!statement)
        return fail(db, err);

    struct db_rows *found = rows ? db_rows_new() : NULL;
    int status = given.params ? bind_params(statement, given.params, given.bytes) : SQLITE_OK;
    if (found)
        found->column_count = (size_t)sqlite3_column_count(statement);
    if (status == SQLITE_OK) {
        while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
            if (found)
                add_row(found, statement);
        }
    }
    bool ok = status == SQLITE_DONE || fail(db, err);
    sqlite3_reset(statement);
    if (ok && rows)
        *rows = found;
    else
        db_rows_unref(found);
    return ok;
}

static bool begin(struct db_blocking *db, bool writes, struct err *err)
{
    return run(db, (struct db_statement){ writes ? "BEGIN IMMEDIATE" : "BEGIN" }, NULL, err);
}

static bool end(struct db_blocking *db, bool ok, struct err *err)
{
    if (ok && run(db, (struct db_statement){ "COMMIT" }, NULL, err))
        return true;
    /* Fails harmlessly where the error has ended the transaction already. */
    sqlite3_exec(handle_of(db), "ROLLBACK", NULL, NULL, NULL);
    return false;
}

static bool make_durable(struct db_blocking *db, struct err *err)
{
    /* Changing the journal mode does not wait for a lock as other statements do. */
    for (int waited = 0; !run_script(db, "PRAGMA journal_mode = WAL", err);
         waited += LOCK_RETRY_MS) {
        if (err->code != ERR_BUSY || waited >= LOCK_WAIT_MS)
            return false;
        sqlite3_sleep(LOCK_RETRY_MS);
    }
    return run_script(db, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", err);
}

const struct blocking_engine blocking_sqlite = {
    .size = sizeof(struct file),
    .open = open_file,
    .close = close_file,
    .begin = begin,
    .end = end,
    .run = run,
    .script = run_script,
    .make_durable = make_durable,
};
