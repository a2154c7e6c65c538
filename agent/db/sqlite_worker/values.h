/* SQLite's values as exact text, and what a column's values say about its type. */
#pragma once

#include <sqlite3.h>

#include "agent/db/rows.h"
#include "base/buf.h"

/* What the values of one column have been like. */
struct value_shapes {
    unsigned kept; /* In the rows that were added. */
    unsigned last;
};

/* Appends the current row as REPLY_ROWS holds it, and takes its bytes from room. False, adding
 * nothing and sparing the work, if they are more. */
MUST_USE bool values_add_row(struct buf *message, sqlite3_stmt *statement, int column_count,
                             struct value_shapes *shapes, size_t *room, struct buf *scratch);
/* The declared type is NULL for an expression. */
const char *value_type_name(const char *declared, unsigned shapes);
enum db_kind value_kind(const char *declared, unsigned shapes);
