#include "agent/curate/dbt/match.h"
#include "agent/curate/dbt/merge.h"
#include "agent/curate/description.h"
#include "agent/curate/emit.h"

struct node_list {
    const struct dbt_node **items;
    size_t count;
};

/* Several nodes may speak of one table. The first to say a thing is heard. */
struct table_file {
    const struct dbt_project *project;
    const struct catalog_table *table;
    struct arena *arena;
    struct edit *edit;
    struct map said;
    struct buf entries;
    struct buf indexes;
    size_t index_count;
    struct buf unlisted;
    size_t descriptions, value_lists, keys;
};

static bool is_first(struct table_file *file, const char *topic, struct str subject)
{
    void **said = map_at(file->arena, &file->said,
                         arena_printf(file->arena, "%s %.*s", topic, STR_ARG(subject)));
    bool first = !*said;

    *said = file;
    return first;
}

static const struct yaml_node *entry_of(const struct table_file *file,
                                        const struct catalog_column *column)
{
    const struct yaml_node *root = edit_root(file->edit);

    return column ? &yaml_get(root, "columns")->items[column - file->table->columns] : root;
}

static void add_finding(const struct table_file *file, struct catalog_place place,
                        const struct catalog_column *column, const char *message)
{
    struct report *report = file->project->report;

    report_add(report, &report->findings, place, "%s%s%s %s", file->table->name.ptr,
               column ? "." : "", column ? column->name.ptr : "", message);
}

static struct catalog_place place_of(const struct table_file *file, const struct yaml_node *node)
{
    return (struct catalog_place){ file->table->path, node->line };
}

static bool was_done(const struct table_file *file, const struct catalog_column *column,
                     enum edit_result result)
{
    if (result == EDIT_REFUSED)
        add_finding(file, place_of(file, entry_of(file, column)), column,
                    "cannot take what dbt says without losing a comment or changing an anchor");
    return result == EDIT_DONE;
}

static bool add_entries(struct table_file *file, const struct catalog_column *column)
{
    enum edit_result result = edit_add(file->edit, entry_of(file, column), buf_str(&file->entries));

    file->entries.len = 0;
    return was_done(file, column, result);
}

/* NULL if it is hidden, or not listed. */
static const struct catalog_column *find_column(struct table_file *file, struct str name)
{
    const struct catalog_column *column = dbt_match_column(file->table, name);

    if (!column && is_first(file, "unlisted", name))
        buf_printf(&file->unlisted, "%s%.*s", file->unlisted.len ? ", " : "", STR_ARG(name));
    return column && !column->out_of_reach ? column : NULL;
}

static void merge_description(struct table_file *file, const struct catalog_column *column,
                              struct str text)
{
    const struct yaml_node *entry = entry_of(file, column);
    struct str written = description_of(entry);

    if (!text.len || !is_first(file, "description", column ? column->name : STR("")))
        return;
    if (!written.len || (column ? column->description_draft : file->table->description_draft))
        file->descriptions +=
            was_done(file, column, description_set(file->edit, entry, text, false));
    else if (!str_eq(written, text))
        add_finding(file, place_of(file, yaml_get(entry, "description")), column,
                    "keeps its description, which is not dbt's; delete it to take dbt's");
}

static bool has_all(struct catalog_texts list, struct catalog_texts wanted)
{
    struct arena arena = { 0 };
    struct map present = { 0 };
    bool all = true;

    for (size_t i = 0; i < list.count; i++)
        *map_at(&arena, &present, list.items[i]) = &present;
    for (size_t i = 0; all && i < wanted.count; i++)
        all = map_get(&present, wanted.items[i]) != NULL;
    arena_free(&arena);
    return all;
}

static void merge_values(struct table_file *file, const struct dbt_test *test)
{
    const struct catalog_column *column = find_column(file, test->columns.items[0]);

    if (!column || !is_first(file, "values", column->name))
        return;
    for (size_t i = 0; i < column->list_count; i++) {
        const struct catalog_values *list = &column->lists[i];

        if (list->sampled || !list->complete)
            continue;
        if (!has_all(list->values, test->values) || !has_all(test->values, list->values))
            add_finding(file, list->place, column,
                        "keeps its values, which are not those that dbt accepts");
        return;
    }
    emit_list_entry(&file->entries, "enum_values", test->values.items, test->values.count);
    file->value_lists += add_entries(file, column);
}

static void merge_key(struct table_file *file, const struct dbt_test *test)
{
    struct catalog_texts names = { 0 };
    const struct catalog_column *column = NULL;
    struct buf list = { 0 };

    for (size_t i = 0; i < test->columns.count; i++) {
        if (!(column = find_column(file, test->columns.items[i])))
            return;
        *ARENA_PUSH(file->arena, names.items, names.count) = column->name;
    }
    emit_list(&list, names.items, names.count);
    struct str written = arena_copy(file->arena, buf_str(&list));
    buf_free(&list);
    if (!is_first(file, "key", written))
        return;
    for (size_t i = 0; i < file->table->key_count; i++) {
        if (has_all(names, file->table->keys[i].columns))
            return;
    }

    const struct yaml_node *denial = yaml_get(entry_of(file, column), "unique");
    if (names.count > 1) {
        buf_printf(&file->indexes, "  - columns: %s\n    unique: true\n", written.ptr);
        file->index_count++;
    } else if (!yaml_is(denial, YAML_NOTHING)) {
        add_finding(file, place_of(file, denial), column,
                    "stays not unique, though dbt says it is");
    } else {
        buf_puts(&file->entries, "unique: true\n");
        file->keys += add_entries(file, column);
    }
}

static void merge_node(struct table_file *file, const struct dbt_node *node)
{
    merge_description(file, NULL, node->description);
    for (size_t i = 0; i < node->column_count; i++) {
        const struct catalog_column *column = find_column(file, node->columns[i].name);

        if (column)
            merge_description(file, column, node->columns[i].description);
    }
    for (size_t i = 0; i < node->test_count; i++) {
        if (node->tests[i].kind == DBT_UNIQUE)
            merge_key(file, &node->tests[i]);
        else if (node->tests[i].kind == DBT_ACCEPTED_VALUES)
            merge_values(file, &node->tests[i]);
    }
    if (file->unlisted.len)
        dbt_warn(file->project, node->origin, "the catalog lists no such column of %s: %s",
                 file->table->name.ptr, buf_cstr(&file->unlisted));
    file->unlisted.len = 0;
}

static void report_changes(struct table_file *file)
{
    static const char *const nouns[] = { "description", "value list", "key" };
    size_t counts[] = { file->descriptions, file->value_lists, file->keys };
    struct report *report = file->project->report;
    struct buf text = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        if (!counts[i])
            continue;
        buf_puts(&text, text.len ? ", " : "");
        report_write_count(&text, counts[i], nouns[i]);
    }
    if (text.len)
        report_add(report, &report->changes, (struct catalog_place){ file->table->path },
                   "added %s", buf_cstr(&text));
    buf_free(&text);
}

static bool merge_table(struct dbt_merge *merge, const struct catalog_table *table,
                        struct node_list nodes, struct err *err)
{
    struct arena arena = { 0 };
    struct table_file file = { merge->project, table, &arena,
                               workspace_edit(merge->folder, &arena, table->path, err) };

    for (size_t i = 0; file.edit && i < nodes.count; i++)
        merge_node(&file, nodes.items[i]);
    if (file.indexes.len) {
        buf_printf(&file.entries, "indexes:\n%s", buf_cstr(&file.indexes));
        file.keys += add_entries(&file, NULL) ? file.index_count : 0;
    }
    report_changes(&file);

    bool ok = file.edit && workspace_put_edit(merge->folder, table->path, file.edit, err);
    buf_free(&file.entries);
    buf_free(&file.indexes);
    buf_free(&file.unlisted);
    arena_free(&arena);
    return ok;
}

bool dbt_merge_tables(struct dbt_merge *merge, struct err *err)
{
    const struct dbt_project *project = merge->project;
    size_t count;
    const struct catalog_table *tables = catalog_tables(merge->folder->catalog, &count);
    struct node_list *lists = ARENA_NEW(&merge->arena, struct node_list, count);

    merge->tables = dbt_match(&merge->arena, project, merge->folder->catalog);
    for (size_t i = 0; i < project->node_count; i++) {
        const struct catalog_table *table = merge->tables[i];
        struct node_list *list = table ? &lists[table - tables] : NULL;

        if (table && (table->hidden || !table->path.len))
            dbt_warn(project, project->nodes[i]->origin, "left out %s, which %s", table->name.ptr,
                     table->hidden ? "is hidden" : "has no file; `assay catalog sync` writes one");
        else if (table)
            *ARENA_PUSH(&merge->arena, list->items, list->count) = project->nodes[i];
    }
    for (size_t i = 0; i < count; i++) {
        project->report->tables += lists[i].count > 0;
        if (lists[i].count && !merge_table(merge, &tables[i], lists[i], err))
            return false;
    }
    return true;
}
