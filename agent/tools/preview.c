#include "agent/tools/preview.h"

#include "agent/tools/tools.h"
#include "base/decimal.h"
#include "base/json_write.h"
#include "base/utf8.h"

/* A result of up to WHOLE_ROWS goes whole. Of a longer one, a few rows show the shape. */
#define WHOLE_ROWS 60
#define SAMPLE_ROWS 20
#define MAX_ROW_BYTES (8 * KIB)
#define MAX_COLUMNS 60
#define MIN_CELL_BYTES 120

/* Quoted wherever the bare text could be misread. */
static void write_cell(struct buf *out, struct str cell, size_t max)
{
    struct str shown = utf8_prefix(cell, max);

    if (!cell.ptr)
        buf_puts(out, "NULL");
    else if (cell.len == 0 || str_is(cell, "NULL") || str_trim(cell).len != cell.len ||
             strcspn(cell.ptr, "|\"\r\n") < shown.len)
        json_write_str(out, shown);
    else
        buf_add(out, shown);
    if (shown.len < cell.len)
        buf_printf(out, "…[cut: %zu bytes in all]", cell.len);
}

static size_t write_rows(struct buf *out, const struct db_rows *rows, size_t columns)
{
    size_t wanted = rows->row_count <= WHOLE_ROWS ? rows->row_count : SAMPLE_ROWS;
    size_t cell_max = max_size(MAX_ROW_BYTES / max_size(wanted * columns, 1), MIN_CELL_BYTES);
    size_t start = out->len, row = 0;

    for (size_t column = 0; column < columns; column++) {
        buf_puts(out, column ? "|" : "");
        write_cell(out, rows->columns[column].name, MIN_CELL_BYTES);
    }
    buf_putc(out, '\n');
    for (; row < wanted && (row == 0 || out->len - start < MAX_ROW_BYTES); row++) {
        for (size_t column = 0; column < columns; column++) {
            buf_puts(out, column ? "|" : "");
            write_cell(out, db_cell(rows, row, column), cell_max);
        }
        buf_putc(out, '\n');
    }
    return row;
}

static int compare_cells(struct str a, struct str b, enum db_kind kind)
{
    if (kind != DB_KIND_NUMBER)
        return str_cmp(a, b);

    /* A long double holds every bigint. */
    long double x = strtold(a.ptr, NULL), y = strtold(b.ptr, NULL);
    return (x > y) - (x < y);
}

static void write_statistics(struct buf *out, const struct db_rows *rows, size_t column)
{
    enum db_kind kind = rows->columns[column].kind;
    struct str least = { 0 }, greatest = { 0 };
    struct decimal sum = { 0 }, value;
    bool summed = kind == DB_KIND_NUMBER && rows->cut == DB_WHOLE;
    size_t nulls = 0;

    if (kind != DB_KIND_NUMBER && kind != DB_KIND_DATE)
        return;
    for (size_t row = 0; row < rows->row_count; row++) {
        struct str cell = db_cell(rows, row, column);

        nulls += !cell.ptr;
        if (!cell.ptr)
            continue;
        summed = summed && decimal_parse(cell, &value) && decimal_add(&sum, value);
        if (str_is(cell, "NaN"))
            continue;
        if (!least.ptr || compare_cells(cell, least, kind) < 0)
            least = cell;
        if (!greatest.ptr || compare_cells(cell, greatest, kind) > 0)
            greatest = cell;
    }
    write_cell(out, rows->columns[column].name, MIN_CELL_BYTES);
    buf_puts(out, ": min ");
    write_cell(out, least, MIN_CELL_BYTES);
    buf_puts(out, ", max ");
    write_cell(out, greatest, MIN_CELL_BYTES);
    if (summed && least.ptr) {
        buf_puts(out, ", sum ");
        decimal_write(out, sum);
    }
    if (nulls)
        buf_printf(out, ", %zu NULL", nulls);
    buf_putc(out, '\n');
}

static void write_values(struct buf *out, const struct db_rows *rows, size_t columns)
{
    size_t shown = write_rows(out, rows, columns);

    if (shown == rows->row_count)
        return;
    buf_printf(out,
               "[You see the first %zu of these %zu rows; the user sees them all. Aggregate or "
               "filter in SQL to learn more. Over the %zu rows:]\n",
               shown, rows->row_count, rows->row_count);
    for (size_t column = 0; column < columns; column++)
        write_statistics(out, rows, column);
}

static void write_shape(struct buf *out, const struct db_rows *rows, size_t columns,
                        unsigned number)
{
    buf_puts(out, "Columns: ");
    for (size_t column = 0; column < columns; column++) {
        buf_puts(out, column ? ", " : "");
        write_cell(out, rows->columns[column].name, MIN_CELL_BYTES);
    }
    buf_putc(out, '\n');
    if (rows->row_count && columns)
        buf_printf(out, "[The values are private. Refer to a cell like {{r%u[1].%s}}.]\n", number,
                   rows->columns[columns - 1].name.ptr);
}

const char *preview_rough_count(const struct db_rows *rows)
{
    return rows->row_count == 0 ? "none" : rows->row_count == 1 ? "one" : "several";
}

void preview_write(struct buf *out, const struct sql_result *result, unsigned number,
                   unsigned policy)
{
    const struct db_rows *rows = result->rows;
    size_t columns = min_size(rows->column_count, MAX_COLUMNS);
    bool is_private = policy & TOOLS_PRIVATE;

    if (rows->row_count == 0)
        buf_printf(out, "r%u: no rows\n", number);
    else if (is_private)
        buf_printf(out, "r%u: %s row%s%s\n", number, preview_rough_count(rows),
                   rows->row_count == 1 ? "" : "s", rows->cut == DB_WHOLE ? "" : ", truncated");
    else if (rows->cut != DB_WHOLE)
        buf_printf(out, "r%u: truncated to its first %zu rows; the true count is unknown\n", number,
                   rows->row_count);
    else
        buf_printf(out, "r%u: %zu row%s\n", number, rows->row_count,
                   rows->row_count == 1 ? "" : "s");

    if (is_private)
        write_shape(out, rows, columns, number);
    else
        write_values(out, rows, columns);
    if (columns < rows->column_count)
        buf_printf(out, "[You see the first %zu of %zu columns. Select the ones you need.]\n",
                   columns, rows->column_count);
    for (size_t i = 0; i < result->warning_count && !(policy & TOOLS_PLAIN); i++) {
        const struct sql_warning *warning = &result->warnings[i];
        struct str message = sql_warning_text(warning, is_private);

        /* The model can do nothing about this one. */
        if (strcmp(warning->code, "not_checked") != 0)
            buf_printf(out, "Warning (%s): %.*s\n", warning->code, STR_ARG(message));
    }
}
