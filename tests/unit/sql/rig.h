/* A gateway over a scratch database of any engine, and statements that can be waited for. */
#pragma once

#include "agent/sql/gateway.h"
#include "tests/unit/test.h"

#define RIG_PATIENT_MS 60000

struct rig {
    uv_loop_t loop;
    struct arena arena;
    struct db *db;
    struct sql_gateway *gateway;
    struct catalog *catalog;
};

extern struct rig rig;

struct rig_call {
    struct sql_op *op;
    bool done;
    struct sql_result *result; /* Lives until the tear-down. */
    struct err err;
};

/* cmocka's set-ups, which open an empty database, and one tear-down for all. */
int rig_with_postgres(void **state);
int rig_with_sqlite(void **state);
int rig_with_mysql(void **state);
int rig_tear_down(void **state);

#define ON_POSTGRES(test)                                                 \
    {                                                                     \
#test " (postgres)", test, rig_with_postgres, rig_tear_down, NULL \
    }
#define ON_SQLITE(test)                                               \
    {                                                                 \
#test " (sqlite)", test, rig_with_sqlite, rig_tear_down, NULL \
    }
#define ON_MYSQL(test)                                              \
    {                                                               \
#test " (mysql)", test, rig_with_mysql, rig_tear_down, NULL \
    }

PRINTF_LIKE(1, 2) const char *rig_printf(const char *format, ...);
/* A file of tests/cases/sql. */
const char *rig_case_file(const char *name);
/* Runs statements behind the gateway's back. Gives the first cell on a server, or "". */
const char *rig_admin(const char *sql);
/* The same on a server, for statements that may fail. Appends their cells, and any "error: ". */
void rig_admin_try(const char *sql, struct buf *out);

/* Replaces the gateway. Its other limits are 1,000 rows and 1 MiB. */
void rig_configure(unsigned timeout_ms, const char *allowed_functions);
/* Replaces the catalog with a list of tables between commas, each written [schema.]name. A leading
 * ! hides it; a trailing :column hides that column, and +column shows it. */
void rig_catalog(const char *tables);

/* Replaces the catalog with files, each of which starts at a line "# PATH". */
void rig_catalog_files(const char *text);

void rig_start(struct rig_call *call, struct str sql);
/* Turns the loop and rests a moment. Fails the test if it is kept up for very long. */
void rig_pause(void);
enum err_code rig_wait(struct rig_call *call);
/* Requires that code. The call lives until the tear-down. */
const struct rig_call *rig_run(const char *sql, enum err_code code);
/* All that the caller would be shown: the result as JSON, or the error as text. */
struct str rig_shown(const struct rig_call *call);
