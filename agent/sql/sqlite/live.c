#include "agent/sql/sqlite/live.h"

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/rules.h"

const struct catalog_naming sqlite_naming = { { "main", 4 }, true };

struct table {
    struct catalog_texts columns;
    struct str keys;
};

enum load_column {
    LOAD_TABLE,
    LOAD_COLUMN,
    LOAD_KEYS, /* In the row of a table's first column. */
};

/* The size tells apart two files that have taken the same number of changes. */
void sqlite_write_check(struct buf *sql, struct str last_mark)
{
    (void)last_mark;
    buf_puts(sql, "SELECT '', schema_version || ' ' || (SELECT total(length(sql)) FROM "
                  "sqlite_schema) FROM pragma_schema_version");
}

/* Asking for the columns of a broken view, or of a table whose module is missing, would fail the
 * whole query. */
const char sqlite_load_sql[] =
    "WITH t AS MATERIALIZED (SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0)"
    " SELECT lower(t.name), c.name, iif(c.cid > 0, NULL, (SELECT json_group_array(json(k)) FROM ("
    "  SELECT json_group_array(name) AS k FROM pragma_table_info(t.name) WHERE pk"
    "  UNION ALL SELECT (SELECT json_group_array(name) FROM pragma_index_info(i.name))"
    "  FROM pragma_index_list(t.name) i WHERE i.\"unique\")))"
    " FROM t CROSS JOIN pragma_table_xinfo(t.name) c";

void *sqlite_build(struct arena *arena, const struct db_rows *rows)
{
    struct map *tables = ARENA_NEW(arena, struct map, 1);

    for (size_t row = 0; row < rows->row_count; row++) {
        void **slot = map_at(arena, tables, db_cell(rows, row, LOAD_TABLE));
        struct table *table = *slot;

        if (!table) {
            *slot = table = ARENA_NEW(arena, struct table, 1);
            table->keys = db_cell(rows, row, LOAD_KEYS);
        }
        *ARENA_PUSH(arena, table->columns.items, table->columns.count) =
            db_cell(rows, row, LOAD_COLUMN);
    }
    return tables;
}

static const struct table *find_table(struct sql_job *job, struct str name)
{
    return map_get(job->schema->live, tokens_fold(&job->arena, name));
}

bool sqlite_is_table(struct sql_job *job, struct str name)
{
    return find_table(job, name) != NULL;
}

const struct catalog_table *sqlite_entry(const struct sql_job *job, struct str name)
{
    return catalog_find_table(job->catalog, &sqlite_naming, sqlite_naming.default_schema, name);
}

bool sqlite_hides_anything(const struct sql_job *job)
{
    const struct db_rows *rows = job->schema->rows;

    for (size_t row = 0; row < rows->row_count; row++)
        if (catalog_hides_column(sqlite_entry(job, db_cell(rows, row, LOAD_TABLE)),
                                 db_cell(rows, row, LOAD_COLUMN)))
            return true;
    return rules_hide_anything(job->catalog);
}

struct sqlite_relation *sqlite_find(struct sql_job *job, struct str name)
{
    const struct catalog_table *entry = sqlite_entry(job, name);
    struct arena *arena = &job->schema->memo_arena;

    if (!entry || entry->hidden)
        return NULL;
    sql_schema_pair(job->schema, job->catalog);

    void **memo = map_at(arena, &job->schema->memo, entry->name);
    if (*memo)
        return *memo;

    const struct table *table = find_table(job, name);
    struct sqlite_relation *found = *memo = ARENA_NEW(arena, struct sqlite_relation, 1);
    found->entry = entry;
    if (table) {
        found->columns = table->columns;
        found->keys = table->keys;
    }
    for (size_t i = 0; !table && i < entry->column_count; i++)
        *ARENA_PUSH(arena, found->columns.items, found->columns.count) = entry->columns[i].name;
    for (size_t i = 0; i < found->columns.count; i++)
        *ARENA_PUSH(arena, found->relation.columns, found->relation.column_count) =
            tokens_fold(arena, found->columns.items[i]);
    return found;
}

struct names_relation *sqlite_lookup(void *ctx, struct str schema, struct str name)
{
    struct sqlite_relation *found = sqlite_find(ctx, name);

    (void)schema;
    return found ? &found->relation : NULL;
}
