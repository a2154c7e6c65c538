/* CSV as RFC 4180 has it, for a spreadsheet to open. */
#pragma once

#include "base/buf.h"

#define CSV_TYPE "text/csv; charset=utf-8"
/* Without this mark at its start, Excel reads a file in the system's old code page. */
#define CSV_START "\xEF\xBB\xBF"
#define CSV_ROW_END "\r\n"

/* Appends one field of text. What a spreadsheet would take for a formula gets an apostrophe before
 * it. A NULL ptr is written as nothing, and empty text as a pair of quotes. */
void csv_add_text(struct buf *out, struct str text);
