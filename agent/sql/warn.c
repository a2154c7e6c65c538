#include "agent/sql/warn.h"

void warn_of_cut(struct sql_result *result, const struct db_limits *limits)
{
    struct arena *arena = &result->arena;
    struct str limit =
        result->rows->cut == DB_CUT_AT_ROWS
            ? arena_printf(arena, "%zu rows (ASSAY_MAX_ROWS)", limits->max_rows)
            : arena_printf(arena, "%zu bytes (ASSAY_MAX_RESULT_BYTES), after row %zu",
                           limits->max_bytes, result->rows->row_count);

    if (result->rows->cut == DB_CUT_AT_ROWS && result->rows->row_count < limits->max_rows)
        limit =
            arena_printf(arena, "%zu rows that the remote server sets", result->rows->row_count);
    *ARENA_PUSH(arena, result->warnings, result->warning_count) = (struct sql_warning){
        "truncated",
        arena_printf(arena,
                     "The result was cut at the limit of %s. More rows exist, so totals and counts "
                     "of these rows are incomplete: aggregate or filter in SQL.",
                     limit.ptr),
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
