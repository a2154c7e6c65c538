/* The SQLite driver. Each session is a helper process, because only killing one bounds the time
 * and memory of a statement. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/db/driver.h"
#include "agent/db/sqlite/replies.h"
#include "agent/db/url.h"
#include "base/child.h"

#define ZONE_FOLDER "/usr/share/zoneinfo"
#define MAX_MESSAGE (1024 * MIB)

struct file {
    const char *path;
    const char *time_zone;
};

struct session {
    struct db_slot slot;
    struct child *worker;
    const struct db_request *request; /* NULL while idle. */
    void *vet_ctx;
    struct err refusal; /* From vet; reported once the worker has let go of the file. */
    struct sqlite_replies replies;
    struct buf message;
};

static void become_idle(struct session *session)
{
    session->request = NULL;
    sqlite_replies_free(&session->replies);
}

static void finish(struct session *session, struct db_rows *rows, const struct err *err)
{
    become_idle(session);
    db_slot_finish(&session->slot, rows, rows ? NULL : err);
}

static void session_reset(struct db_slot *slot)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    child_close(session->worker);
    session->worker = NULL;
    buf_free(&session->message);
    become_idle(session);
}

static void on_worker_lost(void *ctx, const char *how)
{
    struct session *session = ctx;
    bool was_running = session->request;
    struct err err;

    session_reset(&session->slot);
    if (was_running) {
        err_set(&err, ERR_UNAVAILABLE, "the process that reads the SQLite file %s", how);
        err_hint(&err, "Try again; if it keeps happening, check the file and the free memory.");
        finish(session, NULL, &err);
    }
}

static void send_verdict(struct session *session, bool allowed)
{
    wire_begin(&session->message);
    wire_put_u32(&session->message, allowed);
    child_send(session->worker, &session->message);
}

static void vet_reads(struct session *session)
{
    const struct db_request *request = session->request;
    const struct sqlite_replies *replies = &session->replies;
    struct err err = { .code = ERR_REFUSED };
    struct arena arena = replies->arena;

    /* The callback may cancel the request, and must keep its reads even then. */
    session->replies.arena = (struct arena){ 0 };
    bool allowed = request->vet(session->vet_ctx, replies->reads, replies->read_count, &err);
    arena_free(&arena);
    if (session->request != request)
        return;
    send_verdict(session, allowed);
    if (!allowed)
        session->refusal = err;
}

static void on_message(void *ctx, struct wire_reader *message)
{
    struct session *session = ctx;
    struct sqlite_replies *replies = &session->replies;

    switch (session->request ? sqlite_replies_read(replies, message) : NEWS_MALFORMED) {
    case NEWS_UNFINISHED:
        break;
    case NEWS_READS:
        vet_reads(session);
        break;
    case NEWS_CHUNK:
        db_slot_offer(&session->slot, collector_chunk(&replies->collector));
        break;
    case NEWS_OVER:
        finish(session, replies->rows,
               session->refusal.code == ERR_NONE ? &replies->err : &session->refusal);
        break;
    case NEWS_MALFORMED:
        on_worker_lost(session, "sent a malformed reply");
        break;
    }
}

static bool start_worker(struct session *session, struct err *err)
{
    const struct file *file = session->slot.source->state;
    struct child_options options = {
        .program = "assay-sqlite",
        .args = (const char *[]){ file->path, file->time_zone, NULL },
        .max_message = MAX_MESSAGE,
        .on_message = on_message,
        .on_exit = on_worker_lost,
        .ctx = session,
    };

    session->worker = child_spawn(session->slot.source->loop, &options, err);
    return session->worker;
}

static void session_run(struct db_slot *slot, const struct db_request *request, void *ctx)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);
    struct buf *message = &session->message;
    struct err err;

    if (!session->worker && !start_worker(session, &err)) {
        finish(session, NULL, &err);
        return;
    }
    session->request = request;
    session->vet_ctx = ctx;
    session->refusal.code = ERR_NONE;
    sqlite_replies_start(&session->replies, request);
    db_slot_await(slot, DB_AWAIT_HELPER);

    wire_begin(message);
    wire_put_u64(message, request->limits.max_rows);
    wire_put_u64(message, request->limits.max_bytes);
    wire_put_u32(message, request->limits.timeout_ms);
    wire_put_u32(message, request->vet != NULL);
    wire_put_u64(message, request->vet_rules);
    wire_put_u32(message, request->explain);
    wire_put_u32(message, request->on_chunk != NULL);
    wire_put_str(message, request->sql);
    child_send(session->worker, message);
}

static void session_resume(struct db_slot *slot)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    sqlite_replies_resume(&session->replies);
    send_verdict(session, true);
}

/* libc takes a zone that it does not know for UTC, without a word. */
static bool check_zone(struct arena *arena, const char *zone, struct err *err)
{
    const char *path = arena_printf(arena, ZONE_FOLDER "/%s", zone).ptr;
    struct stat status;

    if (strcmp(zone, "UTC") == 0 || (stat(path, &status) == 0 && S_ISREG(status.st_mode)))
        return true;
    err_set(err, ERR_INVALID, "there is no time zone \"%s\" in " ZONE_FOLDER, zone);
    return err_hint(err, DB_ZONE_HINT " Zones other than UTC need the tzdata package.");
}

static bool open_source(struct db_source *source, struct str address, struct err *err)
{
    struct arena *arena = &source->arena;
    struct file *file = ARENA_NEW(arena, struct file, 1);
    struct str path = db_url_file(address);
    char folder[PATH_MAX];

    if (path.len == 0) {
        err_set(err, ERR_INVALID, "DATABASE_URL names no SQLite file");
        return err_hint(err, "Write sqlite:PATH.");
    }
    if (str_starts(path, STR("/")))
        file->path = arena_copy(arena, path).ptr;
    else if (getcwd(folder, sizeof(folder)))
        file->path = arena_printf(arena, "%s/%.*s", folder, STR_ARG(path)).ptr;
    else
        return err_sys(err, "find the current folder");
    file->time_zone = source->time_zone ? source->time_zone : "UTC";

    source->state = file;
    source->file = file->path;
    source->name = strrchr(file->path, '/') + 1;
    source->describe_sql =
        arena_printf(arena,
                     "SELECT 'SQLite ' || sqlite_version() AS version, '%s' AS time_zone,"
                     " 'main' AS default_schema,"
                     " unixepoch('now', 'localtime') - unixepoch('now') AS utc_offset,"
                     " NULL AS excess_rights",
                     file->time_zone)
            .ptr;
    return check_zone(arena, file->time_zone, err);
}

const struct db_driver db_sqlite_driver = {
    .engine = DB_SQLITE,
    .name = "sqlite",
    .default_pool_size = 4,
    .session_size = sizeof(struct session),
    .open = open_source,
    .run = session_run,
    .reset = session_reset,
    .resume = session_resume,
};
