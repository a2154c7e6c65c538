/* The PostgreSQL driver: a session takes a request through connecting, running and naming types. */
#include "agent/db/blocking.h"
#include "agent/db/driver.h"
#include "agent/db/postgres/dial.h"
#include "agent/db/postgres/errors.h"
#include "agent/db/postgres/job.h"

static const char describe_sql[] =
    "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1) AS version,"
    " current_setting('TimeZone') AS time_zone,"
    " coalesce(current_schema(), 'public')::text AS default_schema,"
    " extract(timezone FROM now())::integer AS utc_offset,"
    " CASE WHEN rolsuper THEN 'is a superuser'"
    "  WHEN EXISTS (SELECT FROM pg_catalog.pg_roles g WHERE pg_has_role(g.oid, 'USAGE') AND"
    "   g.rolname IN ('pg_read_server_files', 'pg_write_server_files', "
    "'pg_execute_server_program'))"
    "   THEN 'can reach the server''s files'"
    "  WHEN EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.relkind IN ('r', 'p', 'f') AND"
    "   has_table_privilege(c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')) THEN 'can write to tables'"
    "  WHEN rolcreaterole THEN 'can create roles'"
    "  WHEN rolcreatedb THEN 'can create databases'"
    " END AS excess_rights "
    "FROM pg_catalog.pg_roles WHERE rolname = current_user";

struct server {
    struct pg_address address;
    struct pg_types types;
};

enum phase {
    PHASE_IDLE,
    PHASE_ROWS,
    PHASE_CLEAN_UP,
    PHASE_TYPES,
};

struct session {
    struct db_slot slot;
    enum phase phase;
    struct pg_dial *dial;
    struct pg_link *link;
    struct pg_peer peer;
    bool link_unproven; /* It has lain idle and not answered since, so it may be dead. */
    struct pg_job job;
};

static void send_batch(struct session *session);

static void disconnect(struct session *session)
{
    pg_dial_free(session->dial);
    pg_link_close(session->link);
    session->dial = NULL;
    session->link = NULL;
    session->link_unproven = false;
    db_slot_await(&session->slot, DB_AWAIT_NOTHING);
}

static void finish(struct session *session)
{
    struct db_rows *rows = pg_job_take(&session->job);

    session->phase = PHASE_IDLE;
    session->link_unproven = session->link;
    db_slot_finish(&session->slot, rows, rows ? NULL : &session->job.err);
}

static void on_batch_over(void *ctx)
{
    struct session *session = ctx;

    if (session->phase == PHASE_ROWS && session->link && session->job.was_aborted) {
        session->phase = PHASE_CLEAN_UP;
        pg_send_clean_up(session->link);
    } else if (session->phase != PHASE_TYPES && pg_job_lacks_types(&session->job)) {
        session->phase = PHASE_TYPES;
        send_batch(session);
    } else {
        finish(session);
    }
}

static void abandon_batch(struct session *session)
{
    disconnect(session);
    on_batch_over(session);
}

static void on_result(void *ctx, int step, const PGresult *result)
{
    struct session *session = ctx;

    if (pg_job_read(&session->job, step, result)) {
        session->link_unproven = false;
        if (step == PG_STEP_BEGIN && session->job.wants_proof)
            db_slot_await(&session->slot, DB_AWAIT_SERVER);
        if (collector_is_full(&session->job.collector)) {
            pg_link_pause(session->link);
            db_slot_offer(&session->slot, collector_chunk(&session->job.collector));
        }
    } else if (session->link_unproven) {
        /* The server's parting words, sent before this request. */
        session->job.err.code = ERR_NONE;
        disconnect(session);
        send_batch(session);
    } else {
        abandon_batch(session);
    }
}

static void on_flood(void *ctx)
{
    struct session *session = ctx;

    db_err_too_large(&session->job.err, &session->job.request->limits);
    abandon_batch(session);
}

static void on_lost(void *ctx, const char *reason)
{
    struct session *session = ctx;

    if (session->phase == PHASE_IDLE) {
        disconnect(session);
    } else if (session->link_unproven) {
        disconnect(session);
        send_batch(session);
    } else {
        if (session->phase != PHASE_CLEAN_UP)
            pg_explain_loss(reason, &session->job.err);
        abandon_batch(session);
    }
}

static void on_connected(void *ctx, PGconn *conn, const struct err *err)
{
    static const struct pg_link_events events = {
        .on_result = on_result,
        .on_idle = on_batch_over,
        .on_flood = on_flood,
        .on_lost = on_lost,
    };
    struct session *session = ctx;

    session->dial = NULL;
    if (err) {
        collector_discard(&session->job.collector);
        session->phase = PHASE_IDLE;
        db_slot_fail_to_connect(&session->slot, err);
        return;
    }
    session->peer =
        (struct pg_peer){ PQserverVersion(conn), str_is(str_of(PQuser(conn)), DB_BLOCKING_SCHEMA) };
    session->link = pg_link_new(session->slot.source->loop, conn, &events, session);
    send_batch(session);
}

static void send_batch(struct session *session)
{
    struct server *server = session->slot.source->state;

    if (!session->link) {
        session->dial =
            pg_dial_start(session->slot.source->loop, &server->address, on_connected, session);
        return;
    }
    session->job.wants_proof = session->link_unproven && db_slot_has_rested(&session->slot);
    db_slot_await(&session->slot, session->job.wants_proof ? DB_AWAIT_PROOF : DB_AWAIT_SERVER);
    if (session->phase == PHASE_ROWS)
        pg_job_send(&session->job, session->link, session->peer);
    else
        pg_job_send_types(&session->job, session->link);
}

static void session_run(struct db_slot *slot, const struct db_request *request, void *ctx)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);
    struct server *server = session->slot.source->state;

    (void)ctx;
    session->job = (struct pg_job){
        .request = request,
        .time_zone = session->slot.source->time_zone,
        .types = &server->types,
    };
    collector_start(&session->job.collector, request);
    session->phase = PHASE_ROWS;
    send_batch(session);
}

static void session_reset(struct db_slot *slot)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    disconnect(session);
    collector_discard(&session->job.collector);
    session->phase = PHASE_IDLE;
}

static void session_resume(struct db_slot *slot)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    collector_next_chunk(&session->job.collector);
    pg_link_resume(session->link);
}

static bool open_source(struct db_source *source, struct str address, struct err *err)
{
    struct server *server = ARENA_NEW(&source->arena, struct server, 1);

    server->address.policy = source->address_policy;
    if (!pg_address_parse(&source->arena, address, &server->address, err))
        return false;
    server->types.arena = &source->arena;
    source->state = server;
    source->name = server->address.database;
    source->describe_sql = describe_sql;
    return true;
}

const struct db_driver db_postgres_driver = {
    .engine = DB_POSTGRES,
    .name = "postgres",
    .default_pool_size = 10,
    .session_size = sizeof(struct session),
    .open = open_source,
    .run = session_run,
    .reset = session_reset,
    .resume = session_resume,
};
