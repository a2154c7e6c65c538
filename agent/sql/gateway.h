/* The only way that outside text reaches a source database. Four layers: a guard that parses the
 * statement, the catalog as the boundary, a read-only transaction, and limits kept by the client.
 */
#pragma once

#include "agent/db/db.h"
#include "agent/sql/result.h"
#include "catalog/catalog.h"

struct sql_gateway;
struct sql_op;

struct sql_config {
    struct db_limits limits;
    /* Comma-separated user functions to allow although they are volatile; may be NULL. */
    const char *allowed_functions;
    /* Route PostgreSQL queries through the in-database execute_readonly_sql(). */
    bool through_function;
    /* The database is a db_as_role, so no code may run that could change the role back. */
    bool under_role;
};

typedef void (*sql_cb)(void *ctx, struct sql_result *result, const struct err *err);

/* The database must outlive the gateway. */
struct sql_gateway *sql_gateway_new(uv_loop_t *loop, struct db *db,
                                    const struct sql_config *config);
/* Lets go of the last statement's catalog, in favour of the one that statements will now bring. */
void sql_gateway_expect(struct sql_gateway *gateway, struct catalog *catalog);
/* Call once every operation has called back. Calls back when the database may be closed. */
void sql_gateway_close(struct sql_gateway *gateway, loop_cb closed, void *ctx);

/* Copies the statement and holds a reference to the catalog. */
struct sql_op *execute_readonly_sql(struct sql_gateway *gateway, struct catalog *catalog,
                                    struct str sql, sql_cb done, void *ctx);

/* A result that passes the usual limits on rows and time, and is never held whole. */
struct sql_stream {
    size_t max_rows;
    unsigned timeout_ms;
    db_chunk_cb on_chunk; /* See db_request. */
};

/* As execute_readonly_sql(), under a schema that is checked first. The result has the last rows,
 * says whether the whole was cut, and carries only the engine's warnings. */
struct sql_op *sql_stream(struct sql_gateway *gateway, struct catalog *catalog, struct str sql,
                          const struct sql_stream *stream, sql_cb done, void *ctx);
/* Call once after each chunk. */
void sql_resume(struct sql_op *op);

/* What a statement would do. */
struct sql_plan {
    struct str *tables; /* The tables and views that it names, each once, sorted. */
    size_t table_count;
    /* Estimates, negative if unknown. SQLite tells no rows, and its cost is the rows visited. */
    double rows, cost;
    struct sql_warning *warnings;
    size_t warning_count;
    /* The engine's own; see db_request. It may name what is hidden: show it by plan_put_steps. */
    const struct db_rows *explained;
};

typedef void (*sql_plan_cb)(void *ctx, const struct sql_plan *plan, const struct err *err);

/* Judges the statement as execute_readonly_sql() does, but does not run it. */
struct sql_op *sql_plan(struct sql_gateway *gateway, struct catalog *catalog, struct str sql,
                        sql_plan_cb done, void *ctx);

/* Also ends the query in the engine. */
void sql_cancel(struct sql_op *op);
