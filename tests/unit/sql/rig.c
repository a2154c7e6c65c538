#include "tests/unit/sql/rig.h"

#include <libpq-fe.h>
#include <mysql.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/unit/db/mysql_admin.h"

#define MAX_PAUSES 60000

struct rig rig;

static struct {
    PGconn *server, *admin;
    const char *database;
    sqlite3 *file;
    char path[sizeof "/tmp/assay-gateway-XXXXXX"];
    struct sql_result **results;
    size_t result_count;
    unsigned pauses;
} own;

static struct str keep(struct buf *text)
{
    struct str kept = arena_copy(&rig.arena, buf_str(text));

    buf_free(text);
    return kept;
}

const char *rig_printf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct str text = arena_vprintf(&rig.arena, format, args);
    va_end(args);
    return text.ptr;
}

const char *rig_case_file(const char *name)
{
    struct buf text = { 0 };
    struct err err;

    if (!file_read(rig_printf("tests/cases/sql/%s", name), MIB, &text, &err))
        fail_msg("%s", err.message);
    return keep(&text).ptr;
}

static const char *run_on(PGconn *connection, const char *sql)
{
    PGresult *result = PQexec(connection, sql);

    if (PQresultStatus(result) == PGRES_FATAL_ERROR)
        fail_msg("%s", PQerrorMessage(connection));

    const char *cell = rig_printf("%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    return cell;
}

const char *rig_admin(const char *sql)
{
    if (own.admin)
        return run_on(own.admin, sql);
    if (mysql_admin.connection)
        return mysql_admin_run(sql);
    if (sqlite3_exec(own.file, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(own.file));
    return "";
}

static void try_on_postgres(const char *sql, struct buf *out)
{
    assert_true(PQsendQuery(own.admin, sql));
    for (PGresult *result; (result = PQgetResult(own.admin)); PQclear(result)) {
        for (int row = 0; row < PQntuples(result); row++)
            for (int i = 0; i < PQnfields(result); i++)
                buf_printf(out, "%s|", PQgetvalue(result, row, i));
        if (PQresultStatus(result) == PGRES_FATAL_ERROR)
            buf_printf(out, "error: %s", PQresultErrorMessage(result));
    }
}

static void try_on_mysql(const char *sql, struct buf *out)
{
    MYSQL *connection = mysql_admin.connection;

    for (int status = mysql_query(connection, sql); !status;
         status = mysql_next_result(connection)) {
        MYSQL_RES *result = mysql_store_result(connection);

        for (MYSQL_ROW row; result && (row = mysql_fetch_row(result));)
            for (unsigned i = 0; i < mysql_num_fields(result); i++)
                buf_printf(out, "%s|", row[i] ? row[i] : "");
        mysql_free_result(result);
    }
    if (mysql_errno(connection))
        buf_printf(out, "error: %s", mysql_error(connection));
}

void rig_admin_try(const char *sql, struct buf *out)
{
    (own.admin ? try_on_postgres : try_on_mysql)(sql, out);
}

static void note_closed(void *ctx)
{
    *(bool *)ctx = true;
}

static void close_gateway(void)
{
    bool closed = false;

    sql_gateway_close(rig.gateway, note_closed, &closed);
    assert_false(closed);
    while (!closed)
        rig_pause();
}

void rig_configure(unsigned timeout_ms, const char *allowed_functions)
{
    if (rig.gateway)
        close_gateway();
    rig.gateway = sql_gateway_new(
        &rig.loop, rig.db, &(struct sql_config){ { 1000, MIB, timeout_ms }, allowed_functions });
}

static struct str write_table(struct str table)
{
    struct buf yaml = { 0 };
    struct str name, column, schema;

    if (str_starts(table, STR("!"))) {
        buf_puts(&yaml, "hidden: true\n");
        table = str_from(table, 1);
    }

    bool hides = str_cut(table, ':', &name, &column);
    if (hides || str_cut(table, '+', &name, &column))
        buf_printf(&yaml, "columns:\n  - name: %.*s\n    hidden: %s\n", STR_ARG(column),
                   hides ? "true" : "false");
    if (str_cut(name, '.', &schema, &table)) {
        buf_printf(&yaml, "schema: %.*s\n", STR_ARG(schema));
        name = table;
    }
    buf_printf(&yaml, "name: %.*s\n", STR_ARG(name));
    return keep(&yaml);
}

static void use_catalog(const struct catalog_file *files, size_t count)
{
    struct err err;

    catalog_unref(rig.catalog);
    rig.catalog = catalog_from_files(files, count, &err);
    if (!rig.catalog)
        fail_msg("%s", err.message);
}

void rig_catalog(const char *tables)
{
    struct str rest = str_of(tables), table;
    struct catalog_file *files = NULL;
    size_t count = 0;

    while (str_next(&rest, ',', &table)) {
        struct str path = arena_printf(&rig.arena, "tables/%03zu.yaml", count);
        *ARENA_PUSH(&rig.arena, files, count) =
            (struct catalog_file){ path, write_table(str_trim(table)) };
    }
    use_catalog(files, count);
}

void rig_catalog_files(const char *text)
{
    struct str rest = str_from(str_of(text), 1), file, path, content;
    struct catalog_file *files = NULL;
    size_t count = 0;

    while (str_next(&rest, '#', &file) && str_cut(file, '\n', &path, &content))
        *ARENA_PUSH(&rig.arena, files, count) = (struct catalog_file){ str_trim(path), content };
    use_catalog(files, count);
}

static int open_source(const char *url)
{
    struct err err;

    assert_int_equal(uv_loop_init(&rig.loop), 0);
    rig.db = db_open(&rig.loop, &(struct db_config){ .url = url }, &err);
    if (!rig.db)
        fail_msg("%s", err.message);
    rig_configure(RIG_PATIENT_MS, NULL);
    rig_catalog("t");
    return 0;
}

int rig_with_postgres(void **state __attribute__((unused)))
{
    const char *server = getenv("ASSAY_TEST_POSTGRES");

    if (!server) {
        print_error("ASSAY_TEST_POSTGRES is unset: run this under scripts/with-postgres\n");
        return -1;
    }
    own.server = PQconnectdb(server);
    own.database = rig_printf("gateway_%d_%llu", getpid(), (unsigned long long)uv_hrtime());
    run_on(own.server, rig_printf("CREATE DATABASE %s", own.database));

    const char *url =
        rig_printf("%.*s/%s", (int)(strrchr(server, '/') - server), server, own.database);
    own.admin = PQconnectdb(url);
    rig_admin("SET client_encoding = 'UTF8'; SET client_min_messages = error");
    return open_source(url);
}

int rig_with_sqlite(void **state __attribute__((unused)))
{
    snprintf(own.path, sizeof own.path, "/tmp/assay-gateway-XXXXXX");
    assert_int_equal(close(mkstemp(own.path)), 0);
    assert_int_equal(sqlite3_open(own.path, &own.file), SQLITE_OK);
    rig_admin("PRAGMA synchronous = OFF; PRAGMA user_version = 1");
    return open_source(rig_printf("sqlite:%s", own.path));
}

int rig_with_mysql(void **state __attribute__((unused)))
{
    mysql_admin_open(&rig.arena);
    return open_source(mysql_admin.url);
}

int rig_tear_down(void **state __attribute__((unused)))
{
    close_gateway();
    db_close(rig.db);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig.loop), 0);

    for (size_t i = 0; i < own.result_count; i++)
        sql_result_unref(own.results[i]);
    catalog_unref(rig.catalog);
    if (own.admin) {
        PQfinish(own.admin);
        run_on(own.server, rig_printf("DROP DATABASE %s WITH (FORCE)", own.database));
        PQfinish(own.server);
    } else if (mysql_admin.connection) {
        mysql_admin_close();
    } else {
        sqlite3_close(own.file);
        unlink(own.path);
    }
    arena_free(&rig.arena);
    memset(&rig, 0, sizeof rig);
    memset(&own, 0, sizeof own);
    return 0;
}

static void on_done(void *ctx, struct sql_result *result, const struct err *err)
{
    struct rig_call *call = ctx;

    assert_false(call->done);
    assert_true(!result != !err);
    call->done = true;
    if (err)
        call->err = *err;
    else
        call->result = *ARENA_PUSH(&rig.arena, own.results, own.result_count) =
            sql_result_ref(result);
}

void rig_start(struct rig_call *call, struct str sql)
{
    *call = (struct rig_call){ 0 };
    call->op = execute_readonly_sql(rig.gateway, rig.catalog, sql, on_done, call);
    assert_false(call->done);
}

void rig_pause(void)
{
    assert_true(++own.pauses < MAX_PAUSES);
    uv_run(&rig.loop, UV_RUN_NOWAIT);
    uv_sleep(1);
}

enum err_code rig_wait(struct rig_call *call)
{
    while (!call->done)
        uv_run(&rig.loop, UV_RUN_ONCE);
    return call->err.code;
}

const struct rig_call *rig_run(const char *sql, enum err_code code)
{
    struct rig_call *call = ARENA_NEW(&rig.arena, struct rig_call, 1);

    rig_start(call, str_of(sql));
    if (rig_wait(call) != code)
        fail_msg("%.200s\ngave %.500s", sql, rig_shown(call).ptr);
    return call;
}

struct str rig_shown(const struct rig_call *call)
{
    struct buf text = { 0 };

    if (call->result)
        sql_result_write_json(&text, call->result, 1);
    else
        err_write_text(&text, &call->err);
    return keep(&text);
}
