/* The rows that a statement returned. Shared by reference, on the loop's thread. */
#pragma once

#include "base/arena.h"

enum db_kind {
    DB_KIND_TEXT,
    DB_KIND_NUMBER,
    DB_KIND_DATE, /* Dates and timestamps. */
    DB_KIND_BOOLEAN,
};

struct db_column {
    struct str name;
    struct str type; /* The engine's own name for it. */
    enum db_kind kind;
};

enum db_cut {
    DB_WHOLE,
    DB_CUT_AT_ROWS,
    DB_CUT_AT_BYTES,
};

struct db_rows {
    struct db_column *columns;
    size_t column_count;
    /* Row after row. A cell is the engine's exact text, NUL-terminated, with a NULL ptr for NULL.
     * Booleans are "true" and "false". */
    struct str *cells;
    size_t row_count;
    enum db_cut cut;
    struct str *warnings; /* The engine's own, which may quote values. */
    size_t warning_count;
    struct arena arena; /* Holds all of the above. */
    void *cell_storage; /* But for the array of cells, if this is set. */
    unsigned references;
};

MUST_USE struct db_rows *db_rows_new(void);
struct db_rows *db_rows_ref(struct db_rows *rows);
void db_rows_unref(struct db_rows *rows);

/* Empty if there is no such cell, since a server may answer in any shape. */
static inline struct str db_cell(const struct db_rows *rows, size_t row, size_t column)
{
    if (row >= rows->row_count || column >= rows->column_count)
        return STR("");
    return rows->cells[row * rows->column_count + column];
}

/* Empty if there is no such column. */
struct str db_named_cell(const struct db_rows *rows, size_t row, const char *column);

/* The kind's name in the API. */
const char *db_kind_name(enum db_kind kind);
enum db_kind db_kind_named(struct str name);
