/* Compares one table's file. What is merely out of date, like a row estimate, is no finding, and is
 * refreshed only in a file that says `generated: true`: in any other, a person wrote it. */
#include "agent/curate/drift_parts.h"
#include "agent/curate/emit.h"
#include "agent/curate/render.h"
#include "agent/curate/types.h"

struct table_file {
    struct drift *drift;
    const struct catalog_table *entry;
    const struct schema_table *table;
    const struct yaml_node *root;
    const char *name;
    bool refresh;
};

static void refresh_column(const struct table_file *file, const struct yaml_node *node,
                           const struct schema_column *column, const char *name)
{
    struct drift *drift = file->drift;

    if (!yaml_get(node, "description"))
        emit_entry(&drift->remedy, "description", str_trim(column->comment));
    if (yaml_get(node, "default"))
        emit_entry(&drift->remedy, "default",
                   column->default_sql.len ? column->default_sql : STR("NULL"));
    if (column->enum_type && !yaml_get(node, "enum_values"))
        emit_list_entry(&drift->remedy, "enum_values", column->enum_type->values,
                        column->enum_type->value_count);
    if (file->entry->row_count_estimate < 0 && !yaml_get(node, "sampled"))
        render_sample(&drift->remedy, 0, drift->survey, column);
    if (drift_set(drift, node) == EDIT_DONE)
        drift_change(drift, "refreshed %s", name);
}

static void compare_type(struct drift *drift, const struct yaml_node *node,
                         const struct schema_column *column, const char *name)
{
    const struct yaml_node *type = yaml_get(node, "type");

    if (types_agree(yaml_str(type), column))
        return;
    emit_entry(&drift->remedy, "type", column->type);
    if (drift_set(drift, node) == EDIT_DONE)
        drift_change(drift, "changed the type of %s from %s to %s", name, type->text.ptr,
                     column->type.ptr);
    else
        drift_finding(drift, type->line, "%s is %s in the database, not %s", name, column->type.ptr,
                      type->text.ptr);
}

static void compare_nullable(struct drift *drift, const struct yaml_node *node,
                             const struct schema_column *column, const char *name)
{
    const struct yaml_node *written = yaml_get(node, "nullable");
    const char *fact = column->nullable ? "nullable" : "NOT NULL";
    bool nullable;

    if (!yaml_to_bool(written, &nullable) || nullable == column->nullable)
        return;
    buf_printf(&drift->remedy, "nullable: %s\n", column->nullable ? "true" : "false");
    if (drift_set(drift, node) == EDIT_DONE)
        drift_change(drift, "made %s %s", name, fact);
    else
        drift_finding(drift, written->line, "%s is %s in the database", name, fact);
}

static void compare_column(const struct table_file *file, const struct yaml_node *node)
{
    struct drift *drift = file->drift;
    struct str written = yaml_get_str(node, "name");
    const struct schema_column *column =
        schema_find_column(drift->survey->schema, file->table, written);
    const char *name =
        arena_printf(&drift->file_arena, "%s.%.*s", file->name, STR_ARG(written)).ptr;
    if (!column) {
        drift_finding(drift, node->line, "column %s " DRIFT_ABSENT, name);
        return;
    }
    compare_type(drift, node, column, name);
    if (file->table->kind == SCHEMA_TABLE)
        compare_nullable(drift, node, column, name);

    const struct catalog_column *entry = drift_column_entry(drift->survey, file->entry, column);
    if (!entry || survey_column(drift->survey, column)->hidden)
        return;
    drift_values(drift, node, entry, column, name);
    if (file->refresh)
        refresh_column(file, node, column, name);
}

static void add_columns(const struct table_file *file)
{
    struct drift *drift = file->drift;
    const struct yaml_node *list = yaml_get(file->root, "columns");
    struct schema_columns missing = { 0 };

    for (size_t i = 0; i < file->table->column_count; i++) {
        const struct schema_column *column = &file->table->columns[i];

        if (drift_column_entry(drift->survey, file->entry, column))
            continue;
        buf_puts(&drift->remedy, missing.count ? "" : "columns:\n");
        render_column(&drift->remedy, drift->survey, file->table, column);
        *ARENA_PUSH(&drift->file_arena, missing.items, missing.count) = column;
    }
    bool added = drift_add(drift, file->root) == EDIT_DONE;
    for (size_t i = 0; i < missing.count; i++) {
        const struct schema_column *column = missing.items[i];

        if (!added) {
            drift_finding(drift, list ? list->key->line : file->entry->line,
                          "column %s.%s is in the database but not listed", file->name,
                          column->name.ptr);
            continue;
        }
        drift_change(drift, "added column %s.%s", file->name, column->name.ptr);
        if (survey_column(drift->survey, column)->hidden)
            report_add_hidden(drift->report, drift->survey, file->table, column);
    }
}

static bool is_same_index(const struct yaml_node *node, const struct schema_index *index)
{
    const struct yaml_node *columns = yaml_get(node, "columns");
    bool same = columns && columns->count == index->columns.count &&
                drift_is_true(node, "unique") == index->unique;

    for (size_t i = 0; same && i < columns->count; i++)
        same = str_eq(yaml_str(&columns->items[i]), index->columns.items[i]->name);
    return same;
}

/* By their columns, since SQLite's names for them can change. */
static void compare_indexes(const struct table_file *file)
{
    struct drift *drift = file->drift;
    const struct schema_table *table = file->table;
    bool *listed = ARENA_NEW(&drift->file_arena, bool, table->index_count);
    struct buf missing = { 0 };

    YAML_EACH(node, yaml_get(file->root, "indexes")) {
        bool exists = false;

        for (size_t i = 0; i < table->index_count; i++) {
            if (is_same_index(node, &table->indexes[i]))
                listed[i] = exists = true;
        }
        /* One without a name is a key that a person knows of. */
        if (!exists && yaml_get_str(node, "name").len)
            drift_finding(drift, node->line, "index %s is not in the database as it is listed",
                          yaml_get_str(node, "name").ptr);
    }
    for (size_t i = 0; i < table->index_count; i++) {
        if (!listed[i])
            render_index(&missing, drift->survey, &table->indexes[i]);
    }
    if (missing.len)
        buf_printf(&drift->remedy, "indexes:\n%s", buf_cstr(&missing));
    if (drift_add(drift, file->root) == EDIT_DONE)
        drift_change(drift, "added indexes of %s", file->name);
    buf_free(&missing);
}

bool drift_estimate_is_off(const struct catalog_table *entry, const struct schema_table *table)
{
    int64_t written = entry->row_count_estimate, now = table->row_estimate;

    return now / 2 >= written || written / 2 >= now;
}

static void refresh_table(const struct table_file *file)
{
    struct drift *drift = file->drift;

    if (!yaml_get(file->root, "description"))
        emit_entry(&drift->remedy, "description", str_trim(file->table->comment));
    if (drift_estimate_is_off(file->entry, file->table))
        render_row_estimate(&drift->remedy, file->table);
    render_partitions(&drift->remedy, file->table);
    render_definition(&drift->remedy, file->table);
    if (drift_set(drift, file->root) == EDIT_DONE)
        drift_change(drift, "refreshed %s", file->name);
}

bool drift_table(struct drift *drift, const struct catalog_table *entry,
                 const struct schema_table *table, struct err *err)
{
    if (!drift_open(drift, entry->path, err))
        return false;

    struct table_file file = { drift, entry, table, edit_root(drift->edit),
                               drift_table_name(drift, table) };
    bool generated = drift_is_true(file.root, "generated");
    file.refresh = generated && drift->mend;
    YAML_EACH(node, yaml_get(file.root, "columns"))
        compare_column(&file, node);
    add_columns(&file);
    if (generated)
        compare_indexes(&file);
    if (file.refresh)
        refresh_table(&file);
    return drift_close(drift, err);
}
