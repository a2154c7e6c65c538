/* What a role can read of a database's structure, the same for every engine. */
#pragma once

#include "agent/db/db.h"
#include "base/map.h"

#define SCHEMA_UNKNOWN (-1)

enum schema_kind {
    SCHEMA_TABLE,
    SCHEMA_VIEW,
    SCHEMA_MATERIALIZED_VIEW,
    SCHEMA_FOREIGN_TABLE, /* Some of its rows come from elsewhere, at an unknown cost. */
};

/* What a column's type is good for. A generated column may copy a hidden one, so it is always
 * SCHEMA_OTHER, which is never sampled. */
enum schema_class {
    SCHEMA_OTHER,
    SCHEMA_TEXT,
    SCHEMA_INTEGER,
    SCHEMA_DECIMAL,
    SCHEMA_DATE, /* Dates and timestamps. */
    SCHEMA_UUID,
};

struct schema_enum {
    struct str name; /* As a column's type spells it. */
    struct str comment;
    struct str *values;
    size_t value_count;
};

struct schema_column {
    struct str name;
    struct str sql_name; /* Quoted if a query must. */
    struct str type;
    struct str base_type; /* Of a domain. */
    struct str default_sql;
    struct str comment;
    const struct schema_enum *enum_type;
    enum schema_class class;
    bool nullable;
    bool leads_index; /* Its least and greatest values take no scan to find. */
    size_t number;    /* Counts the columns of all tables, for arrays that annotate them. */
};

struct schema_columns {
    const struct schema_column **items;
    size_t count;
};

/* Those on expressions are left out. */
struct schema_index {
    struct str name;
    struct schema_columns columns;
    bool unique; /* Among all rows, so a partial index never is. */
    bool primary;
};

/* A foreign key, or what looks like one. */
struct schema_join {
    struct str name; /* The constraint's, where the engine names them. */
    const struct schema_table *from;
    const struct schema_table *to;
    struct schema_columns from_columns;
    struct schema_columns to_columns;
    bool inferred;
};

/* A partitioned table stands for its partitions. */
struct schema_table {
    struct str schema; /* Empty on SQLite and MySQL. */
    struct str name;
    struct str sql_name; /* Quoted and qualified as far as a query must. */
    struct str comment;
    struct str definition; /* Of a view. */
    struct str partition_key;
    enum schema_kind kind;
    int64_t partition_count;
    int64_t row_estimate; /* Or SCHEMA_UNKNOWN. */
    int64_t pages;        /* Its size on disk, or SCHEMA_UNKNOWN. At 0 it is empty. */
    bool row_security;    /* The role may see only some of its rows. */
    struct schema_column *columns;
    size_t column_count;
    struct schema_index *indexes;
    size_t index_count;
    struct schema_join *joins;
    size_t join_count;
};

struct schema_function {
    struct str sql_name;
    struct str arguments;
    struct str result;
    struct str comment;
    bool is_volatile;
};

struct schema {
    enum db_engine engine;
    struct str default_schema;
    struct str database; /* Where there are no schemas: what a query may write in place of one. */
    struct schema_table *tables; /* By schema, then name. */
    size_t table_count;
    size_t column_count;
    struct schema_enum *enums;
    size_t enum_count;
    struct schema_function *functions;
    size_t function_count;
    struct arena arena; /* Holds all of the above. */
};

void schema_free(struct schema *schema);

/* Whether two spellings name the same thing on this engine. */
bool schema_same_name(const struct schema *schema, struct str a, struct str b);
/* NULL if there is none. */
const struct schema_column *schema_find_column(const struct schema *schema,
                                               const struct schema_table *table, struct str name);
/* NULL if there is none. */
const struct schema_index *schema_primary_key(const struct schema_table *table);

bool schema_columns_have(struct schema_columns columns, const struct schema_column *column);
/* Whether a key ensures that no two rows agree in all these columns. */
bool schema_is_unique(const struct schema_table *table, struct schema_columns columns);
/* Whether both pair the same columns, in any order and either direction. */
bool schema_same_join(const struct schema_join *a, const struct schema_join *b);
