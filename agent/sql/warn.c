#include "agent/sql/warn.h"

/* Whoever asked may neither write SQL nor change a setting, so the words suit anyone. */
#define CUT_ADVICE                                                                               \
    "More rows exist, so totals and counts of these rows are incomplete: ask for a summary, or " \
    "filter to fewer rows."

void warn_of_cut(struct sql_result *result, const struct db_limits *limits)
{
    struct arena *arena = &result->arena;
    size_t rows = result->rows->row_count;
    struct str limit =
        result->rows->cut == DB_CUT_AT_BYTES
            ? arena_printf(arena, "%zu bytes, after row %zu", limits->max_bytes, rows)
            : arena_printf(arena, "%zu rows%s", rows,
                           rows < limits->max_rows ? " that the remote server sets" : "");

    /* A query can make the number of rows stand for any value. */
    *ARENA_PUSH(arena, result->warnings, result->warning_count) = (struct sql_warning){
        "truncated",
        arena_printf(arena, "The result was cut at the limit of %s. " CUT_ADVICE, limit.ptr),
        STR("The result was cut at a limit. " CUT_ADVICE),
    };
}

void warn_as_engine_did(struct sql_result *result)
{
    struct arena *arena = &result->arena;

    for (size_t i = 0; i < result->rows->warning_count; i++)
        *ARENA_PUSH(arena, result->warnings, result->warning_count) = (struct sql_warning){
            "engine",
            arena_printf(arena, "The database warned: %s", result->rows->warnings[i].ptr),
            STR("The database warned that it could not compute or convert a value."),
        };
}
