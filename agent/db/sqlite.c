/* The SQLite driver. Each session is a helper process, because only killing one bounds the time
 * and memory of a statement. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/db/collector.h"
#include "agent/db/driver.h"
#include "agent/db/sqlite_worker/protocol.h"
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
    struct collector collector;
    struct buf message;
};

static void become_idle(struct session *session)
{
    session->request = NULL;
    collector_discard(&session->collector);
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

static bool receive_reads(struct session *session, struct wire_reader *message)
{
    const struct db_request *request = session->request;
    struct arena arena = { 0 };
    struct db_read *reads = NULL;
    size_t count = 0;
    struct err err = { .code = ERR_REFUSED };

    while (message->rest.len && !message->failed) {
        struct db_read *read = ARENA_PUSH(&arena, reads, count);

        read->table = arena_copy(&arena, wire_get_str(message));
        read->column = arena_copy(&arena, wire_get_str(message));
        read->view = arena_copy(&arena, wire_get_str(message));
        read->view_column = arena_copy(&arena, wire_get_str(message));
    }
    bool valid = request->vet && !message->failed;
    bool allowed = valid && request->vet(session->vet_ctx, reads, count, &err);
    arena_free(&arena);

    /* The callback may have cancelled the request. */
    if (valid && session->request == request) {
        send_verdict(session, allowed);
        if (!allowed)
            session->refusal = err;
    }
    return valid;
}

/* Every message of one result must agree on it. */
static bool receive_column_count(struct db_rows *rows, struct wire_reader *message)
{
    uint32_t count = wire_get_u32(message);

    if (count == 0 || count > INT16_MAX || (rows->column_count && rows->column_count != count))
        return false;
    rows->column_count = count;
    return true;
}

/* The message is copied whole, and the cells point into the copy. */
static bool receive_rows(struct collector *collector, struct wire_reader *message)
{
    if (!receive_column_count(collector->rows, message))
        return false;

    struct wire_reader copy = { .rest = arena_copy(collector_arena(collector), message->rest) };
    size_t count = collector->rows->column_count;
    while (copy.rest.len) {
        struct str *cells = collector_add_cells(collector, count);
        size_t bytes = 0;

        for (size_t i = 0; i < count; i++) {
            cells[i] = wire_get_terminated(&copy);
            bytes += cells[i].len;
        }
        /* The worker keeps to the limits, so a row past them voids the whole result. */
        if (copy.failed || !collector_admit(collector, bytes))
            return false;
    }
    return true;
}

/* Only after the last row is it known that a column holds nothing but 0 and 1. */
static void spell_booleans(struct db_rows *rows)
{
    for (size_t column = 0; column < rows->column_count; column++) {
        if (rows->columns[column].kind != DB_KIND_BOOLEAN)
            continue;
        for (size_t row = 0; row < rows->row_count; row++) {
            struct str *cell = &rows->cells[row * rows->column_count + column];

            if (cell->ptr)
                *cell = str_is(*cell, "0") ? STR("false") : STR("true");
        }
    }
}

static bool receive_columns(struct session *session, struct arena *arena,
                            struct wire_reader *message)
{
    struct db_rows *rows = session->collector.rows;

    if (!receive_column_count(rows, message))
        return false;
    if (wire_get_u32(message))
        collector_cut(&session->collector);
    rows->columns = ARENA_NEW(arena, struct db_column, rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        rows->columns[i].name = arena_copy(arena, wire_get_str(message));
        rows->columns[i].type = arena_copy(arena, wire_get_str(message));

        uint32_t kind = wire_get_u32(message);
        if (message->failed || kind > DB_KIND_BOOLEAN)
            return false;
        rows->columns[i].kind = kind;
    }
    return true;
}

static bool receive_chunk(struct session *session, struct wire_reader *message)
{
    if (!session->request->on_chunk ||
        !receive_columns(session, &session->collector.chunk_text, message))
        return false;

    struct db_rows *chunk = collector_chunk(&session->collector);
    spell_booleans(chunk);
    db_slot_offer(&session->slot, chunk);
    return true;
}

static bool receive_end(struct session *session, struct wire_reader *message)
{
    struct err err;

    if (!receive_columns(session, &session->collector.rows->arena, message))
        return false;

    struct db_rows *rows = collector_take(&session->collector, &err);
    if (rows)
        spell_booleans(rows);
    finish(session, rows, &err);
    return true;
}

static bool receive_error(struct session *session, struct wire_reader *message)
{
    uint32_t code = wire_get_u32(message), position = wire_get_u32(message);
    bool was_vetted = wire_get_u32(message);
    struct str text = wire_get_str(message), hint = wire_get_str(message);
    struct err err;

    if (message->failed || code == ERR_NONE || code > ERR_INTERNAL || position > INT_MAX)
        return false;
    err_set(&err, code, "%.*s", STR_ARG(text));
    err_hint(&err, "%.*s", STR_ARG(hint));
    err.position = (int)position;
    err.quotes_rows = was_vetted && (code == ERR_SQL || code == ERR_REFUSED);
    finish(session, NULL, session->refusal.code == ERR_NONE ? &err : &session->refusal);
    return true;
}

static bool receive(struct session *session, struct wire_reader *message)
{
    switch (wire_get_u32(message)) {
    case REPLY_READS:
        return receive_reads(session, message);
    case REPLY_ROWS:
        return receive_rows(&session->collector, message);
    case REPLY_CHUNK:
        return receive_chunk(session, message);
    case REPLY_END:
        return receive_end(session, message);
    case REPLY_ERROR:
        return receive_error(session, message);
    default:
        return false;
    }
}

static void on_message(void *ctx, struct wire_reader *message)
{
    struct session *session = ctx;

    if (!session->request || !receive(session, message))
        on_worker_lost(session, "sent a malformed reply");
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
    collector_start(&session->collector, request);
    timer_start(session->slot.deadline, request->limits.timeout_ms);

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

    collector_next_chunk(&session->collector);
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
