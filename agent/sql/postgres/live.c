#include "agent/sql/postgres/live.h"

#include "agent/sql/postgres/statement.h"

/* OIDs below this one are the server's own. */
#define FIRST_USER_OID "16384"
/* pg_depend leaves out built-in functions, so stored expressions are searched as text. */
#define LINKS_IN(tree)                                                                       \
    "SELECT CASE m[1] WHEN 'relid' THEN 'r' WHEN 'resulttype' THEN 't' ELSE 'f' END || m[2]" \
    " FROM regexp_matches(" tree "::text,"                                                   \
    " ':(funcid|opfuncid|aggfnoid|winfnoid|relid|resulttype) ([1-9][0-9]*)', 'g') m"         \
    " WHERE m[1] <> 'resulttype' OR m[2]::oid >= " FIRST_USER_OID
#define STAMP(rows) "(SELECT count(*) || '+' || sum(x.xmin::text::bigint) FROM " rows ")"
#define USER_ROWS(table) table " x WHERE x.oid >= " FIRST_USER_OID
/* A body this long needs a quarter of the parser's stack at worst. */
#define MAX_BODY_LEN (256 * KIB)

/* The snapshot changes with every commit, so while it stands there is nothing to look at. Any
 * change to a system catalog's row gives that row a new xmin. */
void live_write_check(struct buf *sql, struct str last_mark)
{
    // clang-format off
    buf_printf(sql,
        "SELECT mark, CASE WHEN mark <> '%.*s' THEN concat_ws(' ', current_schemas(true),"
        STAMP(USER_ROWS("pg_class") " AND x.relkind IN ('r','p','f','v','m','S','c')"
              " AND x.relpersistence <> 't'") ","
        STAMP("pg_attribute x JOIN pg_class c ON c.oid = x.attrelid WHERE x.attnum > 0"
              " AND c.relkind IN ('r','p','f','v','m','c') AND c.relpersistence <> 't'") ","
        STAMP(USER_ROWS("pg_type") " AND x.typrelid = 0 AND x.typelem = 0") ","
        STAMP("pg_constraint x WHERE x.contypid <> 0") ","
        STAMP("pg_namespace x WHERE x.nspname !~ '^pg_'") ","
        STAMP(USER_ROWS("pg_proc")) "," STAMP(USER_ROWS("pg_rewrite")) ","
        STAMP("pg_inherits x") ","
        STAMP("pg_index x JOIN pg_class c ON c.oid = x.indrelid WHERE x.indisunique"
              " AND c.relpersistence <> 't'") ","
        STAMP(USER_ROWS("pg_operator")) "," STAMP(USER_ROWS("pg_cast"))
        ") END FROM md5(txid_current_snapshot()::text || current_schemas(true)::text) mark",
        STR_ARG(last_mark));
    // clang-format on
}

enum load_column {
    LOAD_KEY,
    LOAD_SCHEMA,
    LOAD_NAME,
    LOAD_FLAGS,
    LOAD_LIST, /* A JSON array: a relation's columns, or the search path. */
    LOAD_LINKS,
    LOAD_UNIQUE_KEYS,
    LOAD_GENERATED,
};

/* The row with no key describes the database. A unique index makes a key of all the columns that
 * it involves, in its expressions and its condition too. */
// clang-format off
const char live_load_sql[] =
    "WITH object(key, oid, namespace, name, flags, list) AS ("
    " SELECT 'r' || c.oid, c.oid, c.relnamespace, c.relname,"
    "  concat(CASE c.relkind WHEN 'v' THEN 'w' WHEN 'm' THEN 'wm' END,"
    "   CASE WHEN c.relispartition THEN 'p' END),"
    "  array_to_json(ARRAY(SELECT attname FROM pg_attribute"
    "   WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum))::text"
    "  FROM pg_class c WHERE c.relkind IN ('r','p','f','v','m','S')"
    " UNION ALL SELECT 'f' || p.oid, p.oid, p.pronamespace, p.proname,"
    "  concat(p.provolatile,"
    "   CASE WHEN p.oid >= " FIRST_USER_OID " AND p.prokind <> 'a' AND p.oid NOT IN (SELECT objid"
    "    FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e') THEN 'u' END,"
    "   CASE WHEN p.pronargs > 0 AND p.pronargs - p.pronargdefaults <= 1 THEN '1' END,"
    "   CASE WHEN p.proargtypes[0] IN (SELECT oid FROM pg_type WHERE typtype IN ('c','p','d'))"
    "    THEN 'r' END), NULL FROM pg_proc p"
    " UNION ALL SELECT 't' || oid, oid, typnamespace, typname, '', NULL FROM pg_type"
    " UNION ALL SELECT 'o' || oid, oid, oprnamespace, oprname, '', NULL FROM pg_operator"
    "  WHERE oid >= " FIRST_USER_OID
    "), link(key, target) AS ("
    " SELECT 'r' || inhrelid, 'r' || inhparent FROM pg_inherits"
    " UNION ALL SELECT 'o' || oid, unnest(ARRAY['f' || oprcode::oid, 't' || oprleft,"
    "  't' || oprright]) FROM pg_operator WHERE oid >= " FIRST_USER_OID
    " UNION ALL SELECT 'f' || aggfnoid::oid, 'f' || unnest(ARRAY[aggtransfn, aggfinalfn,"
    "  aggcombinefn, aggserialfn, aggdeserialfn, aggmtransfn, aggminvtransfn, aggmfinalfn]::oid[])"
    "  FROM pg_aggregate WHERE aggfnoid::oid >= " FIRST_USER_OID
    " UNION ALL SELECT 't' || casttarget, 'f' || castfunc FROM pg_cast"
    "  WHERE oid >= " FIRST_USER_OID
    " UNION ALL SELECT 't' || contypid, target FROM pg_constraint,"
    "  LATERAL (" LINKS_IN("conbin") ") l(target) WHERE contypid <> 0"
    " UNION ALL SELECT CASE classid WHEN 'pg_type'::regclass THEN 't' ELSE 'f' END || objid,"
    "  't' || refobjid FROM pg_depend WHERE refclassid = 'pg_type'::regclass"
    "  AND classid IN ('pg_type'::regclass, 'pg_proc'::regclass)"
    " UNION ALL SELECT 't' || c.reltype, 't' || d.refobjid FROM pg_depend d"
    "  JOIN pg_class c ON c.oid = d.objid"
    "  WHERE d.refclassid = 'pg_type'::regclass AND d.classid = 'pg_class'::regclass"
    "), unique_keys(key, lists) AS ("
    " SELECT 'r' || indrelid, json_agg(ARRAY(SELECT attname FROM pg_attribute"
    "  WHERE attrelid = indrelid AND attnum = ANY(indkey[0:indnkeyatts - 1] || ARRAY("
    "   SELECT m[1]::int2 FROM regexp_matches(concat(indexprs, indpred),"
    "    ':varattno ([0-9]+)', 'g') m))))::text"
    "  FROM pg_index WHERE indisunique AND indisvalid AND indrelid >= " FIRST_USER_OID
    "  GROUP BY indrelid"
    "), generated(key, pairs) AS ("
    " SELECT 'r' || adrelid, json_agg(name ORDER BY adnum, s.attnum, side)::text FROM pg_attrdef"
    "  JOIN pg_attribute g ON (g.attrelid, g.attnum) = (adrelid, adnum) AND g.attgenerated <> ''"
    "  JOIN pg_attribute s ON s.attrelid = adrelid"
    "   AND strpos(adbin::text, ':varattno ' || s.attnum || ' ') > 0,"
    "  unnest(ARRAY[g.attname, s.attname]) WITH ORDINALITY pair(name, side) GROUP BY adrelid"
    ") SELECT key, n.nspname::text, o.name::text,"
    "  o.flags || CASE WHEN o.oid < " FIRST_USER_OID " THEN 'b' ELSE '' END, o.list, l.links,"
    "  u.lists, g.pairs"
    " FROM object o JOIN pg_namespace n ON n.oid = o.namespace"
    " LEFT JOIN (SELECT key, string_agg(target, ' ') links FROM link GROUP BY key) l USING (key)"
    " LEFT JOIN unique_keys u USING (key) LEFT JOIN generated g USING (key)"
    " WHERE n.nspname NOT LIKE 'pg\\_t%'"
    " UNION ALL SELECT NULL, current_schema(), current_database(), NULL,"
    "  array_to_json(current_schemas(true))::text, NULL, NULL, NULL";
// clang-format on

static struct str *read_list(struct arena *arena, struct arena *scratch, struct str json,
                             size_t *count)
{
    struct err ignored;
    const cJSON *list = json_parse(scratch, json, &ignored);
    struct str *items = ARENA_NEW(arena, struct str, (size_t)cJSON_GetArraySize(list));

    JSON_EACH(item, list)
        items[(*count)++] = arena_copy(arena, json_str(item));
    arena_reset(scratch);
    return items;
}

static const char key_letters[LIVE_KINDS + 1] = "rfto";

static struct live_object *add_object(struct arena *arena, struct live *live,
                                      const struct db_rows *rows, size_t row)
{
    struct live_object *object = &live->objects[live->object_count++];

    object->key = db_cell(rows, row, LOAD_KEY);
    object->kind = (enum live_kind)(strchr(key_letters, object->key.ptr[0]) - key_letters);
    object->schema = db_cell(rows, row, LOAD_SCHEMA);
    object->name = db_cell(rows, row, LOAD_NAME);
    object->flags = db_cell(rows, row, LOAD_FLAGS);
    object->links = db_cell(rows, row, LOAD_LINKS);
    object->unique_keys = db_cell(rows, row, LOAD_UNIQUE_KEYS);
    *map_at(arena, &live->by_key, object->key) = object;

    void **first = map_at(arena, &live->by_name[object->kind], object->name);
    object->namesake = *first;
    *first = object;
    return object;
}

static void link_children(struct arena *arena, struct live *live)
{
    for (size_t i = 0; i < live->object_count; i++) {
        struct live_object *child = &live->objects[i];
        struct str links = child->links, key;

        while (child->kind == LIVE_RELATION && str_next(&links, ' ', &key)) {
            struct live_object *parent = map_get(&live->by_key, key);

            if (parent)
                *ARENA_PUSH(arena, parent->children, parent->child_count) = child;
        }
    }
}

void *live_build(struct arena *arena, const struct db_rows *rows)
{
    struct live *live = ARENA_NEW(arena, struct live, 1);
    struct arena scratch = { 0 };

    live->objects = ARENA_NEW(arena, struct live_object, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++) {
        struct str key = db_cell(rows, row, LOAD_KEY);

        if (key.ptr && !memchr(key_letters, key.ptr[0], LIVE_KINDS))
            continue;
        if (!key.ptr) {
            live->database = db_cell(rows, row, LOAD_NAME);
            live->naming.default_schema = db_cell(rows, row, LOAD_SCHEMA);
            live->path =
                read_list(arena, &scratch, db_cell(rows, row, LOAD_LIST), &live->path_count);
            continue;
        }

        struct live_object *object = add_object(arena, live, rows, row);
        struct names_relation *relation = &object->relation;
        if (db_cell(rows, row, LOAD_LIST).ptr)
            relation->columns =
                read_list(arena, &scratch, db_cell(rows, row, LOAD_LIST), &relation->column_count);
        if (db_cell(rows, row, LOAD_GENERATED).ptr)
            object->generated = read_list(arena, &scratch, db_cell(rows, row, LOAD_GENERATED),
                                          &object->generated_count);
    }
    link_children(arena, live);
    arena_free(&scratch);
    return live;
}

enum body_column {
    BODY_KEY,
    BODY_DEFINITION,
    BODY_LINKS,
    BODY_RETURNS_SETS,
};

/* Each OID gives a row, even if its view has just been dropped. */
void live_write_bodies_sql(struct buf *sql, struct str oids)
{
    // clang-format off
    buf_printf(sql,
        "WITH RECURSIVE v(oid) AS (SELECT unnest('{%.*s}'::oid[])"
        " UNION SELECT c.oid FROM v JOIN pg_rewrite r ON r.ev_class = v.oid"
        "  JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid"
        "  JOIN pg_class c ON d.refclassid = 'pg_class'::regclass AND c.oid = d.refobjid"
        "  WHERE c.relkind IN ('v','m') AND c.oid >= " FIRST_USER_OID ")"
        " SELECT 'r' || v.oid, pg_get_viewdef(v.oid),"
        "  (SELECT string_agg(DISTINCT target, ' ') FROM (" LINKS_IN("r.ev_action") ") l(target)),"
        "  strpos(r.ev_action::text, ':hasTargetSRFs true') > 0"
        " FROM v LEFT JOIN pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1'",
        STR_ARG(oids));
    // clang-format on
}

struct studied_body {
    struct str key;
    struct live_body body;
    struct studied_body *next;
};

void *live_study_bodies(struct arena *arena, const struct db_rows *rows)
{
    struct studied_body *first = NULL;

    for (size_t row = 0; row < rows->row_count; row++) {
        struct studied_body *studied = ARENA_NEW(arena, struct studied_body, 1);
        struct str definition = db_cell(rows, row, BODY_DEFINITION);
        struct statement statement;
        struct err ignored;

        studied->key = arena_copy(arena, db_cell(rows, row, BODY_KEY));
        studied->body.links = arena_copy(arena, db_cell(rows, row, BODY_LINKS));
        studied->body.returns_sets = str_is(db_cell(rows, row, BODY_RETURNS_SETS), "true");
        if (definition.ptr && definition.len <= MAX_BODY_LEN &&
            statement_parse(arena, definition, &statement, &ignored))
            studied->body.select = statement.select;
        studied->next = first;
        first = studied;
    }
    return first;
}

void live_learn_bodies(struct sql_schema *schema, void *studied)
{
    const struct live *live = schema->live;

    for (const struct studied_body *each = studied; each; each = each->next) {
        struct live_object *view = map_get(&live->by_key, each->key);

        if (view)
            view->body = &each->body;
    }
}

/* Lower is sooner; path_count if the name cannot mean this object. */
static size_t search_rank(const struct live *live, const struct live_object *object,
                          struct str schema)
{
    size_t rank = 0;

    if (schema.len)
        return str_eq(object->schema, schema) ? 0 : live->path_count;
    while (rank < live->path_count && !str_eq(object->schema, live->path[rank]))
        rank++;
    return rank;
}

bool live_in_reach(const struct live *live, const struct live_object *object, struct str schema)
{
    return search_rank(live, object, schema) < live->path_count;
}

struct live_object *live_find(const struct live *live, enum live_kind kind, struct str schema,
                              struct str name)
{
    struct live_object *best = NULL;
    size_t best_rank = live->path_count;

    for (struct live_object *object = map_get(&live->by_name[kind], name); object;
         object = object->namesake) {
        size_t rank = search_rank(live, object, schema);

        if (rank < best_rank) {
            best = object;
            best_rank = rank;
        }
    }
    return best;
}

struct names_relation *live_lookup(void *ctx, struct str schema, struct str name)
{
    struct live_object *object = live_find(ctx, LIVE_RELATION, schema, name);

    return object ? &object->relation : NULL;
}
