#include "catalog/search/index.h"

#define INFERRED_STRENGTH 0.8

static uint32_t root_of(uint32_t *parents, uint32_t table)
{
    while (parents[table] != table)
        table = parents[table] = parents[parents[table]];
    return table;
}

static void unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    parents[root_of(parents, a)] = root_of(parents, b);
}

static void add_link(struct arena *arena, struct indexed_table *from, struct link link)
{
    /* The joins of one table come together, so a second one to the same table is among the last. */
    for (uint32_t i = from->link_count; i > 0 && from->link_count - i < 32; i--) {
        if (from->links[i - 1].table == link.table)
            return;
    }
    *ARENA_PUSH(arena, from->links, from->link_count) = link;
}

static void unite_schemas(struct arena *scratch, const struct catalog *catalog, uint32_t *parents)
{
    struct map members = { 0 };

    for (uint32_t i = 0; i < catalog->table_count; i++) {
        struct str schema = catalog->tables[i].schema;
        void **member = map_at(scratch, &members, revision_is_usual_schema(schema) ? STR("") : schema);

        if (!*member)
            *member = &parents[i];
        parents[i] = (uint32_t)((uint32_t *)*member - parents);
    }
}

void index_link_tables(struct catalog *catalog, struct search_index *index)
{
    struct arena scratch = { 0 }, *arena = &catalog->arena;
    uint32_t *parents = ARENA_NEW(&scratch, uint32_t, catalog->table_count);

    index->tables = ARENA_NEW(arena, struct indexed_table, catalog->table_count);
    unite_schemas(&scratch, catalog, parents);
    for (size_t i = 0; i < catalog->relationship_count; i++) {
        const struct catalog_relationship *relationship = &catalog->relationships[i];
        uint32_t from = (uint32_t)(relationship->from - catalog->tables);
        uint32_t to = (uint32_t)(relationship->to - catalog->tables);
        float strength = relationship->inferred ? (float)INFERRED_STRENGTH : 1;

        if (relationship->hidden || from == to)
            continue;
        add_link(arena, &index->tables[from], (struct link){ to, strength });
        add_link(arena, &index->tables[to], (struct link){ from, strength });
        unite(parents, from, to);
    }
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        if (parents[i] == i)
            index->tables[i].area = (uint32_t)index->area_count++;
    }
    index->areas = ARENA_NEW(arena, struct area, index->area_count);
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        index->tables[i].area = index->tables[root_of(parents, i)].area;
        index->areas[index->tables[i].area].table_count += !catalog->tables[i].hidden;
    }
    arena_free(&scratch);
}
