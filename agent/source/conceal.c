#include "agent/source/conceal.h"

#include "agent/curate/edit.h"
#include "base/json_write.h"

struct patching {
    const struct catalog *catalog;
    bool whole_tables; /* Even where only a column is exposed. */
    struct catalog_file *files;
    size_t count;
    bool changed;
    struct arena arena;
};

static void put_text(struct patching *patching, const struct catalog_table *table, struct str text)
{
    size_t count;
    const struct catalog_file *files = catalog_files(patching->catalog, &count);
    const struct catalog_file *file = catalog_find_file(patching->catalog, table->path);

    patching->changed = true;
    if (file) {
        patching->files[file - files].text = text;
        return;
    }

    struct str path =
        arena_printf(&patching->arena, "tables/hidden by an edit %zu.yaml", patching->count);
    *ARENA_PUSH(&patching->arena, patching->files, patching->count) =
        (struct catalog_file){ path, text };
}

static void hide_column(struct edit *edit, struct buf *unlisted, struct str name)
{
    YAML_EACH(item, yaml_get(edit_root(edit), "columns")) {
        if (str_eq(yaml_get_str(item, "name"), name)) {
            edit_set(edit, item, STR("hidden: true\n"));
            return;
        }
    }
    buf_puts(unlisted, unlisted->len ? "- name: " : "columns:\n- name: ");
    json_write_str(unlisted, name);
    buf_puts(unlisted, "\n  hidden: true\n");
}

/* Where the file's style does not allow this, the next round hides the whole table. */
static void hide_columns(struct patching *patching, const struct catalog_table *table,
                         struct catalog_texts names)
{
    const struct catalog_file *file = catalog_find_file(patching->catalog, table->path);
    struct buf unlisted = { 0 }, text = { 0 };
    struct err err;
    struct edit *edit = edit_open(&patching->arena, file->path, file->text, &err);

    if (!edit)
        return;
    for (size_t i = 0; i < names.count; i++)
        hide_column(edit, &unlisted, names.items[i]);
    if (unlisted.len)
        edit_add(edit, edit_root(edit), buf_str(&unlisted));
    if (edit_write(edit, &text, &err))
        put_text(patching, table, arena_copy(&patching->arena, buf_str(&text)));
    buf_free(&unlisted);
    buf_free(&text);
}

static void patch_table(struct patching *patching, const struct catalog_table *edited)
{
    struct hiding named = { { edited->path }, edited->schema, edited->name };
    const struct catalog_table *table = hiding_find_table(&named, patching->catalog);
    struct catalog_texts exposed = { 0 };

    if (!table || table->hidden)
        return;
    for (size_t i = 0; i < edited->column_count; i++) {
        struct str name = edited->columns[i].name;

        if (edited->columns[i].out_of_reach && !catalog_hides_column(table, name))
            *ARENA_PUSH(&patching->arena, exposed.items, exposed.count) = name;
    }
    if (edited->hidden || (exposed.count && (patching->whole_tables || !table->path.len)))
        put_text(patching, table, hiding_whole_file(&patching->arena, table));
    else if (exposed.count)
        hide_columns(patching, table, exposed);
}

static const struct catalog_table *table_at(const struct catalog *catalog, struct str path)
{
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        if (str_eq(tables[i].path, path))
            return &tables[i];
    }
    return NULL;
}

static void patch_for(struct patching *patching, const struct catalog_edit *edit)
{
    const struct catalog_table *table = table_at(patching->catalog, edit->path);
    struct err describes_no_table;

    /* Deleting a table's file puts the table out of reach. */
    if (edit->deletes) {
        if (table && !table->hidden)
            put_text(patching, table, hiding_whole_file(&patching->arena, table));
        return;
    }

    struct catalog *alone = catalog_from_files(&(struct catalog_file){ edit->path, edit->text }, 1,
                                               &describes_no_table);
    if (alone && (table = table_at(alone, edit->path)))
        patch_table(patching, table);
    catalog_unref(alone);
}

static bool has_same_files(const struct catalog *a, const struct catalog *b)
{
    size_t count, other_count;
    const struct catalog_file *files = catalog_files(a, &count);
    const struct catalog_file *others = catalog_files(b, &other_count);

    for (size_t i = 0; i < min_size(count, other_count); i++) {
        if (!str_eq(files[i].path, others[i].path) || !str_eq(files[i].text, others[i].text))
            return false;
    }
    return count == other_count;
}

static struct catalog *patch(struct catalog *catalog, bool whole_tables,
                             const struct edition *edition, const struct overlay *overlay,
                             struct err *err)
{
    struct patching patching = { catalog, whole_tables };
    size_t count;
    const struct catalog_file *files = catalog_files(catalog, &count);

    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(&patching.arena, patching.files, patching.count) = files[i];
    for (size_t i = 0; i < overlay->count; i++) {
        if (layer_is_left_out(&overlay->layers[i], edition->accepted))
            patch_for(&patching, overlay->layers[i].edit);
    }
    catalog = patching.changed ? catalog_revise(catalog, patching.files, patching.count, err)
                               : catalog_ref(catalog);
    arena_free(&patching.arena);
    return catalog;
}

struct catalog *conceal(const struct edition *edition, const struct overlay *overlay,
                        struct catalog *last, struct err *err)
{
    struct catalog *narrow = patch(edition->served, false, edition, overlay, err);
    struct catalog *catalog = patch(narrow ? narrow : edition->served, true, edition, overlay, err);

    catalog_unref(narrow);
    if (!catalog || catalog == edition->served || !last || !has_same_files(catalog, last))
        return catalog;
    catalog_unref(catalog);
    return catalog_ref(last);
}
