/* assay-sqlite: runs queries on one SQLite file for the service, which kills it to end one. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "agent/db/db.h"
#include "agent/db/sqlite_worker/allowed.h"
#include "agent/db/sqlite_worker/policy.h"
#include "agent/db/sqlite_worker/protocol.h"
#include "agent/db/sqlite_worker/source.h"
#include "agent/db/sqlite_worker/text.h"
#include "agent/db/sqlite_worker/values.h"
#include "base/fd.h"
#include "base/wire.h"

/* Large, since each message wakes the service, but within what the socket takes at once. */
#define ROWS_MESSAGE_SIZE (256 * KIB)

struct worker {
    struct source source;
    struct allowed allowed;
    struct buf incoming;
    struct buf message;
    struct buf scratch;
    struct arena arena; /* For one request. */
};

struct job {
    const char *sql;
    struct db_limits limits;
    bool vet;
    uint64_t vet_rules;
    bool explain;
    bool is_vetted; /* From here on it reads rows. */
    bool in_chunks; /* The limit on bytes is then for each row. */
    struct prepared *prepared;
    sqlite3_stmt *plan;
    sqlite3_stmt *statement; /* The one whose rows are sent. */
    int column_count;
    struct value_shapes *shapes;
};

static void begin_reply(struct buf *message, enum reply type)
{
    wire_begin(message);
    wire_put_u32(message, type);
}

static void send_reply(struct buf *message)
{
    if (!wire_send(message))
        _exit(EXIT_SUCCESS);
}

static struct wire_reader receive(struct worker *worker)
{
    struct wire_reader reader;

    /* A blocked read would also be woken, for nothing, each time the service takes a reply. */
    poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, -1);
    if (!wire_receive(&worker->incoming, &reader))
        _exit(EXIT_SUCCESS);
    return reader;
}

static bool explain_failure(const struct worker *worker, const struct job *job, struct err *err)
{
    if (policy_denied(err))
        return false;
    source_explain(&worker->source, err);
    if (!job->statement)
        err->position = text_position(job->sql, sqlite3_error_offset(worker->source.db));
    return false;
}

static bool prepare(struct worker *worker, struct job *job, struct err *err)
{
    struct prepared *prepared = job->prepared = prepared_for(&worker->source.prepared, job->sql);
    const char *tail;

    job->statement = prepared->statement;
    if (job->statement)
        return true;
    if (sqlite3_prepare_v2(worker->source.db, job->sql, -1, &job->statement, &tail) != SQLITE_OK)
        return explain_failure(worker, job, err);
    prepared->statement = job->statement;
    return policy_check_prepared(job->statement, tail, err);
}

static bool prepare_plan(struct worker *worker, struct job *job, struct err *err)
{
    struct str sql =
        arena_printf(&worker->arena, "EXPLAIN QUERY PLAN %s", text_skip_filler(job->sql));
    int status = sqlite3_prepare_v2(worker->source.db, sql.ptr, -1, &job->plan, NULL);

    job->statement = job->plan;
    return status == SQLITE_OK || explain_failure(worker, job, err);
}

static bool service_allows(struct worker *worker, const struct job *job)
{
    const struct mirror_reads *reads = &job->prepared->reads;

    if (allowed_covers(&worker->allowed, job->vet_rules, reads))
        return true;
    begin_reply(&worker->message, REPLY_READS);
    for (size_t i = 0; i < reads->count; i++)
        allowed_write_read(&worker->message, &reads->items[i]);
    send_reply(&worker->message);

    struct wire_reader verdict = receive(worker);
    if (!wire_get_u32(&verdict))
        return false;
    allowed_add(&worker->allowed, job->vet_rules, reads);
    return true;
}

static void begin_result_reply(struct buf *message, enum reply type, const struct job *job)
{
    begin_reply(message, type);
    wire_put_u32(message, (uint32_t)job->column_count);
}

static void write_end(struct buf *message, enum reply type, const struct job *job, bool has_more)
{
    begin_result_reply(message, type, job);
    wire_put_u32(message, has_more);
    for (int i = 0; i < job->column_count; i++) {
        const char *declared = sqlite3_column_decltype(job->statement, i);

        wire_put_str(message, str_of(sqlite3_column_name(job->statement, i)));
        wire_put_str(message, str_of(value_type_name(declared, job->shapes[i].kept)));
        wire_put_u32(message, value_kind(declared, job->shapes[i].kept));
    }
}

static void end_chunk(struct worker *worker, const struct job *job)
{
    write_end(&worker->message, REPLY_CHUNK, job, false);
    send_reply(&worker->message);
    receive(worker);
}

/* Leaves the last replies ended but unsent. */
static bool send_rows(struct worker *worker, struct job *job, struct err *err)
{
    struct buf *message = &worker->message;
    size_t room = job->limits.max_bytes;
    int status;

    job->column_count = sqlite3_column_count(job->statement);
    job->shapes = ARENA_NEW(&worker->arena, struct value_shapes, job->column_count);
    begin_result_reply(message, REPLY_ROWS, job);
    for (size_t rows = 0; (status = sqlite3_step(job->statement)) == SQLITE_ROW; rows++) {
        if (job->in_chunks)
            room = job->limits.max_bytes;
        if (rows == job->limits.max_rows ||
            !values_add_row(message, job->statement, job->column_count, job->shapes, &room,
                            &worker->scratch))
            break;
        if (message->len >= ROWS_MESSAGE_SIZE) {
            if (!source_check_steady(&worker->source, err))
                return false;
            send_reply(message);
            if (job->in_chunks)
                end_chunk(worker, job);
            begin_result_reply(message, REPLY_ROWS, job);
        }
    }
    if (!source_check_steady(&worker->source, err))
        return false;
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        return explain_failure(worker, job, err);
    /* In one write with the last rows, so that the service wakes once. */
    write_end(&worker->scratch, REPLY_END, job, status == SQLITE_ROW);
    wire_end(message);
    buf_add(message, wire_end(&worker->scratch));
    return true;
}

static bool run(struct worker *worker, struct job *job, struct err *err)
{
    /* Shorter than the time limit, so that a lock is named as the cause. */
    unsigned lock_wait_ms = job->limits.timeout_ms - job->limits.timeout_ms / 5;

    if (!policy_check_start(job->sql, err) || !source_begin(&worker->source, lock_wait_ms, err) ||
        !prepare(worker, job, err))
        return false;
    if ((job->vet || strchr(job->sql, '"')) &&
        !prepared_trace(job->prepared, worker->source.mirror, err))
        return false;
    if (job->vet && !service_allows(worker, job))
        return err_set(err, ERR_REFUSED, "the statement may not read that");
    job->is_vetted = job->vet;
    return (!job->explain || prepare_plan(worker, job, err)) && send_rows(worker, job, err);
}

static void write_error(struct buf *message, const struct job *job, const struct err *err)
{
    begin_reply(message, REPLY_ERROR);
    wire_put_u32(message, err->code);
    wire_put_u32(message, (uint32_t)err->position);
    wire_put_u32(message, job->is_vetted);
    wire_put_str(message, str_of(err->message));
    wire_put_str(message, str_of(err->hint));
    wire_end(message);
}

static void serve_one(struct worker *worker)
{
    struct wire_reader request = receive(worker);
    struct job job = { 0 };
    struct err err;

    job.limits.max_rows = wire_get_u64(&request);
    job.limits.max_bytes = wire_get_u64(&request);
    job.limits.timeout_ms = wire_get_u32(&request);
    job.vet = wire_get_u32(&request);
    job.vet_rules = wire_get_u64(&request);
    job.explain = wire_get_u32(&request);
    job.in_chunks = wire_get_u32(&request);
    job.sql = arena_copy(&worker->arena, wire_get_str(&request)).ptr;

    bool ok = run(worker, &job, &err);
    if (!ok)
        write_error(&worker->message, &job, &err);
    sqlite3_finalize(job.plan);
    if (job.prepared)
        prepared_release(job.prepared, ok);
    source_end(&worker->source);
    if (!fd_write_all(STDOUT_FILENO, buf_str(&worker->message)))
        _exit(EXIT_SUCCESS);
    arena_reset(&worker->arena);
}

int main(int argc, char **argv)
{
    static struct worker worker;

    if (argc != 3) {
        fputs("assay-sqlite is started by assay; it is not a command of its own\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ SOURCE_TEMP_FILE_LIMIT, SOURCE_TEMP_FILE_LIMIT });
    signal(SIGXFSZ, SIG_IGN);
    setenv("TZ", argv[2], true);
    tzset();
    setsockopt(STDOUT_FILENO, SOL_SOCKET, SO_SNDBUF, &(int){ ROWS_MESSAGE_SIZE }, sizeof(int));
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_hard_heap_limit64(SOURCE_HEAP_LIMIT);

    worker.source.path = argv[1];
    for (;;)
        serve_one(&worker);
}
