/* How the tables stand to each other: areas, joins, families and copies. */
#include <ctype.h>
#include <math.h>

#include "catalog/search/index.h"
#include "catalog/unicode.h"

/* Tables that share a key's name can be joined on it. The more that do, the less it says. */
#define SHARED_KEY_STRENGTH 0.8
#define MOST_SHARERS 25
#define SHORTEST_KEY 5
#define COPIED_SHARE 0.8

struct edge {
    uint32_t from;
    struct link link;
};

struct sharers {
    uint32_t *tables;
    size_t count;
};

struct linker {
    const struct catalog *catalog;
    struct arena arena;
    uint32_t *parents; /* A union-find forest whose trees are the areas. */
    struct edge *edges;
    size_t edge_count;
};

static uint32_t root_of(uint32_t *parents, uint32_t table)
{
    while (parents[table] != table)
        table = parents[table] = parents[parents[table]];
    return table;
}

static struct str schema_of(const struct catalog_table *table)
{
    return revision_is_usual_schema(table->schema) ? STR("") : table->schema;
}

static void unite_schemas(struct linker *l)
{
    struct map members = { 0 };

    l->parents = ARENA_NEW(&l->arena, uint32_t, l->catalog->table_count);
    for (uint32_t i = 0; i < l->catalog->table_count; i++) {
        void **member = map_at(&l->arena, &members, schema_of(&l->catalog->tables[i]));

        if (!*member)
            *member = &l->parents[i];
        l->parents[i] = (uint32_t)((uint32_t *)*member - l->parents);
    }
}

static void add_edges(struct linker *l, uint32_t a, uint32_t b, double strength)
{
    if (a == b)
        return;
    *ARENA_PUSH(&l->arena, l->edges, l->edge_count) = (struct edge){ a, { b, (float)strength } };
    *ARENA_PUSH(&l->arena, l->edges, l->edge_count) = (struct edge){ b, { a, (float)strength } };

    uint32_t root = root_of(l->parents, b);
    l->parents[root_of(l->parents, a)] = root;
}

static void connect_relationships(struct linker *l)
{
    const struct catalog *catalog = l->catalog;

    for (size_t i = 0; i < catalog->relationship_count; i++) {
        const struct catalog_relationship *relationship = &catalog->relationships[i];

        if (!relationship->hidden)
            add_edges(l, (uint32_t)(relationship->from - catalog->tables),
                      (uint32_t)(relationship->to - catalog->tables), 1);
    }
}

/* Appends the column's folded name, and says whether it looks like a key's. */
static bool write_key_name(struct buf *out, const struct catalog_column *column)
{
    unicode_fold(out, column->name);

    struct str name = buf_str(out);
    return !column->out_of_reach && column->name.len >= SHORTEST_KEY &&
           (str_ends(name, STR("id")) || str_ends(name, STR("key")) || str_ends(name, STR("code")));
}

static void connect_sharers(struct linker *l, const struct sharers *key)
{
    for (size_t a = 0; key->count <= MOST_SHARERS && a < key->count; a++) {
        for (size_t b = 0; b < a; b++)
            add_edges(l, key->tables[a], key->tables[b],
                      SHARED_KEY_STRENGTH / sqrt((double)key->count - 1));
    }
}

static void connect_shared_keys(struct linker *l)
{
    struct map by_name = { 0 };
    struct sharers **keys = NULL;
    size_t key_count = 0;
    struct buf name = { 0 };

    for (uint32_t i = 0; i < l->catalog->table_count; i++) {
        const struct catalog_table *table = &l->catalog->tables[i];

        for (size_t j = 0; !table->hidden && j < table->column_count; j++) {
            name.len = 0;
            buf_add(&name, schema_of(table));
            buf_putc(&name, '.');
            if (!write_key_name(&name, &table->columns[j]))
                continue;

            void **slot = map_at(&l->arena, &by_name, arena_copy(&l->arena, buf_str(&name)));
            if (!*slot) {
                *slot = ARENA_NEW(&l->arena, struct sharers, 1);
                *ARENA_PUSH(&l->arena, keys, key_count) = *slot;
            }
            struct sharers *key = *slot;
            *ARENA_PUSH(&l->arena, key->tables, key->count) = i;
        }
    }
    for (size_t i = 0; i < key_count; i++)
        connect_sharers(l, keys[i]);
    buf_free(&name);
}

/* By their ends, and the strongest first. */
static int compare_edges(const void *a, const void *b)
{
    const struct edge *left = a, *right = b;

    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    if (left->link.table != right->link.table)
        return left->link.table < right->link.table ? -1 : 1;
    return (left->link.strength < right->link.strength) -
           (left->link.strength > right->link.strength);
}

static void keep_links(struct linker *l, struct arena *arena, struct search_index *index)
{
    if (l->edge_count)
        qsort(l->edges, l->edge_count, sizeof(*l->edges), compare_edges);
    for (size_t i = 0; i < l->edge_count; i++) {
        struct indexed_table *table = &index->tables[l->edges[i].from];
        struct link link = l->edges[i].link;

        if (!table->link_count || table->links[table->link_count - 1].table != link.table)
            *ARENA_PUSH(arena, table->links, table->link_count) = link;
    }
}

static bool has_columns_of(const struct catalog_table *table, const struct catalog_table *original)
{
    size_t shared = 0;

    for (size_t i = 0; i < original->column_count; i++)
        shared += catalog_find_column(table, original->columns[i].name) != NULL;
    return shared > 1 && (double)shared > COPIED_SHARE * (double)original->column_count;
}

static bool is_copy(const struct catalog *catalog, const struct catalog_table *table)
{
    struct str name = table->name;

    for (size_t end = 1; end < name.len; end++) {
        if (islower((unsigned char)name.ptr[end]))
            continue;

        const struct spelling *spelling =
            revision_spellings(catalog, table->schema, str_slice(name, 0, end));
        const struct catalog_table *original = spelling ? &catalog->tables[spelling->table] : NULL;
        if (original && !original->hidden && has_columns_of(table, original))
            return true;
    }
    return false;
}

void index_link_tables(struct catalog *catalog, struct search_index *index)
{
    struct linker l = { .catalog = catalog };

    index->tables = ARENA_NEW(&catalog->arena, struct indexed_table, catalog->table_count);
    unite_schemas(&l);
    connect_relationships(&l);
    connect_shared_keys(&l);
    keep_links(&l, &catalog->arena, index);
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        if (l.parents[i] == i)
            index->tables[i].area = (uint32_t)index->area_count++;
    }
    index->areas = ARENA_NEW(&catalog->arena, struct area, index->area_count);
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        const struct catalog_table *table = &catalog->tables[i];
        struct indexed_table *indexed = &index->tables[i];
        struct str prefix, rest;

        indexed->area = index->tables[root_of(l.parents, i)].area;
        indexed->is_copy = is_copy(catalog, table);
        if (str_cut(table->name, '_', &prefix, &rest))
            indexed->family = prefix;
        index->areas[indexed->area].table_count += !table->hidden;
    }
    arena_free(&l.arena);
}
