#include "catalog/hide/redact.h"
#include "catalog/unicode.h"

struct column_names {
    struct arena arena;
    struct map hidden; /* By folded name: a table that hides it; NULL if another shows it. */
    struct buf folded;
};

static struct str fold(struct column_names *names, struct str name)
{
    names->folded.len = 0;
    unicode_fold(&names->folded, name);
    return buf_str(&names->folded);
}

static void add_hidden(struct column_names *names, struct catalog_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].hidden == CATALOG_HIDDEN_YES)
            *map_at(&names->arena, &names->hidden,
                    arena_copy(&names->arena, fold(names, table->columns[i].name))) = table;
    }
}

static void drop_shown(struct column_names *names, struct catalog_table *table)
{
    for (size_t i = 0; !table->hidden && i < table->column_count; i++) {
        struct str name = fold(names, table->columns[i].name);

        if (!table->columns[i].out_of_reach && map_get(&names->hidden, name))
            *map_at(&names->arena, &names->hidden, name) = NULL;
    }
}

static void hide_namesakes(struct column_names *names, struct catalog_table *view)
{
    for (size_t i = 0; i < view->column_count; i++) {
        struct catalog_column *column = &view->columns[i];

        column->out_of_reach |= column->hidden == CATALOG_HIDDEN_UNSAID &&
                                map_get(&names->hidden, fold(names, column->name));
    }
}

void redact_view_columns(struct catalog *catalog)
{
    struct column_names names = { 0 };

    for (size_t i = 0; i < catalog->table_count; i++) {
        if (!catalog->tables[i].is_view)
            add_hidden(&names, &catalog->tables[i]);
    }
    for (size_t i = 0; names.hidden.count && i < catalog->table_count; i++) {
        if (!catalog->tables[i].is_view)
            drop_shown(&names, &catalog->tables[i]);
    }
    for (size_t i = 0; names.hidden.count && i < catalog->table_count; i++) {
        if (catalog->tables[i].is_view)
            hide_namesakes(&names, &catalog->tables[i]);
    }
    buf_free(&names.folded);
    arena_free(&names.arena);
}
