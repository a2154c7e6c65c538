/* What the gateway asks of each dialect's guard. */
#pragma once

#include "agent/checks/grounding.h"
#include "agent/sql/gateway.h"
#include "agent/sql/schema_cache.h"

/* One statement on its way through a guard. */
struct sql_job {
    const struct sql_config *config;
    enum db_engine engine;
    struct catalog *catalog;
    struct sql_schema *schema; /* NULL until judge. */
    struct str text;           /* Valid UTF-8, NUL-terminated. */
    struct str query;          /* What the engine gets: the text, unless the guard narrows it. */
    int query_offset;          /* The characters of the text that come before the query. */
    struct buf look_up;        /* A query whose rows judge needs. */
    const struct db_rows *looked_up; /* Those rows, for a guard that has no study. */
    struct str *columns;             /* See db_request. */
    size_t column_count;
    void *statement;       /* The guard's own. */
    struct sql_plan *plan; /* NULL if the statement is to be run. */
    struct arena arena;
};

enum sql_verdict {
    SQL_RUN,
    SQL_RUN_IF_CURRENT, /* A change to the schema could make it unsafe. */
    SQL_FAIL,
    SQL_LOOK_UP, /* Run look_up, pass its rows through study and learn, then judge again. */
};

struct sql_guard {
    struct schema_queries schema;

    /* Parses the text, and refuses what it can with no schema. Runs on any thread. */
    bool (*read)(struct sql_job *job, struct err *err);
    /* May be called again with a newer schema. */
    enum sql_verdict (*judge)(struct sql_job *job, struct err *err);
    /* Optional, for an engine whose whole schema is slow to check; judge then gets one of any age.
     * Writes to look_up a query on what the verdict rests on, unless all of that has been seen
     * since then. False if the whole must be checked. */
    bool (*write_spot_check)(struct sql_job *job, uint64_t since_ns);
    /* Whether that query's rows, which are no older than at_ns, agree with the job's schema. */
    bool (*passes_spot_check)(struct sql_job *job, const struct db_rows *rows, uint64_t at_ns);
    /* Runs off the loop, and builds in the arena what learn then adds to the schema. */
    void *(*study)(struct arena *arena, const struct db_rows *rows);
    void (*learn)(struct sql_schema *schema, void *studied);
    /* Optional: see db_request. Its verdict on a read may rest on the catalog alone. */
    bool (*vet)(struct sql_job *job, const struct db_read *reads, size_t count, struct err *err);
    /* Optional: false if the result's columns show that the schema was out of date. */
    bool (*expects)(const struct sql_job *job, const struct db_rows *rows);
    /* Makes the hint of an engine's error useful, and safe to show. */
    void (*advise)(struct sql_job *job, struct err *err);
    /* Presents a statement that the engine has accepted to the checks. */
    struct grounding_query (*present)(struct sql_job *job);
    /* Fills in the job's plan from the engine's. If that leaves a query in look_up, it is called
     * again with that query's rows as well. */
    void (*estimate)(struct sql_job *job, const struct db_rows *plan, const struct db_rows *more);
};

/* Adds a table to the job's plan, unless it is there. */
void sql_job_plan_table(struct sql_job *job, struct str name);

extern const struct sql_guard postgres_guard;
extern const struct sql_guard sqlite_guard;
extern const struct sql_guard mysql_guard;
extern const struct sql_guard remote_guard;
