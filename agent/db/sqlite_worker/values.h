/* SQLite's values as exact text, and what a column's values say about its type. */
#pragma once

#include <sqlite3.h>

#include "agent/db/rows.h"
#include "base/buf.h"

struct value {
    struct str text; /* A NULL ptr for NULL. */
    unsigned shape;  /* Combine a column's with |. */
};

/* The text lasts until the statement steps or scratch changes. False, sparing the work, for a
 * value whose text would be longer than room. */
MUST_USE bool value_read(sqlite3_stmt *statement, int column, size_t room, struct buf *scratch,
                         struct value *value);
/* The declared type is NULL for an expression. */
const char *value_type_name(const char *declared, unsigned shapes);
enum db_kind value_kind(const char *declared, unsigned shapes);
