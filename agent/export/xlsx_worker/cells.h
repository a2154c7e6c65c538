/* An engine's text as a spreadsheet's cell. It is a number or a date only if that loses nothing. */
#pragma once

#include <xlsxwriter.h>

#include "agent/db/rows.h"
#include "base/buf.h"

#define MOST_DECIMALS 9

struct sheet {
    lxw_worksheet *worksheet;
    lxw_format *heading, *date, *seconds, *milliseconds;
    lxw_format *decimals[MOST_DECIMALS + 1];
    struct buf scratch;
};

void sheet_start(struct sheet *sheet, lxw_workbook *workbook);
/* Both are false if the text is too long for a cell. */
MUST_USE bool sheet_write_heading(struct sheet *sheet, lxw_col_t column, struct str name);
MUST_USE bool sheet_write_cell(struct sheet *sheet, lxw_row_t row, lxw_col_t column,
                               enum db_kind kind, struct str text);
