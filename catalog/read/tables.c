#include "catalog/read/reading.h"
#include "catalog/unicode.h"

#define MAX_COLUMNS 10000

static void read_column(struct reading *r, const struct yaml_node *map,
                        struct catalog_column *column)
{
    column->name = field_required(r, map, "name");
    column->type = field_text(r, map, "type");
    column->description = field_text(r, map, "description");
    column->description_draft = field_flag(r, map, "description_draft", false);
    column->hidden = read_hidden(r, map);
    column->synonyms = field_texts(r, map, "synonyms");
    column->line = map->line;
    read_column_values(r, map, column);
    column->embedding_column = field_text(r, map, "embedding_column");
    column->embedding_model = field_text(r, map, "embedding_model");
    if (!column->embedding_column.len != !column->embedding_model.len)
        reading_fail(r, map,
                     "embedding_column and embedding_model go together: name the pgvector column "
                     "and the model that filled it");
}

/* A name in the wrong case must hide the column that it was meant for. */
static void settle_reach(struct catalog_table *table)
{
    struct arena arena = { 0 };
    struct map hidden = { 0 };
    struct buf folded = { 0 };

    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].hidden != CATALOG_HIDDEN_YES)
            continue;
        folded.len = 0;
        unicode_fold(&folded, table->columns[i].name);
        *map_at(&arena, &hidden, arena_copy(&arena, buf_str(&folded))) = table;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        struct catalog_column *column = &table->columns[i];

        folded.len = 0;
        unicode_fold(&folded, column->name);
        column->out_of_reach = revision_column_is_hidden(
            column->name, column, map_get(&hidden, buf_str(&folded)) != NULL);
    }
    buf_free(&folded);
    arena_free(&arena);
}

static void add_key(struct reading *r, struct catalog_table *table, struct catalog_key key)
{
    if (key.columns.count)
        *ARENA_PUSH(r->arena, table->keys, table->key_count) = key;
}

static void read_columns(struct reading *r, const struct yaml_node *list,
                         struct catalog_table *table)
{
    struct catalog_key primary = { .primary = true };
    struct arena arena = { 0 };
    struct map seen = { 0 };

    if (list->count > MAX_COLUMNS) {
        reading_fail(r, list, "a table may list at most %d columns", MAX_COLUMNS);
        return;
    }
    table->columns = ARENA_NEW(r->arena, struct catalog_column, list->count);
    YAML_EACH(map, list) {
        struct catalog_column *column = &table->columns[table->column_count++];

        read_column(r, map, column);
        void **earlier = map_at(&arena, &seen, column->name);
        if (*earlier)
            reading_fail(r, map, "the column \"%s\" is already listed on line %u", column->name.ptr,
                         ((const struct catalog_column *)*earlier)->line);
        *earlier = column;
        if (field_flag(r, map, "primary_key", false)) {
            *ARENA_PUSH(r->arena, primary.columns.items, primary.columns.count) = column->name;
            primary.line = map->line;
        }
        if (field_flag(r, map, "unique", false))
            add_key(r, table, (struct catalog_key){ { &column->name, 1 }, map->line });
    }
    add_key(r, table, primary);
    arena_free(&arena);
    settle_reach(table);
    revision_index_columns(r->arena, table);
}

/* An index may write `created_at DESC`. NULL for an expression. */
static const struct catalog_column *indexed_column(const struct catalog_table *table,
                                                   struct str entry)
{
    const struct catalog_column *column = catalog_find_column(table, entry);
    const char *space = memrchr(entry.ptr, ' ', entry.len);

    if (column || !space)
        return column;

    size_t name_len = (size_t)(space - entry.ptr);
    struct str order = str_from(entry, name_len + 1);
    return str_is_nocase(order, "asc") || str_is_nocase(order, "desc")
               ? catalog_find_column(table, str_slice(entry, 0, name_len))
               : NULL;
}

static void read_index(struct reading *r, const struct yaml_node *map, struct catalog_table *table)
{
    struct catalog_key key = { .line = map->line, .primary = field_flag(r, map, "primary", false) };
    bool partial = yaml_get(map, "where") || field_flag(r, map, "partial", false);

    if (!(key.primary || field_flag(r, map, "unique", false)) || partial)
        return;
    if (key.primary && table->key_count && table->keys[table->key_count - 1].primary)
        return;
    key.columns = field_texts(r, map, "columns");
    for (size_t i = 0; i < key.columns.count; i++) {
        const struct catalog_column *column = indexed_column(table, key.columns.items[i]);

        if (!column)
            return;
        key.columns.items[i] = column->name;
    }
    add_key(r, table, key);
}

static void add_rule(struct reading *r, struct catalog_table *table, struct str rule)
{
    *ARENA_PUSH(r->arena, table->rules.items, table->rules.count) = rule;
}

/* These keys are prose for the model, so a shape that is not known here is left to the shell. */
static void read_rules(struct reading *r, const struct yaml_node *root, struct catalog_table *table)
{
    const struct yaml_node *rules = yaml_get(root, "business_rules");
    struct str partition_key = yaml_get_str(root, "partition_key");

    if (partition_key.len)
        add_rule(r, table, arena_printf(r->arena, "Partitioned by %s", partition_key.ptr));
    if (yaml_str(rules).len)
        add_rule(r, table, arena_copy(r->arena, rules->text));
    YAML_EACH(rule, rules) {
        if (yaml_str(rule).len)
            add_rule(r, table, arena_copy(r->arena, rule->text));
    }
    YAML_EACH(measure, yaml_get(root, "measures")) {
        struct str name = yaml_get_str(measure, "name"), sql = yaml_get_str(measure, "sql");

        if (name.len && sql.len)
            add_rule(r, table, arena_printf(r->arena, "%s = %s", name.ptr, sql.ptr));
    }
}

static void refuse_second_file(struct reading *r, const struct yaml_node *at,
                               const struct catalog_table *table)
{
    const struct spelling *spelling = revision_spellings(r->catalog, table->schema, table->name);

    for (; spelling; spelling = spelling->next) {
        const struct catalog_table *other = &r->catalog->tables[spelling->table];

        if (str_eq(other->name, table->name) &&
            (str_eq(other->schema, table->schema) || !other->schema.len || !table->schema.len))
            reading_fail(r, at, "the table \"%s\" is already described at %s:%u; keep one file",
                         table->name.ptr, other->path.ptr, other->line);
    }
}

size_t read_table(struct reading *r, const struct yaml_node *root, bool in_views)
{
    struct catalog_table table = { .path = r->path, .name = field_name(r, root, "name", true) };
    const struct yaml_node *columns = field_records(r, root, "columns");
    struct str type = field_text(r, root, "type");

    if (r->failed)
        return NO_TABLE;
    table.line = yaml_get(root, "name")->line;
    table.schema = field_name(r, root, "schema", false);
    table.description = field_text(r, root, "description");
    table.description_draft = field_flag(r, root, "description_draft", false);
    table.is_view = in_views || strcasestr(type.ptr, "view");
    table.hidden = read_hidden(r, root) == CATALOG_HIDDEN_YES;
    table.row_count_estimate = field_count(r, root, "row_count_estimate");
    table.synonyms = field_texts(r, root, "synonyms");
    if (columns)
        read_columns(r, columns, &table);
    YAML_EACH(index, field_records(r, root, "indexes"))
        read_index(r, index, &table);
    read_rules(r, root, &table);
    read_foreign_keys(r, root, &table);
    refuse_second_file(r, yaml_get(root, "name"), &table);
    return revision_add_table(r->catalog, &table);
}
