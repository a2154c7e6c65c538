/* An empty virtual table with the name and the columns of a real table or view. */
#pragma once

#include <sqlite3.h>

#include "base/map.h"

struct stand_in_schema {
    sqlite3 *real;
    struct arena arena;
    struct map by_name;
    struct map by_handle; /* How EXPLAIN shows a table, in the operand of VOpen. */
};

struct stand_in_column {
    const char *name;
    bool is_search; /* A full-text table's hidden column, which reaches all the others. */
    bool is_rowid;
    bool is_read;
};

struct stand_in {
    struct stand_in_schema *schema;
    const char *name;
    const char *view_sql; /* NULL for a table. */
    /* These are filled in when a statement first names it. */
    struct stand_in_column *columns;
    size_t column_count;
    /* These belong to mirror.c. */
    bool is_touched;
    const struct mirror_reads *body;
    uint64_t listed_in; /* The last trace that listed its body. */
};

/* Costs nothing until it is used, so a large schema is cheap to mirror. */
void stand_in_add(struct stand_in_schema *schema, sqlite3 *mirror, struct str name,
                  struct str view_sql);
