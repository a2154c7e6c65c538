#include "agent/db/sqlite_worker/source.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "agent/db/sqlite_worker/policy.h"

static bool unreadable(const struct source *source, const char *reason, struct err *err)
{
    err_set(err, ERR_UNAVAILABLE, "cannot read the SQLite file %s: %s", source->path, reason);
    return err_hint(err, "Check the path in DATABASE_URL, and the file's permissions.");
}

bool source_explain(const struct source *source, struct err *err)
{
    const char *message = sqlite3_errmsg(source->db);

    switch (sqlite3_extended_errcode(source->db)) {
    case SQLITE_FULL:
    case SQLITE_IOERR_WRITE:
        err_set(err, ERR_TOO_LARGE,
                "the query's temporary files have filled the disk, or one has reached %zu GiB",
                SOURCE_TEMP_FILE_LIMIT / (KIB * MIB));
        return err_hint(err, "Sort or group fewer rows, or make room in /var/tmp.");
    case SQLITE_READONLY_ROLLBACK:
        unreadable(source, "a program stopped halfway through writing to it", err);
        return err_hint(err,
                        "Open it once with write access, as with sqlite3, to undo that write.");
    default:
        break;
    }
    switch (sqlite3_errcode(source->db)) {
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
        err_set(err, ERR_TOO_LARGE, "the query needs more than %zu MiB of memory",
                SOURCE_HEAP_LIMIT / MIB);
        return err_hint(err, "Build smaller values, or work on fewer rows.");
    case SQLITE_BUSY:
        err_set(err, ERR_TIMEOUT, "the query waited too long for the SQLite file, which is locked");
        return err_hint(err, "Try again once the program that writes to it has finished.");
    case SQLITE_CANTOPEN:
    case SQLITE_CORRUPT:
    case SQLITE_IOERR:
    case SQLITE_NOTADB:
    case SQLITE_READONLY:
        return unreadable(source, message, err);
    default:
        return err_set(err, ERR_SQL, "%s", message);
    }
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool has_wal(const struct source *source)
{
    const char *wal = sqlite3_filename_wal(sqlite3_db_filename(source->db, "main"));

    return wal && access(wal, F_OK) == 0;
}

/* SQLite notices neither a new file under the old name nor, always, one copied over it. */
static bool has_changed(const struct source *source)
{
    const struct stat *then = &source->opened_as;
    struct stat now;

    return stat(source->path, &now) < 0 || now.st_dev != then->st_dev ||
           now.st_ino != then->st_ino || now.st_size != then->st_size ||
           !same_time(now.st_ctim, then->st_ctim) || (source->unlocked && has_wal(source));
}

static void close_file(struct source *source)
{
    prepared_clear(&source->prepared);
    mirror_free(source->mirror);
    sqlite3_finalize(source->snapshot);
    sqlite3_close(source->db);
    *source = (struct source){ .path = source->path };
}

static bool take_snapshot(struct source *source, unsigned lock_wait_ms)
{
    sqlite3_busy_timeout(source->db, (int)lock_wait_ms);
    if ((!source->snapshot && sqlite3_prepare_v2(source->db, "PRAGMA schema_version", -1,
                                                 &source->snapshot, NULL) != SQLITE_OK) ||
        sqlite3_step(source->snapshot) != SQLITE_ROW)
        return false;
    if (stat(source->path, &source->locked_as) < 0)
        source->locked_as = source->opened_as;
    return true;
}

static bool open_connection(struct source *source, unsigned lock_wait_ms)
{
    struct buf uri = { 0 };

    buf_puts(&uri, "file:");
    for (const unsigned char *c = (const unsigned char *)source->path; *c; c++)
        buf_printf(&uri, isalnum(*c) ? "%c" : "%%%02X", *c);
    if (source->unlocked)
        buf_puts(&uri, "?immutable=1");

    int status =
        sqlite3_open_v2(buf_cstr(&uri), &source->db,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buf_free(&uri);
    if (status != SQLITE_OK)
        return false;
    policy_apply(source->db);
    sqlite3_limit(source->db, SQLITE_LIMIT_LENGTH, SOURCE_HEAP_LIMIT);
    return take_snapshot(source, lock_wait_ms);
}

/* A WAL database in a read-only folder, where its lock files cannot be made. With no log beside
 * it, nobody has it open and the file is whole. */
static bool cannot_be_locked(const struct source *source)
{
    bool folder_is_read_only = sqlite3_extended_errcode(source->db) == SQLITE_READONLY_DIRECTORY ||
                               sqlite3_errcode(source->db) == SQLITE_CANTOPEN;

    return folder_is_read_only && access(source->path, R_OK) == 0 && !has_wal(source);
}

static bool open_file(struct source *source, unsigned lock_wait_ms, struct err *err)
{
    if (stat(source->path, &source->opened_as) < 0)
        return unreadable(source, strerror(errno), err);
    if (!S_ISREG(source->opened_as.st_mode))
        return unreadable(source, "it is not a file", err);

    bool ok = open_connection(source, lock_wait_ms);
    if (!ok && cannot_be_locked(source)) {
        sqlite3_finalize(source->snapshot);
        sqlite3_close(source->db);
        source->snapshot = NULL;
        source->unlocked = true;
        ok = open_connection(source, lock_wait_ms);
    }
    if (ok) {
        source->schema_version = sqlite3_column_int(source->snapshot, 0);
        source->mirror = mirror_new(source->db);
    }
    return source->mirror || source_explain(source, err);
}

bool source_begin(struct source *source, unsigned lock_wait_ms, struct err *err)
{
    if (source->mirror && !has_changed(source)) {
        if (take_snapshot(source, lock_wait_ms)) {
            if (sqlite3_column_int(source->snapshot, 0) == source->schema_version)
                return true;
        } else if (sqlite3_errcode(source->db) == SQLITE_BUSY) {
            return source_explain(source, err);
        }
    }
    close_file(source);
    return open_file(source, lock_wait_ms, err);
}

void source_end(struct source *source)
{
    sqlite3_reset(source->snapshot);
}

/* The lock keeps SQLite's own writers out, but not a program like cp. With a log, they may write.
 */
static bool was_overwritten(const struct source *source)
{
    const struct stat *then = &source->locked_as;
    struct stat now;

    return stat(source->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino &&
           (now.st_size != then->st_size || !same_time(now.st_mtim, then->st_mtim)) &&
           !has_wal(source);
}

bool source_check_steady(const struct source *source, struct err *err)
{
    if (!(source->unlocked ? has_changed(source) : was_overwritten(source)))
        return true;
    err_set(err, ERR_BUSY, "the SQLite file changed while it was being read");
    return err_hint(err, "Try again.");
}
