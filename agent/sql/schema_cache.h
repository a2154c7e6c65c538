/* What a guard knows of the live database, and the cache that keeps it current. */
#pragma once

#include <sys/queue.h>

#include "agent/checks/facts.h"
#include "agent/db/db.h"
#include "base/map.h"
#include "catalog/catalog.h"

/* One version of the database's structure. Shared by reference, on the loop's thread. */
struct sql_schema {
    void *live; /* The guard's own form of it. */
    struct arena arena;
    struct db_rows *rows;
    struct arena *adopted;
    size_t adopted_count;
    /* What the guard has worked out from this schema and that catalog together. */
    struct catalog *catalog;
    struct map memo;
    struct facts *facts;
    struct map described;
    struct arena memo_arena;
    unsigned references;
};

struct sql_schema *sql_schema_ref(struct sql_schema *schema);
void sql_schema_unref(struct sql_schema *schema);
/* Forgets the memo if it was made for another catalog. */
void sql_schema_pair(struct sql_schema *schema, struct catalog *catalog);
/* The facts about a live table, kept with the memo. Its unique keys are a JSON array of arrays of
 * names, or empty. The id is the table's own, and lasts as long as the memo. */
const struct facts_table *sql_schema_describe(struct sql_schema *schema, struct str id,
                                              const struct catalog_table *entry,
                                              struct catalog_texts columns, struct str keys);
/* Takes over the arena's memory, leaving it empty. */
void sql_schema_adopt(struct sql_schema *schema, struct arena *arena);

/* How a dialect's schema is read. */
struct schema_queries {
    /* Writes a cheap query for one row: a mark, and a version that changes with the schema. The
     * version may be NULL if the mark, given the last one, proves that nothing has changed. */
    void (*write_check)(struct buf *sql, struct str last_mark);
    const char *load;
    /* The rows of load live as long as the arena. */
    void *(*build)(struct arena *arena, const struct db_rows *rows);
};

/* Runs one of the gateway's own queries, which is given room for any schema. */
struct db_op *sql_schema_query(struct db *db, struct str sql, unsigned timeout_ms, db_cb done,
                               void *ctx);
/* For that query's callback: false, with the reason, unless the rows are there and whole. */
MUST_USE bool sql_schema_query_ok(const struct db_rows *rows, const struct err *failure,
                                  struct err *err);

struct schema_cache;

struct schema_waiter {
    uint64_t since_ns; /* It needs a schema that was current at this uv_hrtime() or later. */
    void (*done)(struct schema_waiter *waiter, const struct err *err);
    TAILQ_ENTRY(schema_waiter) link;
};

struct schema_cache *schema_cache_new(uv_loop_t *loop, struct db *db,
                                      const struct schema_queries *queries, unsigned timeout_ms);
/* Call when nothing waits. */
void schema_cache_close(struct schema_cache *cache, loop_cb closed, void *ctx);

/* Borrowed; NULL unless the schema is known to have been current at that time or later. */
struct sql_schema *schema_cache_get(const struct schema_cache *cache, uint64_t since_ns);
/* Calls back once schema_cache_get would succeed. All who wait share one check and one load. */
void schema_cache_wait(struct schema_cache *cache, struct schema_waiter *waiter);
/* The waiter is not called back. */
void schema_cache_leave(struct schema_cache *cache, struct schema_waiter *waiter);
