#include "agent/store/job.h"

#include <inttypes.h>
#include <utf8proc.h>

const struct db_rows *store_query_bytes(struct store_job *job, struct db_blocking *db,
                                        const char *sql, const struct str *params, unsigned bytes)
{
    struct db_rows **rows = ARENA_PUSH(&job->arena, job->fetched, job->fetched_count);
    struct db_statement statement = { sql, params, bytes };

    return db_blocking_run(db, statement, rows, &job->err) ? *rows : NULL;
}

const struct db_rows *store_query(struct store_job *job, struct db_blocking *db, const char *sql,
                                  const struct str *params)
{
    return store_query_bytes(job, db, sql, params, 0);
}

bool store_execute(struct store_job *job, struct db_blocking *db, const char *sql,
                   const struct str *params)
{
    return db_blocking_run(db, (struct db_statement){ sql, params }, NULL, &job->err);
}

bool store_lock(struct store_job *job, struct db_blocking *db, struct str name)
{
    return db_blocking_lock(db, name, &job->err);
}

struct str store_number(struct store_job *job, uint64_t value)
{
    return arena_printf(&job->arena, "%" PRIu64, value);
}

uint64_t store_number_at(const struct db_rows *rows, size_t row, size_t column)
{
    uint64_t number;

    return str_to_u64(db_cell(rows, row, column), &number) ? number : 0;
}

struct str store_fold(struct arena *arena, struct str text)
{
    utf8proc_uint8_t *folded = NULL;
    utf8proc_ssize_t len =
        utf8proc_map((const utf8proc_uint8_t *)text.ptr, (utf8proc_ssize_t)text.len, &folded,
                     UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_STABLE);

    /* What is not UTF-8 has no letter case. */
    text = arena_copy(arena, len < 0 ? text : (struct str){ (char *)folded, (size_t)len });
    free(folded);
    return text;
}

struct str store_containing(struct arena *arena, struct str text)
{
    char *pattern = arena_alloc(arena, 2 * text.len + 3);
    size_t len = 0;

    pattern[len++] = '%';
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '%' || text.ptr[i] == '_' || text.ptr[i] == '\\')
            pattern[len++] = '\\';
        pattern[len++] = text.ptr[i];
    }
    pattern[len++] = '%';
    return (struct str){ pattern, len };
}
