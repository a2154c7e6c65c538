/* A source database behind one driver table: pooled, asynchronous, read-only and bounded. It does
 * not judge statements, so text from outside reaches it through agent/sql alone. */
#pragma once

#include "agent/db/rows.h"
#include "base/err.h"
#include "base/loop.h"

struct address_policy;
struct db;
struct db_op;

enum db_engine {
    DB_POSTGRES,
    DB_SQLITE,
    DB_MYSQL, /* And MariaDB. */
};

/* For an mcp+https URL. Each may be NULL; the tools are then found by their names and inputs. */
struct db_remote_config {
    const char *token;
    const char *dialect;
    const char *list_tool, *describe_tool, *query_tool;
    unsigned call_timeout_ms; /* For each call; 0 leaves it to the request. */
};

struct db_config {
    const char *url;
    const char *time_zone; /* NULL for the database's own. */
    unsigned pool_size;    /* 0 for the driver's default. */
    /* For a URL entered at run time; NULL trusts it. It must outlive the database. What it refuses
     * is ERR_FORBIDDEN, from db_open or, once a name is resolved, from a query. */
    const struct address_policy *address_policy;
    struct db_remote_config remote;
};

struct db_limits {
    size_t max_rows;
    size_t max_bytes;    /* Later rows are cut; a first row past it is ERR_TOO_LARGE. */
    unsigned timeout_ms; /* 0 for a day. */
};

/* Something that a prepared SQLite statement would read. A view counts as a table, and what its
 * body reads is listed too. CTEs, and the built-in tables that hold no data (sqlite_schema,
 * json_each, the pragma functions), are not listed. */
struct db_read {
    struct str table;  /* As the schema spells it. */
    struct str column; /* Empty where only the rows are counted. */
    /* The view whose body reads it, or the table that is made from it, as a full-text index is;
     * empty if the statement itself reads it. */
    struct str view;
    struct str view_column; /* If only this column of that table is made from it. */
};

/* The rows, whose columns may lack their type's name, last only for the call. */
typedef void (*db_chunk_cb)(void *ctx, const struct db_rows *rows);

struct db_request {
    /* One query. On PostgreSQL it is run as a subquery, so it has no semicolon. Copied. */
    struct str sql;
    struct db_limits limits;
    /* PostgreSQL: run it through the in-database execute_readonly_sql(). */
    bool through_function;
    /* SQLite, optional: sees what the statement would read before it runs, and may refuse. Gets
     * the same ctx as the callback. */
    bool (*vet)(void *ctx, const struct db_read *reads, size_t count, struct err *err);
    /* Gives the query's plan and does not run it: one cell of JSON on PostgreSQL, and the rows of
     * EXPLAIN QUERY PLAN on SQLite or of EXPLAIN on MySQL. */
    bool explain;
    /* MySQL: it can leave nothing in the session, which then need not be reset. */
    bool self_contained;
    /* Remote: the result's columns, as far as the guard can tell. A name may be empty. Borrowed. */
    const struct str *columns;
    size_t column_count;
    /* Optional, but not for a remote source: gets the rows a chunk at a time, with the same ctx as
     * the callback, which gets the last of them. After each, the engine waits for db_resume while
     * the time limit runs on. The limit on bytes is then for each row. Such requests may hold half
     * of the pool; one more is ERR_BUSY. */
    db_chunk_cb on_chunk;
    /* Optional: names the rules that vet applies, if it judges each read by itself and has no other
     * effect. It is then not called if it has allowed every one of the reads under this number. */
    uint64_t vet_rules;
    const char *role; /* Set by db_query; see db_as_role. */
};

/* Errors: ERR_SQL with the engine's message, position and hint; ERR_REFUSED from SQLite's
 * authorizer or vet; ERR_TIMEOUT, ERR_TOO_LARGE, ERR_UNAVAILABLE, ERR_BUSY, ERR_CANCELLED. */
typedef void (*db_cb)(void *ctx, struct db_rows *rows, const struct err *err);

/* Checks the URL, but does not connect. */
MUST_USE struct db *db_open(uv_loop_t *loop, const struct db_config *config, struct err *err);
/* Call once every operation has called back. Until then, idle connections keep the loop alive. */
void db_close(struct db *db);
/* PostgreSQL: the same pool, with every query run as this role. Close it before the pool. */
struct db *db_as_role(struct db *db, const char *role);
/* Fails every later query, and drops each connection once it is idle. */
void db_revoke(struct db *db);

enum db_engine db_engine(const struct db *db);
/* "postgres", "sqlite" or "mysql". */
const char *db_engine_name(const struct db *db);
/* The database's or the file's name, safe to show. */
const char *db_name(const struct db *db);
/* The path of its file, or NULL if it is a server. */
const char *db_file(const struct db *db);
/* Whether it lies behind an MCP server. Its engine is then the dialect that was configured. */
bool db_is_remote(const struct db *db);
/* Which guarantees then rest on that server, as prose; NULL for any other source. */
const char *db_remote_caveat(const struct db *db);

struct db_op *db_query(struct db *db, const struct db_request *request, db_cb done, void *ctx);
/* How many requests with on_chunk it takes at once. */
unsigned db_most_streams(const struct db *db);
/* Call once after each chunk. */
void db_resume(struct db_op *op);
/* Also ends the query in the engine. */
void db_cancel(struct db_op *op);

enum db_describe_column {
    DB_DESCRIBE_VERSION,        /* Like "PostgreSQL 15.4". */
    DB_DESCRIBE_TIME_ZONE,      /* The zone that queries run in. */
    DB_DESCRIBE_DEFAULT_SCHEMA, /* Where an unqualified name is looked for first. */
    DB_DESCRIBE_UTC_OFFSET,     /* That zone's offset now, in seconds east. */
    DB_DESCRIBE_EXCESS_RIGHTS,  /* What the role can do beyond reading, as a phrase; or NULL. */
};

/* Tests the connection, and calls back with one row of those columns. */
struct db_op *db_describe(struct db *db, db_cb done, void *ctx);
