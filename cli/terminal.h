/* Text and tables for a terminal. */
#pragma once

#include <stdio.h>

#include "agent/sql/result.h"

/* Appends text with its control characters made visible, so that it cannot drive the terminal.
 * Line breaks and tabs are kept only if asked, and then JSON keeps its meaning. */
void terminal_add_text(struct buf *out, struct str text, bool keep_layout);
/* Writes text in that way, with its layout, and flushes it. */
void terminal_write(FILE *stream, struct str text);

/* If standard error is a terminal, these replace its last line, and clear that again. */
PRINTF_LIKE(1, 2) void terminal_show_progress(const char *format, ...);
void terminal_clear_progress(void);

/* Appends up to max_rows of the result as a table, with its row count and warnings. */
void terminal_add_result(struct buf *out, const struct sql_result *result, size_t max_rows);
