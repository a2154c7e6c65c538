/* Statements are pipelined, so only one whose rows are wanted costs a round trip. Nothing outlives
 * a transaction (no setting, prepared statement or lock), so a pooler may hand each to any server.
 */
#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "agent/db/blocking_engine.h"
#include "agent/db/blocking_values.h"
#include "agent/db/postgres/dial.h"
#include "base/map.h"
#include "base/timestamp.h"

/* The server's own limit should strike first, since that keeps the connection. */
#define SILENCE_MARGIN_S 2
/* After a failure to connect, queued jobs fail at once rather than each wait its turn to. */
#define REDIAL_AFTER_MS 500

struct server {
    struct db_blocking db;
    struct pg_address address;
    PGconn *conn;
    bool writes;
    size_t unanswered;   /* Statements since the last sync. */
    bool awaits_closing; /* The reply to the last transaction's end is still to be read. */
    uint64_t deadline_ms;
    struct err dial_failure;
    uint64_t redial_at_ms;
};

static uint64_t clock_ms(void)
{
    return uv_hrtime() / NS_PER_MS;
}

/* The driver's messages name the setting of a source. */
static void name_store_setting(char *text, size_t size)
{
    static const char theirs[] = "DATABASE_URL";

    for (char *at; (at = strstr(text, theirs));) {
        char *rest = mem_strdup(at + strlen(theirs));

        snprintf(at, size - (size_t)(at - text), "ASSAY_STORE%s", rest);
        free(rest);
    }
}

static bool blame_store(struct err *err)
{
    name_store_setting(err->message, sizeof(err->message));
    name_store_setting(err->hint, sizeof(err->hint));
    return false;
}

static void disconnect(struct db_blocking *db)
{
    struct server *server = (struct server *)db;

    PQfinish(server->conn);
    server->conn = NULL;
    server->unanswered = 0;
    server->awaits_closing = false;
}

static bool lose(struct server *server, const char *reason, struct err *err)
{
    err_set(err, ERR_UNAVAILABLE, "the connection to the store was lost: %.*s",
            (int)strcspn(reason, "\n"), reason);
    disconnect(&server->db);
    return err_hint(err, "Try again; if it keeps happening, look at PostgreSQL's log.");
}

static bool lose_link(struct server *server, struct err *err)
{
    return lose(server, server->conn ? PQerrorMessage(server->conn) : "it had failed", err);
}

/* Leaves out the detail, which may quote a row. */
static void explain(const PGresult *result, struct err *err)
{
    struct str state = str_of(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    bool is_contended = str_is(state, "57014") || str_is(state, "55P03") || str_is(state, "40P01");
    bool is_down = !state.len || str_starts(state, STR("08")) || str_starts(state, STR("57P")) ||
                   str_starts(state, STR("53")) || str_is(state, "25006");

    err_set(err,
            is_contended ? ERR_BUSY
            : is_down    ? ERR_UNAVAILABLE
                         : ERR_INTERNAL,
            "the store failed: %s", message ? message : "its connection was lost");
    if (str_is(state, "42501"))
        err_hint(err, "Let ASSAY_STORE's user create the schema " DB_BLOCKING_SCHEMA
                      ", or make it that schema's owner.");
    else if (str_is(state, "25006"))
        err_hint(err, "ASSAY_STORE must name a primary server, and a user who may write.");
    else if (err->code != ERR_INTERNAL)
        err_hint(err, "Try again; if it keeps happening, look at PostgreSQL's log.");
}

/* Sends what is queued, until a result can be had without blocking. */
static bool await_result(struct server *server, struct err *err)
{
    for (;;) {
        int unsent = PQflush(server->conn);
        uint64_t now = clock_ms();
        struct pollfd watch = { PQsocket(server->conn), (short)(POLLIN | (unsent ? POLLOUT : 0)) };

        if (unsent < 0)
            return lose_link(server, err);
        if (!PQisBusy(server->conn))
            return true;
        if (now >= server->deadline_ms)
            return lose(server, "it did not answer in time", err);
        if (poll(&watch, 1, (int)(server->deadline_ms - now)) < 0 && errno != EINTR)
            return lose(server, "it cannot be waited for", err);
        if (!PQconsumeInput(server->conn))
            return lose_link(server, err);
    }
}

/* Reads up to the pipeline's sync, or to the end of a script. Gives the last statement's rows. */
static bool collect(struct server *server, struct db_rows **rows, struct err *err)
{
    bool is_script = PQpipelineStatus(server->conn) == PQ_PIPELINE_OFF, ok = true;
    PGresult *last = NULL;

    server->deadline_ms = clock_ms() + (server->db.limit_s + SILENCE_MARGIN_S) * UINT64_C(1000);
    for (bool more = true; more;) {
        if (!await_result(server, err)) {
            ok = false;
            break;
        }

        PGresult *result = PQgetResult(server->conn);
        ExecStatusType status = PQresultStatus(result);
        more = result ? status != PGRES_PIPELINE_SYNC : !is_script;
        if (result && status == PGRES_FATAL_ERROR && ok) {
            explain(result, err);
            ok = false;
        }
        if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) {
            PQclear(last);
            last = result;
        } else {
            PQclear(result);
        }
        /* Also after a failover: the old primary is read-only, and the new one is elsewhere. */
        if (!ok && err->code == ERR_UNAVAILABLE) {
            disconnect(&server->db);
            break;
        }
    }
    if (ok && rows)
        *rows = blocking_read_rows(last);
    PQclear(last);
    return ok;
}

static bool queue(struct server *server, struct db_statement statement, struct err *err)
{
    server->unanswered++;
    return (server->conn && blocking_send(server->conn, statement)) || lose_link(server, err);
}

static bool send_queued(struct server *server, struct err *err)
{
    server->unanswered = 0;
    return (server->conn && PQpipelineSync(server->conn)) || lose_link(server, err);
}

static bool run(struct db_blocking *db, struct db_statement statement, struct db_rows **rows,
                struct err *err)
{
    struct server *server = (struct server *)db;

    return queue(server, statement, err) &&
           (!rows || (send_queued(server, err) && collect(server, rows, err)));
}

static bool flush(struct db_blocking *db, struct err *err)
{
    struct server *server = (struct server *)db;

    return !server->unanswered || (send_queued(server, err) && collect(server, NULL, err));
}

static bool run_script(struct db_blocking *db, const char *sql, struct err *err)
{
    struct server *server = (struct server *)db;

    if (!flush(db, err))
        return false;
    if (!PQexitPipelineMode(server->conn) || !PQsendQuery(server->conn, sql))
        return lose_link(server, err);

    bool ok = collect(server, NULL, err);
    return server->conn && (PQenterPipelineMode(server->conn) || lose_link(server, err)) && ok;
}

static bool lock(struct db_blocking *db, struct str name, struct err *err)
{
    char key[24];

    snprintf(key, sizeof(key), "%lld", (long long)(map_hash(name) >> 1));
    return run(db,
               (struct db_statement){ "SELECT pg_advisory_xact_lock(CAST($1 AS BIGINT))",
                                      (struct str[]){ str_of(key) } },
               NULL, err);
}

static void on_dialled(void *ctx, PGconn *conn, const struct err *err)
{
    struct server *server = ctx;

    server->conn = conn;
    if (err)
        server->dial_failure = *err;
}

static bool check_encoding(struct server *server, struct err *err)
{
    struct str encoding = str_of(PQparameterStatus(server->conn, "server_encoding"));

    if (str_is(encoding, "UTF8") || str_is(encoding, "SQL_ASCII"))
        return true;
    err_set(err, ERR_INVALID, "the store's database is encoded as %.*s, which cannot hold all text",
            STR_ARG(encoding));
    disconnect(&server->db);
    return err_hint(err, "Set ASSAY_STORE to a database that was created with ENCODING 'UTF8'.");
}

/* Runs the sources' own dialler, on a loop that this thread keeps for just as long. */
static bool connect_anew(struct server *server, struct err *err)
{
    uv_loop_t loop;

    if (clock_ms() >= server->redial_at_ms) {
        int status = uv_loop_init(&loop);

        if (status < 0)
            return lose(server, uv_strerror(status), err);
        pg_dial_start(&loop, &server->address, on_dialled, server);
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
        server->redial_at_ms = server->conn ? 0 : clock_ms() + REDIAL_AFTER_MS;
    }
    if (!server->conn) {
        err_set(err, ERR_UNAVAILABLE, "the store is out of reach: %s",
                server->dial_failure.message);
        err_hint(err, "%s", server->dial_failure.hint);
        return blame_store(err);
    }
    if (PQsetnonblocking(server->conn, true) || !PQenterPipelineMode(server->conn))
        return lose_link(server, err);
    return check_encoding(server, err);
}

/* A server says nothing to an idle client, except goodbye. */
static void drop_if_stale(struct server *server)
{
    struct err ignored;

    if (server->awaits_closing && !collect(server, NULL, &ignored))
        disconnect(&server->db);
    server->awaits_closing = false;
    if (server->conn && poll(&(struct pollfd){ PQsocket(server->conn), POLLIN }, 1, 0) > 0)
        disconnect(&server->db);
}

static bool begin(struct db_blocking *db, bool writes, struct err *err)
{
    struct server *server = (struct server *)db;
    char limit[16];
    /* The last keeps a replica that has frozen from holding its locks. */
    struct db_statement settings = {
        "SELECT set_config('search_path', '" DB_BLOCKING_SCHEMA "', true),"
        " set_config('statement_timeout', $1, true),"
        " set_config('idle_in_transaction_session_timeout', $1, true)",
        &(struct str){ limit, (size_t)snprintf(limit, sizeof(limit), "%us", db->limit_s) },
    };

    server->writes = writes;
    drop_if_stale(server);
    return (server->conn || connect_anew(server, err)) &&
           queue(server, (struct db_statement){ "BEGIN ISOLATION LEVEL READ COMMITTED" }, err) &&
           queue(server, settings, err);
}

static bool end(struct db_blocking *db, bool ok, struct err *err)
{
    struct server *server = (struct server *)db;
    struct err ignored;

    if (ok && (server->writes || server->unanswered)) {
        if (queue(server, (struct db_statement){ "COMMIT" }, err) && flush(db, err))
            return true;
        ok = false;
    }
    /* Nothing hangs on the reply to this, so it is left for the next transaction to read. */
    (void)!flush(db, &ignored);
    server->awaits_closing = server->conn &&
                             queue(server, (struct db_statement){ "ROLLBACK" }, &ignored) &&
                             send_queued(server, &ignored);
    return ok;
}

static bool open_server(struct db_blocking *db, struct str address, struct err *err)
{
    struct pg_address *parsed = &((struct server *)db)->address;

    if (!pg_address_parse(&db->arena, address, parsed, err))
        return blame_store(err);

    const char *host = parsed->hosts->name[0] ? parsed->hosts->name : parsed->hosts->ip;
    db->name = arena_printf(&db->arena, "%s.%s on PostgreSQL%s%s", parsed->database,
                            DB_BLOCKING_SCHEMA, host[0] ? " at " : "", host);
    return true;
}

const struct blocking_engine blocking_postgres = {
    .size = sizeof(struct server),
    .open = open_server,
    .close = disconnect,
    .begin = begin,
    .end = end,
    .run = run,
    .script = run_script,
    .flush = flush,
    .lock = lock,
};
