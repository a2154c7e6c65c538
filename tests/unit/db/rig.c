#include "tests/unit/db/rig.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

#define PAUSE_MS 5
#define MOST_PAUSES 12000

struct rig rig;

static PGconn *maintenance;
static unsigned pauses;

const char *rig_printf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct str text = arena_vprintf(&rig.arena, format, args);
    va_end(args);
    return text.ptr;
}

static const char *keep(struct buf *text)
{
    const char *kept = rig_printf("%s", buf_cstr(text));

    buf_free(text);
    return kept;
}

const char *rig_read_file(const char *path)
{
    struct buf text = { 0 };
    struct err err;

    assert_true(file_read(path, MIB, &text, &err));
    return keep(&text);
}

static const char *execute(PGconn *conn, const char *sql)
{
    PGresult *result = PQexec(conn, sql);

    assert_string_equal(PQresultErrorMessage(result), "");
    const char *cell = rig_printf("%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    return cell;
}

const char *rig_admin(const char *sql)
{
    return rig.admin ? execute(rig.admin, sql) : mysql_admin_run(sql);
}

void rig_admin_until(const char *sql, const char *cell)
{
    while (strcmp(rig_admin(sql), cell) != 0)
        rig_pause();
}

void rig_write_sqlite(const char *path, const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(db));
    sqlite3_close(db);
}

int rig_bind(unsigned *port)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof(address)), 0);
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) });
    *port = ntohs(address.sin_port);
    return fd;
}

int rig_with_nothing(void **state)
{
    char folder[] = "/tmp/assay-db-test.XXXXXX";

    (void)state;
    signal(SIGPIPE, SIG_IGN);
    rig = (struct rig){ 0 };
    pauses = 0;
    assert_non_null(mkdtemp(folder));
    rig.folder = rig_printf("%s", folder);
    return uv_loop_init(&rig.loop);
}

int rig_with_postgres(void **state)
{
    rig_with_nothing(state);
    maintenance = PQconnectdb(getenv("ASSAY_TEST_POSTGRES"));
    assert_int_equal(PQstatus(maintenance), CONNECTION_OK);
    execute(maintenance, rig_printf("CREATE DATABASE drivers_%d", getpid()));
    rig.url = rig_printf("postgres://%s@%s:%s/drivers_%d", PQuser(maintenance), PQhost(maintenance),
                         PQport(maintenance), getpid());
    rig.admin = PQconnectdb(rig.url);
    rig_admin("SET client_min_messages = error");
    rig_open((struct db_config){ rig.url });
    return 0;
}

int rig_with_sqlite(void **state)
{
    rig_with_nothing(state);
    rig.path = rig_printf("%s/shop.db", rig.folder);
    rig.url = rig_printf("sqlite:%s", rig.path);
    rig_write_sqlite(rig.path, rig_read_file("tests/unit/db/sqlite.sql"));
    rig_open((struct db_config){ rig.url });
    return 0;
}

int rig_with_mysql(void **state)
{
    rig_with_nothing(state);
    mysql_admin_open(&rig.arena);
    rig.url = mysql_admin.url;
    /* The server knows no zone by name until it is told. */
    rig_admin("INSERT IGNORE INTO mysql.time_zone VALUES (1, 'N');"
              "INSERT IGNORE INTO mysql.time_zone_name VALUES ('Asia/Kolkata', 1);"
              "INSERT IGNORE INTO mysql.time_zone_transition_type VALUES (1, 0, 19800, 0, 'IST')");
    rig_open((struct db_config){ rig.url });
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

int rig_tear_down(void **state)
{
    (void)state;
    db_close(rig.db);
    db_rows_unref(rig.rows);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    if (rig.admin) {
        PQfinish(rig.admin);
        execute(maintenance, rig_printf("DROP DATABASE drivers_%d WITH (FORCE)", getpid()));
        PQfinish(maintenance);
    }
    mysql_admin_close();
    nftw(rig.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(&rig.arena);
    return uv_loop_close(&rig.loop);
}

void rig_open(struct db_config config)
{
    struct err err;

    db_close(rig.db);
    rig.db = db_open(&rig.loop, &config, &err);
    if (!rig.db)
        fail_msg("%s", err.message);
}

const struct err *rig_open_fails(struct db_config config)
{
    struct err *err = ARENA_NEW(&rig.arena, struct err, 1);

    assert_null(db_open(&rig.loop, &config, err));
    assert_int_equal(err->code, ERR_INVALID);
    return err;
}

void rig_on_done(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct rig_call *call = ctx;

    assert_false(call->done);
    assert_true(!rows != !err);
    call->done = true;
    if (err)
        call->err = *err;
    else
        call->rows = db_rows_ref(rows);
}

void rig_start(struct rig_call *call, const struct db_request *request)
{
    *call = (struct rig_call){ 0 };
    call->op = db_query(rig.db, request, rig_on_done, call);
    assert_false(call->done);
}

enum err_code rig_wait(struct rig_call *call)
{
    while (!call->done)
        uv_run(&rig.loop, UV_RUN_ONCE);
    db_rows_unref(rig.rows);
    rig.rows = call->rows;
    return call->err.code;
}

void rig_pause(void)
{
    assert_true(++pauses < MOST_PAUSES);
    uv_run(&rig.loop, UV_RUN_NOWAIT);
    uv_sleep(PAUSE_MS);
}

struct db_request *rig_request(const char *sql)
{
    struct db_request *request = ARENA_NEW(&rig.arena, struct db_request, 1);

    *request = (struct db_request){ .sql = str_of(sql), .limits = RIG_LIMITS };
    return request;
}

static const char *cell_text(size_t row, size_t column)
{
    struct str cell = db_cell(rig.rows, row, column);

    return cell.ptr ? cell.ptr : "NULL";
}

const char *rig_cells(void)
{
    struct buf text = { 0 };

    for (size_t row = 0; row < rig.rows->row_count; row++) {
        for (size_t column = 0; column < rig.rows->column_count; column++) {
            if (row || column)
                buf_putc(&text, column ? '|' : ';');
            buf_puts(&text, cell_text(row, column));
        }
    }
    return keep(&text);
}

const char *rig_run(const struct db_request *request)
{
    struct rig_call call;

    rig_start(&call, request);
    if (rig_wait(&call) != ERR_NONE)
        fail_msg("%.*s: %s", STR_ARG(request->sql), call.err.message);
    return rig_cells();
}

const char *rig_query(const char *sql)
{
    return rig_run(rig_request(sql));
}

const char *rig_describe(enum db_describe_column column)
{
    struct rig_call call = { 0 };

    db_describe(rig.db, rig_on_done, &call);
    assert_int_equal(rig_wait(&call), ERR_NONE);
    return rig_printf("%s", cell_text(0, column));
}

const struct err *rig_run_fails(const struct db_request *request, enum err_code code,
                                const char *part)
{
    struct rig_call *call = ARENA_NEW(&rig.arena, struct rig_call, 1);

    rig_start(call, request);
    if (rig_wait(call) != code)
        fail_msg("%.*s: %s: %s", STR_ARG(request->sql), err_code_name(call->err.code),
                 call->err.message);
    assert_str_has(str_of(rig_printf("%s %s", call->err.message, call->err.hint)), part);
    return &call->err;
}

const struct err *rig_fails(const char *sql, enum err_code code, const char *part)
{
    return rig_run_fails(rig_request(sql), code, part);
}

const char *rig_columns(void)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < rig.rows->column_count; i++) {
        const struct db_column *column = &rig.rows->columns[i];

        buf_printf(&text, "%s%s:%s:%s", i ? "," : "", column->name.ptr, column->type.ptr,
                   db_kind_name(column->kind));
    }
    return keep(&text);
}
