#include "agent/sql/schema_cache.h"

#include "base/json.h"

#define MAX_SCHEMA_ROWS 2000000
#define MAX_SCHEMA_BYTES (256 * MIB)
/* A tight limit on users' queries must not starve the gateway's own. */
#define MIN_QUERY_MS 2000
#define MIN_LOAD_MS 30000

enum check_column {
    CHECK_MARK,
    CHECK_VERSION,
};

TAILQ_HEAD(waiter_list, schema_waiter);

struct schema_cache {
    uv_loop_t *loop;
    struct db *db;
    const struct schema_queries *queries;
    unsigned timeout_ms;

    struct sql_schema *schema;
    struct buf mark, version;
    uint64_t current_at_ns;

    struct db_op *running;
    struct db_rows *check; /* The row that led to the running load. */
    uint64_t started_at_ns;
    struct waiter_list waiters;

    loop_cb closed;
    void *closed_ctx;
};

struct sql_schema *sql_schema_ref(struct sql_schema *schema)
{
    schema->references++;
    return schema;
}

static void forget_memo(struct sql_schema *schema)
{
    catalog_unref(schema->catalog);
    arena_free(&schema->memo_arena);
    schema->memo = schema->described = (struct map){ 0 };
    schema->facts = NULL;
}

void sql_schema_unref(struct sql_schema *schema)
{
    if (!schema || --schema->references)
        return;
    forget_memo(schema);
    for (size_t i = 0; i < schema->adopted_count; i++)
        arena_free(&schema->adopted[i]);
    db_rows_unref(schema->rows);
    arena_free(&schema->arena);
    free(schema);
}

void sql_schema_pair(struct sql_schema *schema, struct catalog *catalog)
{
    if (schema->catalog == catalog)
        return;
    forget_memo(schema);
    schema->catalog = catalog_ref(catalog);
}

const struct facts_table *sql_schema_describe(struct sql_schema *schema, struct str id,
                                              const struct catalog_table *entry,
                                              struct catalog_texts columns, struct str keys)
{
    struct arena *arena = &schema->memo_arena;
    void **memo = map_at(arena, &schema->described, id);
    struct catalog_texts *lists = NULL;
    size_t count = 0;
    struct err ignored;

    if (*memo)
        return *memo;
    JSON_EACH(key, keys.len ? json_parse(arena, keys, &ignored) : NULL) {
        struct catalog_texts *list = ARENA_PUSH(arena, lists, count);

        JSON_EACH(column, key)
            *ARENA_PUSH(arena, list->items, list->count) = json_str(column);
    }
    if (!schema->facts)
        schema->facts = facts_new(arena, schema->catalog);
    return *memo = facts_describe(schema->facts, entry, columns, lists, count);
}

void sql_schema_adopt(struct sql_schema *schema, struct arena *arena)
{
    *ARENA_PUSH(&schema->arena, schema->adopted, schema->adopted_count) = *arena;
    *arena = (struct arena){ 0 };
}

struct db_op *sql_schema_query(struct db *db, struct str sql, unsigned timeout_ms, db_cb done,
                               void *ctx)
{
    struct db_request request = {
        .sql = sql,
        .limits = { MAX_SCHEMA_ROWS, MAX_SCHEMA_BYTES,
                    (unsigned)max_size(timeout_ms, MIN_QUERY_MS) },
    };

    return db_query(db, &request, done, ctx);
}

bool sql_schema_query_ok(const struct db_rows *rows, const struct err *failure, struct err *err)
{
    /* These codes would blame the user's statement. */
    if (failure && (failure->code == ERR_SQL || failure->code == ERR_REFUSED)) {
        err_set(err, ERR_UNAVAILABLE, "cannot read the database's schema: %s", failure->message);
        return err_hint(err, "The role needs to read the system catalogs.");
    }
    if (failure) {
        *err = *failure;
        return false;
    }
    return rows->cut == DB_WHOLE ||
           err_set(err, ERR_TOO_LARGE, "the database's schema is too large to be read");
}

struct schema_cache *schema_cache_new(uv_loop_t *loop, struct db *db,
                                      const struct schema_queries *queries, unsigned timeout_ms)
{
    struct schema_cache *cache = NEW(struct schema_cache);

    *cache = (struct schema_cache){ loop, db, queries, timeout_ms };
    TAILQ_INIT(&cache->waiters);
    return cache;
}

static void destroy(struct schema_cache *cache)
{
    loop_defer(cache->loop, cache->closed, cache->closed_ctx);
    sql_schema_unref(cache->schema);
    buf_free(&cache->mark);
    buf_free(&cache->version);
    free(cache);
}

void schema_cache_close(struct schema_cache *cache, loop_cb closed, void *ctx)
{
    cache->closed = closed;
    cache->closed_ctx = ctx;
    if (cache->running)
        db_cancel(cache->running);
    else
        destroy(cache);
}

struct sql_schema *schema_cache_get(const struct schema_cache *cache, uint64_t since_ns)
{
    return cache->current_at_ns >= since_ns ? cache->schema : NULL;
}

static void start_check(struct schema_cache *cache);

static void end_refresh(struct schema_cache *cache, const struct err *err)
{
    struct waiter_list served = TAILQ_HEAD_INITIALIZER(served);
    struct schema_waiter *waiter, *next;

    cache->running = NULL;
    if (cache->closed) {
        destroy(cache);
        return;
    }
    if (!err)
        cache->current_at_ns = cache->started_at_ns;
    for (waiter = TAILQ_FIRST(&cache->waiters); waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (err || schema_cache_get(cache, waiter->since_ns)) {
            TAILQ_REMOVE(&cache->waiters, waiter, link);
            TAILQ_INSERT_TAIL(&served, waiter, link);
        }
    }
    if (!TAILQ_EMPTY(&cache->waiters))
        start_check(cache);
    while ((waiter = TAILQ_FIRST(&served))) {
        TAILQ_REMOVE(&served, waiter, link);
        waiter->done(waiter, err);
    }
}

static void remember(struct buf *kept, const struct db_rows *check, enum check_column column)
{
    kept->len = 0;
    buf_add(kept, db_cell(check, 0, column));
}

/* A change between the check and the load only costs another load, at the next check. */
static void on_loaded(void *ctx, struct db_rows *rows, const struct err *failure)
{
    struct schema_cache *cache = ctx;
    struct err err;
    bool ok = sql_schema_query_ok(rows, failure, &err);

    if (ok) {
        struct sql_schema *schema = sql_schema_ref(NEW(struct sql_schema));

        schema->rows = db_rows_ref(rows);
        schema->live = cache->queries->build(&schema->arena, rows);
        sql_schema_unref(cache->schema);
        cache->schema = schema;
        remember(&cache->mark, cache->check, CHECK_MARK);
        remember(&cache->version, cache->check, CHECK_VERSION);
    }
    db_rows_unref(cache->check);
    end_refresh(cache, ok ? NULL : &err);
}

static void on_checked(void *ctx, struct db_rows *rows, const struct err *failure)
{
    struct schema_cache *cache = ctx;
    struct err err = { 0 };

    if (cache->closed || !sql_schema_query_ok(rows, failure, &err)) {
        end_refresh(cache, &err);
        return;
    }

    struct str version = db_cell(rows, 0, CHECK_VERSION);
    if (cache->schema && (!version.ptr || str_eq(version, buf_str(&cache->version)))) {
        remember(&cache->mark, rows, CHECK_MARK);
        end_refresh(cache, NULL);
        return;
    }
    cache->check = db_rows_ref(rows);
    cache->running =
        sql_schema_query(cache->db, str_of(cache->queries->load),
                         (unsigned)max_size(cache->timeout_ms, MIN_LOAD_MS), on_loaded, cache);
}

static void start_check(struct schema_cache *cache)
{
    struct buf sql = { 0 };

    cache->queries->write_check(&sql, buf_str(&cache->mark));
    cache->started_at_ns = uv_hrtime();
    cache->running =
        sql_schema_query(cache->db, buf_str(&sql), cache->timeout_ms, on_checked, cache);
    buf_free(&sql);
}

void schema_cache_wait(struct schema_cache *cache, struct schema_waiter *waiter)
{
    TAILQ_INSERT_TAIL(&cache->waiters, waiter, link);
    if (!cache->running)
        start_check(cache);
}

void schema_cache_leave(struct schema_cache *cache, struct schema_waiter *waiter)
{
    TAILQ_REMOVE(&cache->waiters, waiter, link);
}
