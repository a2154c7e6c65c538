#include "agent/db/sqlite_worker/prepared.h"

/* What is kept counts against every later query's memory. */
#define MAX_KEPT_BYTES (256 * KIB)

static void drop(struct prepared *prepared)
{
    sqlite3_finalize(prepared->statement);
    arena_free(&prepared->arena);
    *prepared = (struct prepared){ 0 };
}

struct prepared *prepared_for(struct prepared_set *set, const char *sql)
{
    for (size_t i = 0; i < PREPARED_COUNT; i++) {
        if (set->items[i].statement && strcmp(set->items[i].sql, sql) == 0)
            return &set->items[i];
    }

    struct prepared *prepared = &set->items[set->oldest];
    set->oldest = (set->oldest + 1) % PREPARED_COUNT;
    drop(prepared);
    prepared->sql = arena_copy(&prepared->arena, str_of(sql)).ptr;
    return prepared;
}

bool prepared_trace(struct prepared *prepared, struct mirror *mirror, struct err *err)
{
    struct mirror_reads found;

    if (prepared->is_traced)
        return true;
    if (!mirror_trace(mirror, prepared->sql, &found, err))
        return false;
    for (size_t i = 0; i < found.count; i++)
        *ARENA_PUSH(&prepared->arena, prepared->reads.items, prepared->reads.count) =
            found.items[i];
    prepared->is_traced = true;
    return true;
}

void prepared_release(struct prepared *prepared, bool succeeded)
{
    sqlite3_reset(prepared->statement);
    if (!succeeded || sqlite3_stmt_status(prepared->statement, SQLITE_STMTSTATUS_MEMUSED, 0) >
                          (int)MAX_KEPT_BYTES)
        drop(prepared);
}

void prepared_clear(struct prepared_set *set)
{
    for (size_t i = 0; i < PREPARED_COUNT; i++)
        drop(&set->items[i]);
}
