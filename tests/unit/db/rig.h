/* A loop, scratch databases of every engine, and queries that can be waited for. */
#pragma once

#include <libpq-fe.h>
#include <sqlite3.h>

#include "agent/db/db.h"
#include "tests/unit/db/mysql_admin.h"
#include "tests/unit/test.h"

#define RIG_LIMITS                                              \
    {                                                           \
        .max_rows = 1000, .max_bytes = MIB, .timeout_ms = 20000 \
    }
/* Runs until it is stopped, on any engine. */
#define RIG_ENDLESS                                                                                \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) AS endless FROM " \
    "n"

struct rig {
    uv_loop_t loop;
    struct arena arena;
    const char *folder; /* Removed at the end. */
    const char *url;
    struct db *db;
    struct db_rows *rows; /* From the last rig_run. */
    PGconn *admin;        /* A superuser in the scratch database, on PostgreSQL. */
    const char *path;     /* The file, on SQLite. */
};

extern struct rig rig;

struct rig_call {
    struct db_op *op;
    bool done;
    size_t chunk_count;
    struct db_rows *rows;
    struct err err;
};

/* cmocka's set-ups, and one tear-down for all. All but the first also open rig.db. */
int rig_with_nothing(void **state);
int rig_with_postgres(void **state);
int rig_with_sqlite(void **state);
int rig_with_mysql(void **state);
int rig_tear_down(void **state);

PRINTF_LIKE(1, 2) const char *rig_printf(const char *format, ...);
const char *rig_read_file(const char *path);
/* Replaces rig.db. */
void rig_open(struct db_config config);
/* The error that db_open gives. */
const struct err *rig_open_fails(struct db_config config);

/* A db_cb whose ctx is a rig_call. */
void rig_on_done(void *ctx, struct db_rows *rows, const struct err *err);
void rig_start(struct rig_call *call, const struct db_request *request);
/* Moves the call's rows to rig.rows, and gives its error code. */
enum err_code rig_wait(struct rig_call *call);
/* Turns the loop and rests a moment. Fails the test if it is kept up for very long. */
void rig_pause(void);

struct db_request *rig_request(const char *sql);
/* The cells of rig.rows, as "a|b;c|NULL". */
const char *rig_cells(void);
/* Requires success. Keeps the rows in rig.rows, and gives their cells. */
const char *rig_run(const struct db_request *request);
const char *rig_query(const char *sql);
const char *rig_describe(enum db_describe_column column);
/* Requires that code, and that part in the message or the hint. */
const struct err *rig_run_fails(const struct db_request *request, enum err_code code,
                                const char *part);
const struct err *rig_fails(const char *sql, enum err_code code, const char *part);
/* The columns of rig.rows, as "name:type:kind,…". */
const char *rig_columns(void);

/* Runs statements behind the driver's back, as the server's superuser. Gives the first cell, or "".
 */
const char *rig_admin(const char *sql);
void rig_admin_until(const char *sql, const char *cell);
/* Likewise, on a connection of its own to a file. */
void rig_write_sqlite(const char *path, const char *sql);
/* A loopback socket that is bound, and so refuses connections until it is made to listen. */
int rig_bind(unsigned *port);
