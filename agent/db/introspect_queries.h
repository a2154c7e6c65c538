/* What an engine must answer for introspect.c: a query for each step, with these columns. An id is
 * any text that identifies the thing. A flag is 1 or 0. */
#pragma once

#include "base/arena.h"

enum introspect_step {
    INTROSPECT_ENUMS,
    INTROSPECT_TABLES,
    INTROSPECT_COLUMNS,
    INTROSPECT_INDEXES,
    INTROSPECT_FOREIGN_KEYS,
    INTROSPECT_FUNCTIONS,
    INTROSPECT_STEP_COUNT,
};

/* A row for each value, in order. */
enum {
    ENUM_ID,
    ENUM_NAME,
    ENUM_COMMENT,
    ENUM_VALUE
};

/* The kind is t, v, m or f, in the order of enum schema_kind. */
enum {
    TABLE_ID,
    TABLE_SCHEMA,
    TABLE_DEFAULT_SCHEMA,
    TABLE_NAME,
    TABLE_SQL_NAME,
    TABLE_KIND,
    TABLE_COMMENT,
    TABLE_DEFINITION,
    TABLE_PARTITION_KEY,
    TABLE_PARTITION_COUNT,
    TABLE_ROW_ESTIMATE,
    TABLE_PAGES,
    TABLE_ROW_SECURITY,
};

/* A table's columns come together and in order. The class is o, t, i, n, d or u, in the order of
 * enum schema_class. */
enum {
    COLUMN_TABLE_ID,
    COLUMN_NAME,
    COLUMN_SQL_NAME,
    COLUMN_TYPE,
    COLUMN_BASE_TYPE,
    COLUMN_CLASS,
    COLUMN_ENUM_ID,
    COLUMN_NULLABLE,
    COLUMN_DEFAULT,
    COLUMN_COMMENT,
};

/* Indexes and foreign keys have a row for each column, in order, and the first is flagged. */
enum {
    KEY_TABLE_ID,
    KEY_IS_FIRST,
    KEY_NAME,
    KEY_COLUMN,
    KEY_DETAILS
};
enum {
    INDEX_UNIQUE = KEY_DETAILS,
    INDEX_PRIMARY,
    INDEX_SORTS_ALL_ROWS
};
/* Without a target column, the key refers to the primary key. */
enum {
    FOREIGN_KEY_TARGET_ID = KEY_DETAILS,
    FOREIGN_KEY_TARGET_COLUMN
};

enum {
    FUNCTION_SQL_NAME,
    FUNCTION_ARGUMENTS,
    FUNCTION_RESULT,
    FUNCTION_COMMENT,
    FUNCTION_VOLATILE
};

struct introspect_queries {
    const char *sql[INTROSPECT_STEP_COUNT]; /* NULL where the engine has no such things. */
    /* For an engine whose queries leave the SQL names NULL. */
    bool (*is_keyword)(struct str name);
};

extern const struct introspect_queries introspect_postgres;
extern const struct introspect_queries introspect_sqlite;
extern const struct introspect_queries introspect_mysql;
