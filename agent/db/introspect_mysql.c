/* Only the URL's database is read, and its tables have no schema, so a catalog also fits a copy of
 * the database that goes by another name. Casts to binary keep apart names that differ in case. */
#include "agent/db/introspect_queries.h"
#include "agent/db/mysql/words.h"

#define OWN " table_schema = database() "
#define BY_TABLE " ORDER BY CAST(table_name AS BINARY)"

/* The server's figures may be a day old, so a size of 0 does not show that a table is empty. */
static const char tables[] =
    "SELECT table_name, '', '', table_name, NULL,"
    "  CASE WHEN table_type = 'VIEW' THEN 'v'"
    "   WHEN engine IN ('FEDERATED', 'CONNECT', 'SPIDER') THEN 'f' ELSE 't' END,"
    "  if(table_type = 'VIEW', NULL, table_comment),"
    "  replace(view_definition, concat('`', database(), '`.'), ''), scheme, parts,"
    "  nullif(table_rows, 0), NULL, 0"
    " FROM (SELECT table_name, table_type, engine, table_comment, table_rows"
    "  FROM information_schema.tables WHERE" OWN
    "  AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW')) t"
    " LEFT JOIN (SELECT CAST(table_name AS BINARY) AS view_name, view_definition"
    "  FROM information_schema.views WHERE" OWN ") v ON view_name = CAST(table_name AS BINARY)"
    " LEFT JOIN (SELECT CAST(table_name AS BINARY) AS whole_name,"
    "  count(DISTINCT partition_name) AS parts,"
    "  max(concat(CONVERT(partition_method USING utf8mb4), ' (',"
    "   coalesce(CONVERT(partition_expression USING utf8mb4), ''), ')')) AS scheme"
    "  FROM information_schema.partitions WHERE" OWN "AND partition_name IS NOT NULL GROUP BY 1"
    ") p ON whole_name = CAST(table_name AS BINARY)" BY_TABLE;

/* An integer's display width, which only MariaDB reports, says nothing of its values. */
static const char columns[] =
    "SELECT table_name, column_name, NULL,"
    "  if(data_type LIKE '%int' AND column_type <> 'tinyint(1)',"
    "   regexp_replace(CONVERT(column_type USING utf8mb4), '[(][0-9]+[)]', ''),"
    "   CONVERT(column_type USING utf8mb4)), NULL,"
    "  CASE WHEN generation_expression <> '' THEN 'o'"
    "   WHEN data_type IN ('tinyint', 'smallint', 'mediumint', 'int', 'bigint') THEN 'i'"
    "   WHEN data_type IN ('date', 'datetime', 'timestamp') THEN 'd'"
    "   WHEN data_type = 'decimal' THEN 'n' WHEN data_type = 'uuid' THEN 'u'"
    "   WHEN data_type IN ('char', 'varchar', 'enum') OR data_type LIKE '%text' THEN 't'"
    "   ELSE 'o' END,"
    "  NULL, is_nullable = 'YES', nullif(CONVERT(column_default USING utf8mb4), 'NULL'),"
    "  CONVERT(column_comment USING utf8mb4)"
    " FROM information_schema.columns WHERE" OWN "AND privileges LIKE '%select%'" BY_TABLE
    ", ordinal_position";

static const char indexes[] =
    "SELECT table_name, seq_in_index = 1,"
    "  if(index_name = 'PRIMARY', concat(table_name, '_pkey'), index_name), column_name,"
    "  non_unique = 0, index_name = 'PRIMARY', index_type = 'BTREE'"
    " FROM information_schema.statistics WHERE" OWN BY_TABLE
    ", index_name <> 'PRIMARY', index_name, seq_in_index";

static const char foreign_keys[] =
    "SELECT table_name, ordinal_position = 1, constraint_name, column_name,"
    "  referenced_table_name, referenced_column_name"
    " FROM information_schema.key_column_usage WHERE" OWN
    "AND referenced_table_schema = database()" BY_TABLE ", constraint_name, ordinal_position";

const struct introspect_queries introspect_mysql = {
    .sql = {
        [INTROSPECT_TABLES] = tables,
        [INTROSPECT_COLUMNS] = columns,
        [INTROSPECT_INDEXES] = indexes,
        [INTROSPECT_FOREIGN_KEYS] = foreign_keys,
    },
    .is_keyword = my_is_reserved,
};
