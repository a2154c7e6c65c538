#include "agent/export/csv_rows.h"

#include "agent/export/numeral.h"
#include "base/csv.h"

/* The text decides, and not its column's kind, since a column of SQLite may hold anything. */
static bool is_negative_number(struct str cell)
{
    struct numeral numeral;

    return cell.len && cell.ptr[0] == '-' &&
           (numeral_read(cell, &numeral) || str_is_nocase(cell, "-Infinity"));
}

void csv_add_heading(struct buf *out, const struct db_rows *rows)
{
    buf_puts(out, CSV_START);
    for (size_t column = 0; column < rows->column_count; column++) {
        if (column)
            buf_putc(out, ',');
        csv_add_text(out, rows->columns[column].name);
    }
    buf_puts(out, CSV_ROW_END);
}

void csv_add_rows(struct buf *out, const struct db_rows *rows)
{
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t column = 0; column < rows->column_count; column++) {
            struct str cell = db_cell(rows, row, column);

            if (column)
                buf_putc(out, ',');
            if (is_negative_number(cell))
                buf_add(out, cell);
            else
                csv_add_text(out, cell);
        }
        buf_add(out, STR(CSV_ROW_END));
    }
}
