#include <sqlite3.h>

#include "agent/db/introspect_queries.h"

/* Asking for the columns of a broken view, or of a virtual table whose module is missing, would
 * fail the whole query. The list gives those no columns. */
#define LISTED                                                                \
    "WITH t AS MATERIALIZED (SELECT name, type FROM pragma_table_list"        \
    " WHERE schema = 'main' AND type <> 'shadow' AND ncol > 0 AND name <> ''" \
    " AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\') "

static const char tables[] =
    LISTED "SELECT lower(t.name), '', '', t.name, NULL,"
           "  CASE t.type WHEN 'view' THEN 'v' WHEN 'virtual' THEN 'f' ELSE 't' END, NULL,"
           "  iif(t.type = 'view', s.sql, NULL), NULL, NULL, NULL, NULL, 0"
           " FROM t JOIN sqlite_schema s ON s.name = t.name AND s.type IN ('table', 'view')"
           " ORDER BY t.name";

/* SQLite has no type for dates, so they are often declared as text. */
static const char columns[] =
    LISTED "SELECT lower(t.name), c.name, NULL, c.type, NULL,"
           "  CASE WHEN c.hidden THEN 'o'"
           "   WHEN c.type LIKE 'date%' OR c.type LIKE 'timestamp%' THEN 'd'"
           "   WHEN c.type LIKE '%int%' THEN 'i'"
           "   WHEN lower(c.name) GLOB '*_at' OR lower('_' || c.name) GLOB '*_date'"
           "    OR c.name GLOB '*[a-z]At' OR c.name GLOB '*[a-z]Date' THEN 'd'"
           "   WHEN c.type LIKE 'num%' OR c.type LIKE 'dec%' THEN 'n'"
           "   WHEN c.type LIKE 'uuid' THEN 'u'"
           "   WHEN c.type LIKE '%char%' OR c.type LIKE '%text%' OR c.type = '' THEN 't'"
           "   ELSE 'o' END,"
           "  NULL, NOT c.\"notnull\" AND NOT c.pk, c.dflt_value, NULL"
           " FROM t, pragma_table_xinfo(t.name) c WHERE c.hidden <> 1 AND c.name <> ''"
           " ORDER BY t.name, c.cid";

/* A primary key that is the row id has no index, so all primary keys come from the columns. */
static const char indexes[] =
    LISTED "SELECT lower(t.name), c.pk = 1, t.name || '_pkey' AS index_name, c.name, 1,"
           "  1 AS is_primary, 1, c.pk AS position"
           " FROM t, pragma_table_xinfo(t.name) c WHERE c.pk"
           " UNION ALL"
           " SELECT lower(t.name), c.seqno = 0, i.name, c.name, i.\"unique\" AND NOT i.partial, 0,"
           "  NOT i.partial, c.seqno"
           " FROM t, pragma_index_list(t.name) i, pragma_index_info(i.name) c"
           " WHERE i.origin <> 'pk'"
           " ORDER BY 1, is_primary DESC, index_name, position";

static const char foreign_keys[] =
    LISTED "SELECT lower(t.name), f.seq = 0, NULL, f.\"from\", lower(f.\"table\"), f.\"to\""
           " FROM t, pragma_foreign_key_list(t.name) f ORDER BY t.name, f.id DESC, f.seq";

static bool is_keyword(struct str name)
{
    return sqlite3_keyword_check(name.ptr, (int)name.len);
}

const struct introspect_queries introspect_sqlite = {
    .sql = {
        [INTROSPECT_TABLES] = tables,
        [INTROSPECT_COLUMNS] = columns,
        [INTROSPECT_INDEXES] = indexes,
        [INTROSPECT_FOREIGN_KEYS] = foreign_keys,
    },
    .is_keyword = is_keyword,
};
