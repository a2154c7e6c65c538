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

enum stand_in_kind {
    STAND_IN_TABLE,
    STAND_IN_VIEW,
    STAND_IN_VIRTUAL,
};

/* What reading a table or a column reads in turn. It belongs to mirror.c. */
struct stand_in_origin {
    const struct mirror_reads *reads; /* NULL until it is first needed. */
    uint64_t listed_in;               /* The last trace that listed them. */
};

struct stand_in_column {
    const char *name;
    size_t position;
    struct stand_in_origin origin;
    bool is_generated;
    bool is_search; /* A full-text table's hidden column, which reaches all the others. */
    bool is_rowid;
    bool is_read;
};

struct stand_in {
    struct stand_in_schema *schema;
    const char *name;
    const char *sql;
    enum stand_in_kind kind;
    /* These are filled in when a statement first names it. */
    struct stand_in_column *columns;
    size_t column_count;
    /* These belong to mirror.c. */
    bool is_touched;
    struct stand_in_origin origin;
};

/* Costs nothing until it is used, so a large schema is cheap to mirror. */
void stand_in_add(struct stand_in_schema *schema, sqlite3 *mirror, struct str name, struct str sql,
                  enum stand_in_kind kind);
