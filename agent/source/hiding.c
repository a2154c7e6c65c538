#include "agent/source/hiding.h"

#include "base/json_write.h"
#include "base/map.h"

const struct catalog_table *hiding_find_table(const struct hiding *hiding,
                                              const struct catalog *catalog)
{
    struct catalog_naming naming = { str_is(hiding->schema, "main") ? STR("main") : STR("public") };
    const struct catalog_table *table =
        catalog_find_table(catalog, &naming, hiding->schema, hiding->table);

    naming.ignore_case = true;
    if (!table)
        table = catalog_find_table(catalog, &naming, hiding->schema, hiding->table);
    if (table)
        return table;
    /* The file may have been cut before its `schema`. */
    table = catalog_find_table(catalog, &naming, STR(""), hiding->table);
    return table && str_eq(table->path, hiding->file.path) ? table : NULL;
}

static void add_copy(struct arena *arena, struct hidings *hidings, struct hiding hiding)
{
    struct str *columns = ARENA_NEW(arena, struct str, hiding.columns.count);

    for (size_t i = 0; i < hiding.columns.count; i++)
        columns[i] = arena_copy(arena, hiding.columns.items[i]);
    hiding.columns.items = columns;
    hiding.file.path = arena_copy(arena, hiding.file.path);
    hiding.file.text = arena_copy(arena, hiding.file.text);
    hiding.schema = arena_copy(arena, hiding.schema);
    hiding.table = arena_copy(arena, hiding.table);
    *ARENA_PUSH(arena, hidings->items, hidings->count) = hiding;
}

struct hidings hidings_of(struct arena *arena, const struct catalog *catalog,
                          const struct hidings *earlier)
{
    struct hidings hidings = { 0 };
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (const struct catalog_table *table = tables; table < tables + count; table++) {
        struct hiding hiding = { .schema = table->schema,
                                 .table = table->name,
                                 .whole_table = table->hidden };

        for (size_t i = 0; i < table->column_count; i++) {
            hiding.ends_hidden = table->columns[i].hidden == CATALOG_HIDDEN_YES;
            if (hiding.ends_hidden)
                *ARENA_PUSH(arena, hiding.columns.items, hiding.columns.count) =
                    table->columns[i].name;
        }
        if (hiding.whole_table || hiding.columns.count) {
            hiding.file = *catalog_find_file(catalog, table->path);
            add_copy(arena, &hidings, hiding);
        }
    }
    for (size_t i = 0; i < earlier->count; i++) {
        if (!hiding_find_table(&earlier->items[i], catalog))
            add_copy(arena, &hidings, earlier->items[i]);
    }
    return hidings;
}

/* Taking a last line of `hidden: true` away also leaves a prefix, but is a deliberate edit. */
static bool is_cut_short(struct str old, struct str text)
{
    struct str lost = str_trim(str_from(old, text.len));

    return str_starts(old, text) &&
           (!str_starts(lost, STR("hidden")) || str_contains(lost, STR("\n")));
}

/* An edited file that was cut is no prefix, but it stops at a column that others used to follow. */
static bool stops_early(const struct hiding *hiding, const struct catalog_table *table)
{
    size_t followed = hiding->columns.count - hiding->ends_hidden;

    for (size_t i = 0; table->column_count && i < followed; i++) {
        if (str_eq(hiding->columns.items[i], table->columns[table->column_count - 1].name))
            return true;
    }
    return false;
}

/* The first hidden column that the table exposes without saying so; ptr is NULL if there is none.
 */
static struct str lost_column(const struct hiding *hiding, const struct catalog_table *table,
                              bool cut_short)
{
    for (size_t i = 0; i < hiding->columns.count; i++) {
        struct str name = hiding->columns.items[i];
        const struct catalog_column *column = catalog_find_column(table, name);

        if (!catalog_hides_column(table, name) &&
            (!column || (cut_short && column->hidden == CATALOG_HIDDEN_UNSAID)))
            return name;
    }
    return (struct str){ 0 };
}

const struct catalog_table *hiding_lost(const struct hiding *hiding, const struct catalog *catalog,
                                        struct str whole, struct err *why)
{
    const struct catalog_table *table = hiding_find_table(hiding, catalog);
    const struct catalog_file *same = catalog_find_file(catalog, hiding->file.path);

    if (!table || table->hidden || (same && str_eq(same->text, hiding->file.text)))
        return NULL;

    const struct catalog_file *file = catalog_find_file(catalog, table->path);
    bool cut_short = file && !str_eq(file->path, whole) &&
                     (is_cut_short(hiding->file.text, file->text) || stops_early(hiding, table));
    struct str column = lost_column(hiding, table, cut_short);

    if (!column.ptr && !(hiding->whole_table && (!file || cut_short)))
        return NULL;
    if (!file) {
        err_set(why, ERR_CATALOG,
                "a relationship names the table \"%s\", so without %s what that file hides would "
                "become readable",
                hiding->table.ptr, hiding->file.path.ptr);
        err_hint(why, "Restore the file, or remove the table's relationships too.");
    } else if (cut_short) {
        err_set(why, ERR_CATALOG, "this file seems cut short, and no longer hides \"%s\"",
                column.ptr ? column.ptr : hiding->table.ptr);
        err_hint(why, "Save the whole file, or write `hidden: false` to show it.");
    } else {
        err_set(why, ERR_CATALOG,
                "the hidden column \"%s\" is no longer listed, which would make it readable",
                column.ptr);
        err_hint(why, "Keep its entry, or save it with `hidden: false` before you remove it.");
    }
    return table;
}

/* Allows for the slips that break a file: a misspelt key, a lost colon, a wrong value. */
static bool seems_to_hide(struct str line)
{
    for (size_t i = 0; i < line.len && line.ptr[i] != '#'; i++) {
        struct str rest = str_from(line, i), before = str_trim(str_slice(line, 0, i));

        if (str_is_nocase(str_slice(rest, 0, 3), "hid") &&
            (!before.len || strchr("-{,\"'", before.ptr[before.len - 1])) &&
            (str_contains(rest, STR(":")) || str_contains(rest, STR("true"))))
            return !str_contains(rest, STR("false"));
    }
    return false;
}

/* Takes lines off the text up to one that seems to hide, keeping the latest `name:` in owner. */
static bool next_hiding_line(struct str *text, struct str *owner)
{
    struct str line;

    while (str_next(text, '\n', &line)) {
        if (str_contains(line, STR("name:")))
            *owner = str_trim(line);
        if (seems_to_hide(line))
            return true;
    }
    return false;
}

bool hiding_attempted(struct str old, struct str text)
{
    struct arena arena = { 0 };
    struct map owners = { 0 };
    bool attempted = false;

    for (struct str owner = STR(""); next_hiding_line(&old, &owner);)
        *map_at(&arena, &owners, owner) = &owners;
    for (struct str owner = STR(""); !attempted && next_hiding_line(&text, &owner);)
        attempted = !map_get(&owners, owner);
    arena_free(&arena);
    return attempted;
}

struct str hiding_whole_file(struct arena *arena, const struct catalog_table *table)
{
    struct buf text = { 0 };

    buf_puts(&text, "hidden: true\nname: ");
    json_write_str(&text, table->name);
    buf_puts(&text, "\nschema: ");
    json_write_str(&text, table->schema);
    /* So that the prose of other files that names them stays withheld. */
    buf_puts(&text, "\ncolumns:");
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].out_of_reach)
            continue;
        buf_puts(&text, "\n- hidden: true\n  name: ");
        json_write_str(&text, table->columns[i].name);
    }
    struct str copy = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    return copy;
}
