#include "agent/db/postgres/job.h"

#include "agent/db/driver.h"
#include "agent/db/postgres/errors.h"
#include "base/timestamp.h"
#include "base/utf8.h"

/* The line breaks keep a trailing comment in the statement from swallowing the wrapper. */
#define WRAPPER_START "SELECT * FROM (SELECT * FROM (\n"
#define EXPLAIN_START "EXPLAIN (FORMAT JSON)\n"
#define ROW_SIZE "pg_catalog.pg_column_size(ROW(r.*))"
#define OVERSIZE_MARK "assay: oversized row of "
/* Room for headers, so that the exact limit is the collector's to apply. */
#define OVERHEAD (64 * KIB)
#define IDLE_TIMEOUT_MS 30000
#define CLIENT_CHECK_SINCE 140000

/* Advisory locks outlive a rollback. */
static const struct pg_command clean_up[] = {
    { PG_STEP_CLEAN_UP, "ROLLBACK" },
    { PG_STEP_CLEAN_UP, "SELECT pg_catalog.pg_advisory_unlock_all()" },
};

/* Every setting is local to the transaction, so nothing leaks through a pooler. The last two make
 * the server read the text as the guard did. */
static void write_settings(struct buf *sql, const struct pg_job *job, struct pg_peer peer)
{
    unsigned timeout_ms = job->request->limits.timeout_ms;

    buf_printf(sql,
               "SELECT pg_catalog.set_config('statement_timeout','%u',true),"
               "pg_catalog.set_config('lock_timeout','%u',true),"
               "pg_catalog.set_config('idle_in_transaction_session_timeout','%u',true),"
               "pg_catalog.set_config('jit','off',true),"
               "pg_catalog.set_config('DateStyle','ISO',true),"
               "pg_catalog.set_config('IntervalStyle','postgres',true),"
               "pg_catalog.set_config('bytea_output','hex',true),"
               "pg_catalog.set_config('extra_float_digits','3',true),"
               "pg_catalog.set_config('standard_conforming_strings','on',true),"
               "pg_catalog.set_config('client_encoding','UTF8',true)",
               timeout_ms, timeout_ms - timeout_ms / 10, IDLE_TIMEOUT_MS);
    /* Ends a query whose cancel was missed or swallowed. Servers on some systems reject it. */
    if (peer.server_version >= CLIENT_CHECK_SINCE)
        buf_puts(sql, ",CASE WHEN pg_catalog.textlike(pg_catalog.version(),'%linux%') THEN "
                      "pg_catalog.set_config('client_connection_check_interval','250',true) END");
    /* "$user" would put a store that shares the database ahead of the user's own tables. */
    if (peer.skips_store && !job->request->role)
        buf_puts(sql,
                 ",CASE WHEN current_schema = 'assay' AND EXISTS (SELECT FROM pg_catalog.pg_tables "
                 "WHERE schemaname = 'assay' AND tablename = 'assay_schema') THEN "
                 "pg_catalog.set_config('search_path',pg_catalog.array_to_string("
                 "ARRAY(SELECT pg_catalog.quote_ident(s) FROM "
                 "pg_catalog.unnest((pg_catalog.current_schemas(false))[2:]) s),','),true) END");
    if (job->time_zone)
        buf_puts(sql, ",pg_catalog.set_config('TimeZone',$1,true)");
}

static const char *text_before(const struct db_request *request)
{
    return request->explain ? EXPLAIN_START : WRAPPER_START;
}

/* One row more than the limit shows that there were more. A giant row fails in the server, on a
 * cast that names the mark, rather than crossing the network. */
static void write_wrapped(struct buf *sql, const struct db_request *request)
{
    buf_puts(sql, text_before(request));
    buf_add(sql, request->sql);
    if (request->explain)
        return;
    buf_printf(sql,
               "\n) q LIMIT %zu) r WHERE CASE WHEN " ROW_SIZE " <= %zu THEN true "
               "ELSE pg_catalog.concat('" OVERSIZE_MARK "', " ROW_SIZE ")::boolean END",
               request->limits.max_rows + 1, request->limits.max_bytes + OVERHEAD);
}

/* A row that passes the server's check may still double as text, as bytea does. */
static size_t max_message(const struct pg_job *job)
{
    return 2 * job->request->limits.max_bytes + OVERHEAD;
}

void pg_job_send(struct pg_job *job, struct pg_link *link, struct pg_peer peer)
{
    struct buf settings = { 0 }, wrapped = { 0 };
    struct pg_command batch[PG_MAX_BATCH];
    size_t count = 0;

    write_settings(&settings, job, peer);
    write_wrapped(&wrapped, job->request);

    const char *rows_sql = buf_cstr(&wrapped);
    batch[count++] =
        (struct pg_command){ PG_STEP_BEGIN, "BEGIN READ ONLY", .is_urgent = job->wants_proof };
    batch[count++] = (struct pg_command){ PG_STEP_SETTINGS, buf_cstr(&settings), job->time_zone };
    if (job->request->role)
        batch[count++] =
            (struct pg_command){ PG_STEP_ROLE, "SELECT pg_catalog.set_config('role',$1,true)",
                                 job->request->role };
    /* A stable function may not run EXPLAIN. */
    if (job->request->through_function && !job->request->explain) {
        batch[count++] = (struct pg_command){
            PG_STEP_FUNCTION, "SELECT execute_readonly_sql($1::text, 'assay'::refcursor)", rows_sql
        };
        rows_sql = "FETCH ALL FROM assay";
    }
    batch[count++] = (struct pg_command){ PG_STEP_ROWS, rows_sql, .row_by_row = true };
    for (size_t i = 0; i < ARRAY_LEN(clean_up); i++)
        batch[count++] = clean_up[i];
    job->was_aborted = false;
    job->sent_at_ns = uv_hrtime();
    pg_link_send(link, batch, count, max_message(job));
    buf_free(&settings);
    buf_free(&wrapped);
}

void pg_send_clean_up(struct pg_link *link)
{
    pg_link_send(link, clean_up, ARRAY_LEN(clean_up), MIB);
}

static void read_columns(struct pg_job *job, const PGresult *result)
{
    struct db_rows *rows = job->collector.rows;

    rows->column_count = (size_t)PQnfields(result);
    rows->columns = ARENA_NEW(&rows->arena, struct db_column, rows->column_count);
    job->column_types = ARENA_NEW(&rows->arena, Oid, rows->column_count);
    for (int i = 0; i < PQnfields(result); i++) {
        job->column_types[i] = PQftype(result, i);
        rows->columns[i].name = arena_copy(&rows->arena, str_of(PQfname(result, i)));
        rows->columns[i].kind = pg_type_kind(job->column_types[i]);
    }
}

static struct str read_cell(const PGresult *result, int column, enum db_kind kind)
{
    struct str text = { PQgetvalue(result, 0, column), (size_t)PQgetlength(result, 0, column) };

    if (text.len == 0 && PQgetisnull(result, 0, column))
        return (struct str){ 0 };
    if (kind == DB_KIND_BOOLEAN)
        return text.ptr[0] == 't' ? STR("true") : STR("false");
    return text;
}

static bool read_row(struct collector *collector, const PGresult *result)
{
    const struct db_rows *rows = collector->rows;
    size_t count = rows->column_count, bytes = 0;
    struct str *cells = collector_add_cells(collector, count);

    for (size_t i = 0; i < count; i++) {
        cells[i] = read_cell(result, (int)i, rows->columns[i].kind);
        bytes += cells[i].len;
    }
    if (!collector_admit(collector, bytes))
        return rows->cut == DB_CUT_AT_ROWS;
    arena_copy_each(collector_arena(collector), cells, count);
    return true;
}

static struct str field(const PGresult *result, int code)
{
    return str_of(PQresultErrorField(result, code));
}

/* In the caller's text; 0 if the error points at nothing there. */
static int read_position(const struct pg_job *job, const PGresult *result)
{
    struct str before = str_of(text_before(job->request));
    bool inside_function = str_starts(field(result, PG_DIAG_INTERNAL_QUERY), before);
    struct str text =
        field(result, inside_function ? PG_DIAG_INTERNAL_POSITION : PG_DIAG_STATEMENT_POSITION);
    uint64_t position;

    if (!str_to_u64(text, &position) || position <= before.len)
        return 0;
    return (int)min_size(position - before.len, utf8_count(job->request->sql) + 1);
}

static void read_sql_error(struct pg_job *job, const PGresult *result)
{
    struct str hint = field(result, PG_DIAG_MESSAGE_HINT);

    if (!hint.len)
        hint = field(result, PG_DIAG_MESSAGE_DETAIL);
    err_set(&job->err, ERR_SQL, "%.*s", STR_ARG(field(result, PG_DIAG_MESSAGE_PRIMARY)));
    err_hint(&job->err, "%.*s", STR_ARG(hint));
    job->err.position = read_position(job, result);
    /* Only analysis, which comes before any row is read, points into the statement. */
    job->err.quotes_rows = job->err.position == 0;
}

/* False if the connection is going down. */
static bool read_error(struct pg_job *job, enum pg_step step, const PGresult *result)
{
    const struct db_limits *limits = &job->request->limits;
    struct str state = field(result, PG_DIAG_SQLSTATE);
    struct str message = field(result, PG_DIAG_MESSAGE_PRIMARY);
    bool overdue = (uv_hrtime() - job->sent_at_ns) / NS_PER_MS >= limits->timeout_ms;
    struct err *err = &job->err;

    if (!str_is(field(result, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR")) {
        pg_explain_loss(message.len ? message.ptr : PQresultErrorMessage(result), err);
        return false;
    }
    if (str_is(state, "57014") && overdue) {
        db_err_timeout(err, limits);
    } else if (str_is(state, "55P03")) {
        err_set(err, ERR_TIMEOUT, "the query waited too long for a table that is locked");
        err_hint(err, "Try again once the session that holds the lock has finished.");
    } else if (step == PG_STEP_SETTINGS && job->time_zone && str_is(state, "22023")) {
        err_set(err, ERR_UNAVAILABLE, "PostgreSQL has no time zone \"%s\"", job->time_zone);
        err_hint(err, DB_ZONE_HINT);
    } else if (step == PG_STEP_ROLE) {
        err_set(err, ERR_FORBIDDEN, "your queries run as the database role \"%s\", but %s",
                job->request->role,
                str_is(state, "42501")   ? "Assay's own role is not a member of it"
                : str_is(state, "22023") ? "the database has no such role"
                                         : message.ptr);
        err_hint(err, "An administrator must create the role, and GRANT it to the role that Assay "
                      "connects as.");
    } else if (step == PG_STEP_FUNCTION && !field(result, PG_DIAG_CONTEXT).len &&
               (str_is(state, "42883") || str_is(state, "42501"))) {
        err_set(err, ERR_UNAVAILABLE,
                "the function execute_readonly_sql() is missing from the database, or this role "
                "may not call it");
        err_hint(err, "Install it with scripts/readonly-function.sql, in a schema on the role's "
                      "search path.");
    } else if (message.len > limits->max_bytes + OVERHEAD) {
        db_err_too_large(err, limits);
    } else if (str_is(state, "22P02") && str_contains(message, STR(OVERSIZE_MARK))) {
        collector_cut(&job->collector);
    } else {
        read_sql_error(job, result);
    }
    return true;
}

bool pg_job_read(struct pg_job *job, enum pg_step step, const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);

    if (status == PGRES_FATAL_ERROR) {
        job->was_aborted = true;
        return step != PG_STEP_CLEAN_UP && read_error(job, step, result);
    }
    if (step == PG_STEP_TYPES)
        pg_types_learn(job->types, result);
    if (step != PG_STEP_ROWS)
        return true;
    if (!job->column_types)
        read_columns(job, result);
    return status != PGRES_SINGLE_TUPLE || read_row(&job->collector, result);
}

bool pg_job_lacks_types(const struct pg_job *job)
{
    const struct db_rows *rows = job->collector.rows;

    for (size_t i = 0; job->err.code == ERR_NONE && i < rows->column_count; i++) {
        if (!pg_type_name(job->types, job->column_types[i]))
            return true;
    }
    return false;
}

void pg_job_send_types(struct pg_job *job, struct pg_link *link)
{
    struct buf oids = { 0 };

    for (size_t i = 0; i < job->collector.rows->column_count; i++)
        buf_printf(&oids, "%c%u", i ? ',' : '{', job->column_types[i]);
    buf_putc(&oids, '}');

    struct pg_command command = { PG_STEP_TYPES, PG_TYPES_SQL, buf_cstr(&oids) };
    pg_link_send(link, &command, 1, MIB);
    buf_free(&oids);
}

struct db_rows *pg_job_take(struct pg_job *job)
{
    if (job->err.code != ERR_NONE) {
        collector_discard(&job->collector);
        return NULL;
    }
    struct db_rows *rows = collector_take(&job->collector, &job->err);
    for (size_t i = 0; rows && i < rows->column_count; i++)
        rows->columns[i].type =
            arena_copy(&rows->arena, str_of(pg_type_name(job->types, job->column_types[i])));
    return rows;
}
