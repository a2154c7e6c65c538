#include "agent/sql/result.h"

#include "base/json_write.h"

struct sql_result *sql_result_ref(struct sql_result *result)
{
    result->references++;
    return result;
}

void sql_result_unref(struct sql_result *result)
{
    if (!result || --result->references)
        return;
    db_rows_unref(result->rows);
    arena_free(&result->arena);
    free(result);
}

static void write_columns(struct buf *out, const struct db_rows *rows)
{
    json_key(out, "columns");
    buf_putc(out, '[');
    for (size_t i = 0; i < rows->column_count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_str(out, "name", rows->columns[i].name);
        json_put_str(out, "type", rows->columns[i].type);
        json_put_text(out, "kind", db_kind_name(rows->columns[i].kind));
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void write_rows(struct buf *out, const struct db_rows *rows)
{
    size_t bytes = 0;

    /* Room for all but escapes at once, since growing would copy what is there. */
    for (size_t i = 0; i < rows->row_count * rows->column_count; i++)
        bytes += rows->cells[i].len + strlen("null,");
    buf_reserve(out, bytes + KIB);
    json_key(out, "rows");
    buf_putc(out, '[');
    for (size_t row = 0; row < rows->row_count; row++) {
        json_comma(out);
        json_write_strs(out, &rows->cells[row * rows->column_count], rows->column_count);
    }
    buf_putc(out, ']');
}

void sql_result_put_warnings(struct buf *out, const struct sql_result *result, bool is_private)
{
    json_key(out, "warnings");
    buf_putc(out, '[');
    for (size_t i = 0; i < result->warning_count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_text(out, "code", result->warnings[i].code);
        json_put_str(out, "message", sql_warning_text(&result->warnings[i], is_private));
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

void sql_result_write_json(struct buf *out, const struct sql_result *result, unsigned number)
{
    buf_printf(out, "{\"id\":\"r%u\"", number);
    json_put_str(out, "sql", result->sql);
    write_columns(out, result->rows);
    write_rows(out, result->rows);
    json_put_bool(out, "truncated", result->rows->cut != DB_WHOLE);
    json_key(out, "ms");
    buf_printf(out, "%.1f", result->ms);
    sql_result_put_warnings(out, result, false);
    buf_putc(out, '}');
}

static struct db_rows *read_rows(const cJSON *json)
{
    struct db_rows *rows = db_rows_new();
    struct arena *arena = &rows->arena;
    size_t cell_count = 0;

    JSON_EACH(column, json_get(json, "columns"))
        *ARENA_PUSH(arena, rows->columns, rows->column_count) = (struct db_column){
            arena_copy(arena, json_get_str(column, "name")),
            arena_copy(arena, json_get_str(column, "type")),
            db_kind_named(json_get_str(column, "kind")),
        };
    JSON_EACH(row, json_get(json, "rows")) {
        const cJSON *cell = json_first(row);

        for (size_t i = 0; i < rows->column_count; i++, cell = cell ? cell->next : NULL) {
            struct str text = json_str(cell);

            *ARENA_PUSH(arena, rows->cells, cell_count) = text.ptr ? arena_copy(arena, text) : text;
        }
        rows->row_count++;
    }
    rows->cut = cJSON_IsTrue(json_get(json, "truncated")) ? DB_CUT_AT_ROWS : DB_WHOLE;
    return rows;
}

struct sql_result *sql_result_read_json(const cJSON *json, unsigned *number)
{
    uint64_t id;

    if (!json_get(json, "rows") || !str_to_u64(str_from(json_get_str(json, "id"), 1), &id))
        return NULL;

    struct sql_result *result = sql_result_ref(NEW(struct sql_result));
    struct arena *arena = &result->arena;
    *number = (unsigned)id;
    result->sql = arena_copy(arena, json_get_str(json, "sql"));
    result->rows = read_rows(json);
    JSON_EACH(warning, json_get(json, "warnings"))
        *ARENA_PUSH(arena, result->warnings, result->warning_count) = (struct sql_warning){
            arena_copy(arena, json_get_str(warning, "code")).ptr,
            arena_copy(arena, json_get_str(warning, "message")),
        };
    return result;
}
