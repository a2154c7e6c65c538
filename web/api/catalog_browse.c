/* GET /api/catalog/tables and /api/catalog/table */
#include "web/api/catalog_routes.h"

#include "catalog/describe.h"
#include "catalog/lookup.h"

#define SUMMARY_BYTES 160

void table_id_put(struct buf *out, const char *key, const struct catalog_table *table)
{
    json_key(out, key);
    buf_putc(out, '"');
    json_write_escaped(out, table->schema);
    buf_puts(out, table->schema.len ? "." : "");
    json_write_escaped(out, table->name);
    buf_putc(out, '"');
}

static bool has_id(const struct catalog_table *table, struct str id)
{
    if (!table->schema.len)
        return str_eq(id, table->name);
    struct str rest = str_from(id, table->schema.len);
    return str_starts(id, table->schema) && str_starts(rest, STR(".")) &&
           str_eq(str_from(rest, 1), table->name);
}

const struct catalog_table *table_id_find(const struct catalog *catalog, struct str default_schema,
                                          struct str id, struct err *err)
{
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        if (!tables[i].hidden && has_id(&tables[i], id))
            return &tables[i];
    }
    const struct catalog_table *near = lookup_table(catalog, default_schema, id);
    if (!near) {
        err_set(err, ERR_NOT_FOUND, "the catalog has no table \"%.*s\"", STR_ARG(id));
        err_hint(err, "It may have been renamed or removed.");
    }
    return near;
}

void table_put_identity(const struct catalog_work *work, struct buf *out,
                        const struct catalog_table *table)
{
    table_id_put(out, "id", table);
    json_put_str(out, "schema", table->schema.len ? table->schema : work->default_schema);
    json_put_str(out, "name", table->name);
    json_put_bool(out, "view", table->is_view);
}

static bool is_primary(const struct catalog_table *table, struct str column)
{
    for (size_t i = 0; i < table->key_count; i++) {
        const struct catalog_key *key = &table->keys[i];

        for (size_t k = 0; key->primary && k < key->columns.count; k++) {
            if (str_eq(key->columns.items[k], column))
                return true;
        }
    }
    return false;
}

void join_write_json(struct buf *out, const struct catalog_relationship *join)
{
    static const char *const types[] = {
        [CATALOG_MANY_TO_ONE] = "many-to-one",
        [CATALOG_ONE_TO_ONE] = "one-to-one",
        [CATALOG_ONE_TO_MANY] = "one-to-many",
        [CATALOG_MANY_TO_MANY] = "many-to-many",
    };

    json_comma(out);
    buf_putc(out, '{');
    table_id_put(out, "from", join->from);
    json_put_strs(out, "fromColumns", join->from_columns.items, join->from_columns.count);
    table_id_put(out, "to", join->to);
    json_put_strs(out, "toColumns", join->to_columns.items, join->to_columns.count);
    json_put_text(out, "type", types[join->cardinality]);
    json_put_bool(out, "inferred", join->inferred);
    json_put_str(out, "description", join->description);
    buf_putc(out, '}');
}

/* A path is not redacted, so it is for editors alone. */
static void put_path(struct catalog_work *work, const struct catalog_table *table)
{
    if (work->for_editor && table->path.len)
        json_put_str(&work->out, "path", table->path);
}

static bool list_tables(struct catalog_work *work, struct err *err)
{
    struct buf *out = &work->out, summary = { 0 };
    size_t count;
    const struct catalog_table *tables = catalog_tables(work->catalog, &count);

    (void)err;
    buf_puts(out, "{\"tables\":[");
    for (size_t i = 0; i < count; i++) {
        const struct catalog_table *table = &tables[i];

        if (table->hidden)
            continue;
        json_comma(out);
        buf_putc(out, '{');
        table_put_identity(work, out, table);
        put_path(work, table);
        summary.len = 0;
        describe_prose(&summary, table->description, SUMMARY_BYTES);
        json_put_str(out, "summary", buf_str(&summary));
        json_put_strs(out, "synonyms", table->synonyms.items, table->synonyms.count);
        json_put_raw(out, "columns", STR("["));
        for (size_t k = 0; k < table->column_count; k++) {
            if (table->columns[k].out_of_reach)
                continue;
            json_comma(out);
            json_write_str(out, table->columns[k].name);
        }
        buf_puts(out, "]}");
    }
    buf_puts(out, "]}");
    buf_free(&summary);
    return true;
}

static void write_values(struct buf *out, const struct catalog_values *list)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_strs(out, "values", list->values.items, list->values.count);
    if (list->meanings)
        json_put_strs(out, "meanings", list->meanings, list->values.count);
    if (list->min.len) {
        json_put_str(out, "min", list->min);
        json_put_str(out, "max", list->max);
    }
    json_put_bool(out, "complete", list->complete);
    json_put_bool(out, "sampled", list->sampled);
    buf_putc(out, '}');
}

static void write_column(struct catalog_work *work, const struct catalog_table *table,
                         const struct catalog_column *column)
{
    struct buf *out = &work->out;

    json_comma(out);
    buf_putc(out, '{');
    json_put_str(out, "name", column->name);
    json_put_str(out, "type", column->type);
    json_put_str(out, "description", column->description);
    json_put_bool(out, "draft", column->description_draft);
    json_put_bool(out, "primaryKey", is_primary(table, column->name));
    json_put_bool(out, "hidden", column->out_of_reach);
    json_put_strs(out, "synonyms", column->synonyms.items, column->synonyms.count);
    json_put_raw(out, "lists", STR("["));
    for (size_t i = 0; !column->out_of_reach && i < column->list_count; i++) {
        if (work->for_editor || !column->lists[i].sampled)
            write_values(out, &column->lists[i]);
    }
    buf_puts(out, "]}");
}

static bool read_table(struct catalog_work *work, struct err *err)
{
    struct buf *out = &work->out;
    size_t count;
    const struct catalog_relationship *joins = catalog_relationships(work->catalog, &count);
    const struct catalog_table *table =
        table_id_find(work->catalog, work->default_schema, work->table, err);

    if (!table)
        return false;
    buf_putc(out, '{');
    table_put_identity(work, out, table);
    put_path(work, table);
    json_put_str(out, "description", table->description);
    json_put_bool(out, "draft", table->description_draft);
    if (table->row_count_estimate >= 0)
        json_put_int(out, "rows", table->row_count_estimate);
    json_put_strs(out, "synonyms", table->synonyms.items, table->synonyms.count);
    json_put_strs(out, "rules", table->rules.items, table->rules.count);
    json_put_raw(out, "columns", STR("["));
    for (size_t i = 0; i < table->column_count; i++) {
        if (work->for_editor || !table->columns[i].out_of_reach)
            write_column(work, table, &table->columns[i]);
    }
    buf_puts(out, "],\"joins\":[");
    for (size_t i = 0; i < count; i++) {
        if (!joins[i].hidden && (joins[i].from == table || joins[i].to == table))
            join_write_json(out, &joins[i]);
    }
    buf_puts(out, "]}");
    return true;
}

void route_list_tables(struct api_call *call)
{
    catalog_work_start(call, list_tables);
}

void route_read_table(struct api_call *call)
{
    catalog_work_start(call, read_table);
}
