/* Text and tables for a terminal. */
#pragma once

#include "agent/sql/result.h"

/* Goes before each state of a progress line. */
#define TERMINAL_CLEAR_LINE "\r\033[K"

/* Appends text with its control characters made visible, so that it cannot drive the terminal.
 * Line breaks and tabs are kept only if asked. */
void terminal_add_text(struct buf *out, struct str text, bool keep_layout);
/* Appends up to max_rows of the result as a table, with its row count and warnings. */
void terminal_add_result(struct buf *out, const struct sql_result *result, size_t max_rows);
