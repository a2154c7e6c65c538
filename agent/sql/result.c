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
    json_key(out, "rows");
    buf_putc(out, '[');
    for (size_t row = 0; row < rows->row_count; row++) {
        json_comma(out);
        buf_putc(out, '[');
        for (size_t column = 0; column < rows->column_count; column++) {
            struct str cell = db_cell(rows, row, column);

            if (column)
                buf_putc(out, ',');
            if (cell.ptr)
                json_write_str(out, cell);
            else
                buf_add(out, STR("null"));
        }
        buf_putc(out, ']');
    }
    buf_putc(out, ']');
}

static void write_warnings(struct buf *out, const struct sql_result *result)
{
    json_key(out, "warnings");
    buf_putc(out, '[');
    for (size_t i = 0; i < result->warning_count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_text(out, "code", result->warnings[i].code);
        json_put_str(out, "message", result->warnings[i].message);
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
    write_warnings(out, result);
    buf_putc(out, '}');
}
