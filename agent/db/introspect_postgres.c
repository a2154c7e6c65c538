/* pg_catalog is used throughout: information_schema hides keys from a role that can only read. */
#include "agent/db/introspect_queries.h"

#define NOT_FROM_EXTENSION(catalog, oid)                                                       \
    " " oid " NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e' AND classid = '" catalog \
    "'::regclass) "

#define USER_SCHEMAS                                        \
    "(SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_'" \
    " AND nspname NOT IN ('information_schema', 'assay')"   \
    " AND has_schema_privilege(oid, 'USAGE') AND" NOT_FROM_EXTENSION("pg_namespace", "oid") ")"

/* Of pg_class c. A partition counts only where its root cannot be read. */
#define IS_LISTED                                                                        \
    " c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relnamespace IN " USER_SCHEMAS        \
    " AND NOT (c.relispartition AND has_any_column_privilege(pg_partition_root(c.oid), " \
    "'SELECT')) "

/* Functions that describe a relation wait for its lock, so they skip what a migration holds. */
#define LOCKED                                                          \
    "(SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock'" \
    " AND relation IS NOT NULL"                                         \
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))"

static const char enums[] =
    "SELECT t.oid, format_type(t.oid, NULL), obj_description(t.oid, 'pg_type'), e.enumlabel"
    " FROM pg_type t JOIN pg_enum e ON e.enumtypid = t.oid"
    " WHERE t.typnamespace IN " USER_SCHEMAS
    " ORDER BY format_type(t.oid, NULL) COLLATE \"C\", e.enumsortorder";

/* A table's size includes the partitions and children that a query of it reads. */
static const char tables[] =
    "SELECT c.oid, n.nspname, current_schema(), c.relname, c.oid::regclass::text,"
    "  CASE WHEN family.is_foreign THEN 'f' WHEN c.relkind IN ('v', 'm') THEN c.relkind::text"
    "   ELSE 't' END,"
    "  d.description,"
    "  CASE WHEN c.relkind IN ('v', 'm') AND NOT family.is_locked AND NOT EXISTS ("
    "   SELECT FROM pg_rewrite r JOIN pg_depend u ON u.classid = 'pg_rewrite'::regclass"
    "    AND u.objid = r.oid WHERE r.ev_class = c.oid AND u.refobjid IN " LOCKED ")"
    "   THEN pg_get_viewdef(c.oid, true) END,"
    "  CASE WHEN c.relkind = 'p' AND NOT family.is_locked THEN pg_get_partkeydef(c.oid) END,"
    "  family.partitions, family.row_estimate,"
    "  CASE WHEN NOT family.is_locked"
    "   THEN family.bytes / current_setting('block_size')::int END,"
    "  (c.relrowsecurity AND row_security_active(c.oid))::int"
    " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
    " LEFT JOIN pg_description d"
    "  ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0"
    " CROSS JOIN LATERAL ("
    "  WITH RECURSIVE member (oid) AS (SELECT c.oid UNION ALL"
    "   SELECT unnest(ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = member.oid))"
    "   FROM member WHERE c.relhassubclass)"
    "  SELECT bool_or(m.relkind = 'f') AS is_foreign, bool_or(m.oid IN " LOCKED ") AS is_locked,"
    "   count(*) FILTER (WHERE m.relispartition AND m.relkind <> 'p') AS partitions,"
    "   sum(CASE WHEN m.reltuples > 0 THEN m.reltuples::bigint"
    "    ELSE pg_stat_get_live_tuples(m.oid) END) FILTER (WHERE m.relkind <> 'p') AS row_estimate,"
    "   sum(CASE WHEN m.oid NOT IN " LOCKED " THEN pg_relation_size(m.oid) END)::bigint AS bytes"
    "  FROM pg_class m WHERE m.oid = ANY (ARRAY(SELECT oid FROM member))) family"
    " WHERE" IS_LISTED "AND has_any_column_privilege(c.oid, 'SELECT')"
    " AND" NOT_FROM_EXTENSION("pg_class", "c.oid") "ORDER BY n.nspname, c.relname";

/* Each OFFSET 0 keeps a subquery whole, so that it is worked out once for a table or for a type,
 * not for each column. */
static const char columns[] =
    "SELECT c.oid, a.attname, quote_ident(a.attname), t.name, t.base_name,"
    "  CASE WHEN a.attgenerated = '' THEN t.class ELSE 'o' END, t.enum_id,"
    "  (NOT t.typnotnull AND (NOT a.attnotnull OR (a.attrelid, a.attnum) IN ("
    "   SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype = 'n' AND NOT convalidated"
    "  )))::int,"
    "  CASE WHEN a.atthasdef AND a.attgenerated = '' THEN (SELECT pg_get_expr(adbin, 0)"
    "   FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum) END,"
    "  CASE WHEN c.has_comments THEN (SELECT description FROM pg_description"
    "   WHERE objoid = c.oid AND classoid = 'pg_class'::regclass AND objsubid = a.attnum) END"
    " FROM (SELECT c.oid, has_table_privilege(c.oid, 'SELECT') AS readable,"
    "   EXISTS (SELECT FROM pg_description WHERE objoid = c.oid) AS has_comments"
    "  FROM pg_class c WHERE" IS_LISTED "OFFSET 0) c"
    " JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped"
    " CROSS JOIN LATERAL (SELECT format_type(t.oid, a.atttypmod) AS name, t.typnotnull,"
    "   CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) END AS base_name,"
    "   CASE WHEN base IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype) THEN 'i'"
    "    WHEN base IN ('date'::regtype, 'timestamp'::regtype, 'timestamptz'::regtype) THEN 'd'"
    "    WHEN base = 'numeric'::regtype THEN 'n' WHEN base = 'uuid'::regtype THEN 'u'"
    "    WHEN t.typcategory = 'S' THEN 't' ELSE 'o' END AS class,"
    "   CASE WHEN t.typcategory = 'E' THEN base END AS enum_id"
    "  FROM pg_type t, coalesce(nullif(t.typbasetype, 0), t.oid) base"
    "  WHERE t.oid = a.atttypid OFFSET 0) t"
    " WHERE c.readable OR has_column_privilege(c.oid, a.attnum, 'SELECT')"
    " ORDER BY c.oid, a.attnum";

static const char indexes[] =
    "SELECT i.indrelid, (k.position = 1)::int, x.relname,"
    "  (SELECT attname FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = k.attnum),"
    "  (i.indisunique AND i.indpred IS NULL)::int, i.indisprimary::int,"
    "  (i.indpred IS NULL AND x.relam = (SELECT oid FROM pg_am WHERE amname = 'btree'))::int"
    " FROM pg_class c JOIN pg_index i ON i.indrelid = c.oid"
    " JOIN pg_class x ON x.oid = i.indexrelid"
    " CROSS JOIN unnest(i.indkey) WITH ORDINALITY k (attnum, position)"
    " WHERE" IS_LISTED "AND i.indisvalid AND k.position <= i.indnkeyatts"
    " ORDER BY i.indrelid, i.indisprimary DESC, x.relname, k.position";

/* A key that is declared on partitions counts for their root. One over a PERIOD is left out, since
 * its rows do not join on equal values. */
static const char foreign_keys[] =
    "SELECT coalesce(pg_partition_root(f.conrelid), f.conrelid::regclass)::oid,"
    "  (k.position = 1)::int, f.conname,"
    "  (SELECT attname FROM pg_attribute WHERE attrelid = f.conrelid AND attnum = k.attnum),"
    "  coalesce(pg_partition_root(f.confrelid), f.confrelid::regclass)::oid,"
    "  (SELECT attname FROM pg_attribute WHERE attrelid = f.confrelid AND attnum = k.target)"
    " FROM pg_constraint f"
    " CROSS JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k (attnum, target, position)"
    " WHERE f.contype = 'f' AND f.conparentid = 0"
    " AND NOT EXISTS (SELECT FROM pg_index WHERE indexrelid = f.conindid AND indisexclusion)"
    " ORDER BY f.conname, f.oid, k.position";

static const char functions[] =
    "SELECT CASE WHEN pg_function_is_visible(p.oid) THEN '' ELSE quote_ident(n.nspname) || '.' END"
    "   || quote_ident(p.proname),"
    "  pg_get_function_identity_arguments(p.oid), pg_get_function_result(p.oid),"
    "  obj_description(p.oid, 'pg_proc'), (p.provolatile = 'v')::int"
    " FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace"
    " WHERE p.pronamespace IN " USER_SCHEMAS " AND p.prokind <> 'p'"
    " AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype, 'void'::regtype)"
    " AND has_function_privilege(p.oid, 'EXECUTE')"
    " AND" NOT_FROM_EXTENSION("pg_proc", "p.oid") "ORDER BY n.nspname, p.proname, 2";

const struct introspect_queries introspect_postgres = {
    .sql = {
        [INTROSPECT_ENUMS] = enums,
        [INTROSPECT_TABLES] = tables,
        [INTROSPECT_COLUMNS] = columns,
        [INTROSPECT_INDEXES] = indexes,
        [INTROSPECT_FOREIGN_KEYS] = foreign_keys,
        [INTROSPECT_FUNCTIONS] = functions,
    },
};
