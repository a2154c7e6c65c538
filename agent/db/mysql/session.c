/* The MySQL and MariaDB driver. A request is a row of steps, most of which are usually skipped, so
 * that a plain query takes one round trip. */
#include <mysqld_error.h>

#include "agent/db/driver.h"
#include "agent/db/mysql/account.h"
#include "agent/db/mysql/errors.h"
#include "agent/db/mysql/link.h"
#include "agent/db/mysql/settings.h"
#include "agent/db/mysql/values.h"

/* Once the rows are cut, reading on this far is cheaper than a new connection. */
#define SURPLUS_MS 50
#define SURPLUS_ROWS 2000
/* Room for headers, so that the exact limit is the collector's to apply. */
#define OVERHEAD (64 * KIB)
#define EXPLAIN_START "EXPLAIN FORMAT=TRADITIONAL\n"
#define NET_TOO_LARGE 1
#define MAX_WARNINGS 3
/* MySQL's notices that some syntax is deprecated, which say nothing of the result. */
#define IDLE_WARNINGS " 1287 1681 "

enum step {
    STEP_IDLE,
    STEP_PROOF,    /* If the connection has rested. */
    STEP_SETTINGS, /* Unless the session has them. */
    STEP_DATABASE, /* For db_describe: a session outlives the database that it is in. */
    STEP_GRANTS,   /* For db_describe. */
    STEP_ROWS,
    STEP_WARNINGS, /* If there are any. */
    STEP_RESET,    /* Unless the query can have left nothing behind. */
    STEP_OVER,
};

enum warning_column {
    WARNING_LEVEL,
    WARNING_CODE,
    WARNING_MESSAGE,
};

struct session {
    struct db_slot slot;
    struct my_dial *dial;
    struct my_link link;
    bool link_unproven;       /* It has lain idle and not answered since, so it may be dead. */
    struct db_limits settled; /* What the session's settings hold; zeroed if it has none. */

    const struct db_request *request;
    enum step step;
    struct buf sql;
    struct collector collector;
    struct timer *surplus_timer;
    size_t surplus_rows;
    enum my_excess excess;
    struct err err;
};

static void disconnect(struct session *session)
{
    struct db_source *source = session->slot.source;

    if (session->step == STEP_ROWS && session->link.call != MY_CALL_NONE)
        my_dial_kill(source->loop, source->state, &session->link.connection, session->link.sql);
    my_dial_abandon(session->dial);
    my_link_close(&session->link);
    session->dial = NULL;
    session->link_unproven = false;
    session->settled = (struct db_limits){ 0 };
    db_slot_await(&session->slot, DB_AWAIT_NOTHING);
}

static void clear_request(struct session *session)
{
    collector_discard(&session->collector);
    buf_free(&session->sql);
    timer_free(session->surplus_timer);
    session->surplus_timer = NULL;
    session->step = STEP_IDLE;
}

static void finish(struct session *session)
{
    struct db_rows *rows =
        session->err.code == ERR_NONE ? collector_take(&session->collector, &session->err) : NULL;

    if (rows && session->excess && rows->row_count &&
        rows->column_count > DB_DESCRIBE_EXCESS_RIGHTS)
        rows->cells[DB_DESCRIBE_EXCESS_RIGHTS] = str_of(my_excess_phrase(session->excess));
    clear_request(session);
    session->link_unproven = session->link.connection.mysql;
    db_slot_finish(&session->slot, rows, rows ? NULL : &session->err);
}

static void give_up_link(void *ctx)
{
    disconnect(ctx);
    finish(ctx);
}

static struct str write_settings(struct session *session)
{
    const struct db_limits *limits = &session->request->limits, *settled = &session->settled;

    if (limits->timeout_ms == settled->timeout_ms && limits->max_rows == settled->max_rows &&
        limits->max_bytes == settled->max_bytes)
        return STR("");
    session->settled = *limits;
    my_write_settings(&session->sql, mariadb_connection(session->link.connection.mysql), limits,
                      session->slot.source->time_zone);
    return buf_str(&session->sql);
}

static bool wants_proof(const struct session *session)
{
    return session->link_unproven && db_slot_has_rested(&session->slot);
}

/* Empty if the step has no statement to run. */
static struct str write_step(struct session *session)
{
    const struct db_request *request = session->request;
    const struct my_address *address = session->slot.source->state;
    bool describes = str_is(request->sql, my_describe_sql);

    session->sql.len = 0;
    switch (session->step) {
    case STEP_PROOF:
        return wants_proof(session) ? STR("DO 0") : STR("");
    case STEP_SETTINGS:
        return write_settings(session);
    case STEP_DATABASE:
        if (describes && address->texts[MY_DATABASE]) {
            buf_puts(&session->sql, "USE ");
            buf_add_quoted(&session->sql, str_of(address->texts[MY_DATABASE]), '`');
        }
        return buf_str(&session->sql);
    case STEP_GRANTS:
        return describes ? STR("SHOW GRANTS") : STR("");
    case STEP_ROWS:
        if (!request->explain)
            return request->sql;
        buf_printf(&session->sql, EXPLAIN_START "%s", request->sql.ptr);
        return buf_str(&session->sql);
    case STEP_WARNINGS:
        return session->err.code == ERR_NONE && !request->explain &&
                       mysql_warning_count(session->link.connection.mysql)
                   ? STR("SHOW WARNINGS LIMIT 64")
                   : STR("");
    default:
        return STR("");
    }
}

/* False if none is left. */
static bool start_next_step(struct session *session)
{
    while (++session->step < STEP_RESET) {
        struct str sql = write_step(session);

        if (sql.len) {
            my_link_query(&session->link, sql);
            return true;
        }
    }
    if (session->step == STEP_OVER || session->request->self_contained)
        return false;
    session->settled = (struct db_limits){ 0 };
    my_link_reset(&session->link);
    return true;
}

static void read_warning(struct db_rows *rows, MYSQL_ROW row)
{
    struct str message = str_of(row[WARNING_MESSAGE]);

    if (str_is(str_of(row[WARNING_LEVEL]), "Note") ||
        str_in_list(IDLE_WARNINGS, str_of(row[WARNING_CODE])) ||
        rows->warning_count >= MAX_WARNINGS)
        return;
    for (size_t i = 0; i < rows->warning_count; i++)
        if (str_eq(rows->warnings[i], message))
            return;
    *ARENA_PUSH(&rows->arena, rows->warnings, rows->warning_count) =
        arena_copy(&rows->arena, message);
}

/* False if the rest is not worth reading. */
static bool read_row(struct session *session)
{
    struct my_link *link = &session->link;

    if (session->step == STEP_GRANTS) {
        session->excess = max_size(session->excess, my_excess_of_grant(str_of(link->row[0])));
    } else if (session->step == STEP_WARNINGS) {
        if (mysql_num_fields(link->result) > WARNING_MESSAGE)
            read_warning(session->collector.rows, link->row);
    } else if (session->surplus_timer) {
        return ++session->surplus_rows < SURPLUS_ROWS;
    } else if (!my_read_row(&session->collector, link->result, link->row)) {
        session->surplus_timer = timer_new(session->slot.source->loop, give_up_link, session);
        timer_start(session->surplus_timer, SURPLUS_MS);
    }
    return true;
}

static void explain_failure(struct session *session)
{
    MYSQL *mysql = session->link.connection.mysql;
    unsigned number = mysql_errno(mysql);
    struct err *err = &session->err;

    /* The connector reports a row that it would not hold as a lost connection. */
    if (mysql->net.error == NET_TOO_LARGE && session->collector.rows->column_count) {
        collector_cut(&session->collector);
    } else if (my_is_loss(mysql)) {
        my_explain_loss(mysql, err);
    } else if (number == ER_STATEMENT_TIMEOUT || number == MY_ER_QUERY_TIMEOUT) {
        db_err_timeout(err, &session->request->limits);
    } else if (number == ER_UNKNOWN_TIME_ZONE && session->step == STEP_SETTINGS) {
        err_set(err, ERR_UNAVAILABLE, "MySQL has no time zone \"%s\"",
                session->slot.source->time_zone);
        err_hint(err, DB_ZONE_HINT " The server learns the names from mysql_tzinfo_to_sql.");
    } else if (session->step == STEP_DATABASE) {
        my_explain_connect(session->slot.source->state, number, mysql_error(mysql), err);
    } else if (session->step != STEP_ROWS) {
        err_set(err, ERR_UNAVAILABLE, "cannot set up the session: %s", mysql_error(mysql));
        err_hint(err, "Assay needs MySQL 8.0 or MariaDB 10.4, or later.");
    } else {
        my_explain_statement(mysql, session->request->sql, err);
    }
}

static void start_request(struct session *session);

/* True if the connection can go on to the next step. */
static bool survive_failure(struct session *session)
{
    bool is_loss = my_is_loss(session->link.connection.mysql);

    if (is_loss && session->link_unproven) {
        disconnect(session);
        start_request(session);
        return false;
    }
    /* What goes wrong past the last row that is wanted does not spoil the rows. */
    if (session->step != STEP_RESET && !session->surplus_timer)
        explain_failure(session);
    if (session->step == STEP_ROWS && !is_loss)
        return true;
    give_up_link(session);
    return false;
}

static void advance(void *ctx)
{
    struct session *session = ctx;

    if (session->step == STEP_IDLE) {
        disconnect(session);
        return;
    }
    for (enum my_event event; (event = my_link_next(&session->link)) != MY_WAITING;) {
        if (event == MY_FAILED && !survive_failure(session))
            return;
        session->link_unproven = false;
        if (event == MY_ROW) {
            if (!read_row(session)) {
                give_up_link(session);
                return;
            }
            if (!collector_is_full(&session->collector))
                continue;
            my_link_pause(&session->link);
            db_slot_offer(&session->slot, collector_chunk(&session->collector));
            return;
        }
        if (event == MY_COLUMNS) {
            if (session->step == STEP_ROWS)
                my_read_columns(&session->collector, session->link.result);
            continue;
        }
        if (session->step == STEP_PROOF)
            db_slot_await(&session->slot, DB_AWAIT_SERVER);
        if (session->surplus_timer)
            timer_stop(session->surplus_timer);
        if (!start_next_step(session)) {
            finish(session);
            return;
        }
    }
}

static void on_connected(void *ctx, const struct my_connection *connection, const struct err *err)
{
    struct session *session = ctx;

    session->dial = NULL;
    if (err) {
        clear_request(session);
        db_slot_fail_to_connect(&session->slot, err);
        return;
    }
    my_link_open(&session->link, session->slot.source->loop, connection, advance, session);
    start_request(session);
}

static void start_request(struct session *session)
{
    struct db_source *source = session->slot.source;
    const struct db_limits *limits = &session->request->limits;
    MYSQL *mysql = session->link.connection.mysql;

    session->step = STEP_IDLE;
    if (!mysql) {
        session->dial = my_dial_start(source->loop, source->state, on_connected, session);
        return;
    }
    /* The connector hangs up on a longer row rather than hold it. */
    mysql->net.max_packet_size = limits->max_bytes + OVERHEAD;
    db_slot_await(&session->slot, wants_proof(session) ? DB_AWAIT_PROOF : DB_AWAIT_SERVER);
    if (start_next_step(session))
        advance(session);
    else
        finish(session);
}

static void session_run(struct db_slot *slot, const struct db_request *request, void *ctx)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    (void)ctx;
    session->request = request;
    session->surplus_rows = 0;
    session->excess = MY_EXCESS_NONE;
    session->err.code = ERR_NONE;
    collector_start(&session->collector, request);
    start_request(session);
}

static void session_reset(struct db_slot *slot)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    disconnect(session);
    clear_request(session);
}

static void session_resume(struct db_slot *slot)
{
    struct session *session = CONTAINER_OF(slot, struct session, slot);

    collector_next_chunk(&session->collector);
    advance(session);
}

static bool open_source(struct db_source *source, struct str text, struct err *err)
{
    struct my_address *address = ARENA_NEW(&source->arena, struct my_address, 1);

    if (!my_address_parse(&source->arena, text, source->address_policy, address, err))
        return false;
    source->state = address;
    source->name = address->texts[address->texts[MY_DATABASE] ? MY_DATABASE : MY_HOST];
    source->describe_sql = my_describe_sql;
    return true;
}

const struct db_driver db_mysql_driver = {
    .engine = DB_MYSQL,
    .name = "mysql",
    .default_pool_size = 10,
    .session_size = sizeof(struct session),
    .open = open_source,
    .run = session_run,
    .reset = session_reset,
    .resume = session_resume,
};
