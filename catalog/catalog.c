#include "catalog/catalog.h"

#include <ctype.h>

#include "catalog/revision.h"
#include "catalog/sensitive.h"
#include "catalog/unicode.h"

/* Up to this many, comparing each name beats an index. */
#define FEW_COLUMNS 64

struct column_index {
    struct map exact, folded;
};

struct catalog *catalog_ref(struct catalog *catalog)
{
    catalog->references++;
    return catalog;
}

void catalog_unref(struct catalog *catalog)
{
    if (catalog && --catalog->references == 0) {
        snapshot_unref(catalog->snapshot);
        arena_free(&catalog->arena);
        free(catalog);
    }
}

uint64_t catalog_serial(const struct catalog *catalog)
{
    return catalog->serial;
}

bool catalog_is_shared(const struct catalog *catalog)
{
    return catalog->references > 1;
}

const struct catalog_file *catalog_files(const struct catalog *catalog, size_t *count)
{
    *count = catalog->file_count;
    return catalog->files;
}

struct snapshot *catalog_snapshot(const struct catalog *catalog)
{
    return catalog->snapshot;
}

const struct catalog_table *catalog_tables(const struct catalog *catalog, size_t *count)
{
    *count = catalog->table_count;
    return catalog->tables;
}

size_t catalog_visible_table_count(const struct catalog *catalog)
{
    return catalog->visible_table_count;
}

size_t catalog_visible_view_count(const struct catalog *catalog)
{
    return catalog->visible_view_count;
}

const struct catalog_relationship *catalog_relationships(const struct catalog *catalog,
                                                         size_t *count)
{
    *count = catalog->relationship_count;
    return catalog->relationships;
}

const struct catalog_example *catalog_examples(const struct catalog *catalog, size_t *count)
{
    *count = catalog->example_count;
    return catalog->examples;
}

const struct catalog_term *catalog_terms(const struct catalog *catalog, size_t *count)
{
    *count = catalog->term_count;
    return catalog->terms;
}

const struct catalog_place *catalog_withheld(const struct catalog *catalog, size_t *count)
{
    *count = catalog->withheld_count;
    return catalog->withheld;
}

const struct catalog_place *catalog_stray_lists(const struct catalog *catalog, size_t *count)
{
    *count = catalog->stray_list_count;
    return catalog->stray_lists;
}

const struct catalog_query *catalog_queries(const struct catalog *catalog, size_t *count)
{
    *count = catalog->query_count;
    return catalog->queries;
}

bool catalog_digest_is_whole(const struct catalog *catalog)
{
    return catalog->digest_is_whole;
}

struct str catalog_digest(const struct catalog *catalog)
{
    return catalog->digest;
}

bool revision_is_usual_schema(struct str schema)
{
    return !schema.len || str_is(schema, "public") || str_is(schema, "main");
}

static void write_spelling_key(struct buf *key, struct str schema, struct str name)
{
    buf_printf(key, "%.*s\n%.*s", STR_ARG(schema), STR_ARG(name));
    for (size_t i = 0; i < key->len; i++)
        key->ptr[i] = (char)tolower((unsigned char)key->ptr[i]);
    if (revision_is_usual_schema(str_slice(buf_str(key), 0, schema.len)))
        buf_drop(key, schema.len);
}

const struct spelling *revision_spellings(const struct catalog *catalog, struct str schema,
                                          struct str name)
{
    struct buf key = { 0 };

    write_spelling_key(&key, schema, name);
    const struct spelling *first = map_get(&catalog->spellings, buf_str(&key));
    buf_free(&key);
    return first;
}

size_t revision_add_table(struct catalog *catalog, const struct catalog_table *table)
{
    struct arena *arena = &catalog->arena;
    struct spelling *spelling = ARENA_NEW(arena, struct spelling, 1);
    struct buf key = { 0 };

    write_spelling_key(&key, table->schema, table->name);
    void **first = map_at(arena, &catalog->spellings, arena_copy(arena, buf_str(&key)));
    buf_free(&key);
    *spelling = (struct spelling){ catalog->table_count, *first };
    *first = spelling;
    *ARENA_PUSH(arena, catalog->tables, catalog->table_count) = *table;
    catalog->visible_table_count += !table->hidden;
    catalog->visible_view_count += !table->hidden && table->is_view;
    return spelling->table;
}

static bool same_name(const struct catalog_naming *naming, struct str a, struct str b)
{
    return naming->ignore_case ? str_eq_nocase(a, b) : str_eq(a, b);
}

static bool is_in_schema(const struct catalog_table *table, const struct catalog_naming *naming,
                         struct str schema)
{
    /* SQLite has no `public`, so a catalog written for PostgreSQL means its default. */
    bool in_default =
        !table->schema.len || (naming->ignore_case && revision_is_usual_schema(table->schema));

    return same_name(naming, in_default ? naming->default_schema : table->schema, schema);
}

static size_t strictness(const struct catalog_table *table)
{
    size_t rank = table->path.len ? 1 : 0;

    for (size_t i = 0; i < table->column_count; i++)
        rank += table->columns[i].hidden == CATALOG_HIDDEN_YES;
    return table->hidden ? SIZE_MAX : rank;
}

const struct catalog_table *catalog_find_table(const struct catalog *catalog,
                                               const struct catalog_naming *naming,
                                               struct str schema, struct str name)
{
    const struct catalog_table *found = NULL;
    const struct str schemas[] = { schema.len ? schema : naming->default_schema, STR("") };

    for (size_t i = 0; i < ARRAY_LEN(schemas); i++) {
        const struct spelling *spelling = revision_spellings(catalog, schemas[i], name);

        for (; spelling; spelling = spelling->next) {
            const struct catalog_table *table = &catalog->tables[spelling->table];

            if (table == found || !same_name(naming, table->name, name) ||
                !is_in_schema(table, naming, schemas[0]))
                continue;
            /* Whether two entries are one table depends on the database: hide the more. */
            if (!found || strictness(table) > strictness(found))
                found = table;
        }
    }
    return found;
}

void revision_index_columns(struct arena *arena, struct catalog_table *table)
{
    struct buf folded = { 0 };

    if (table->column_count <= FEW_COLUMNS)
        return;

    struct column_index *index = ARENA_NEW(arena, struct column_index, 1);
    /* From the end, so that the first of a name is the one that stays. */
    for (size_t i = table->column_count; i--; folded.len = 0) {
        struct catalog_column *column = &table->columns[i];

        unicode_fold(&folded, column->name);
        *map_at(arena, &index->exact, column->name) = column;
        *map_at(arena, &index->folded, arena_copy(arena, buf_str(&folded))) = column;
    }
    table->column_index = index;
    buf_free(&folded);
}

static const struct catalog_column *find_indexed(const struct column_index *index, struct str name)
{
    const struct catalog_column *column = map_get(&index->exact, name);
    struct buf folded = { 0 };

    if (column)
        return column;
    unicode_fold(&folded, name);
    column = map_get(&index->folded, buf_str(&folded));
    buf_free(&folded);
    return column;
}

const struct catalog_column *catalog_find_column(const struct catalog_table *table, struct str name)
{
    if (table->column_index)
        return find_indexed(table->column_index, name);
    for (size_t i = 0; i < table->column_count; i++) {
        if (str_eq(table->columns[i].name, name))
            return &table->columns[i];
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (unicode_eq_folded(table->columns[i].name, name))
            return &table->columns[i];
    }
    return NULL;
}

bool revision_column_is_hidden(struct str name, const struct catalog_column *entry,
                               bool namesake_hidden)
{
    enum catalog_hidden said = entry ? entry->hidden : CATALOG_HIDDEN_UNSAID;

    if (said == CATALOG_HIDDEN_NO && str_eq(entry->name, name))
        return false;
    return said == CATALOG_HIDDEN_YES || namesake_hidden ||
           (said == CATALOG_HIDDEN_UNSAID && sensitive_looks_secret(name));
}

bool catalog_hides_column(const struct catalog_table *table, struct str column)
{
    const struct catalog_column *entry = table ? catalog_find_column(table, column) : NULL;
    bool namesake_hidden = false;

    if (entry && str_eq(entry->name, column))
        return entry->out_of_reach;
    for (size_t i = 0; entry && i < table->column_count; i++) {
        namesake_hidden |= table->columns[i].hidden == CATALOG_HIDDEN_YES &&
                           unicode_eq_folded(table->columns[i].name, column);
    }
    return revision_column_is_hidden(column, entry, namesake_hidden);
}
