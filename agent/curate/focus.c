#include "agent/curate/focus.h"

#include "agent/curate/drift_parts.h"

void focus_survey(struct survey *survey, const struct catalog *catalog,
                  const struct catalog_table *table)
{
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct schema_table *live = &survey->schema->tables[i];

        if (drift_entry(survey, catalog, live) == table)
            continue;
        for (size_t k = 0; k < live->column_count; k++)
            survey_column(survey, &live->columns[k])->wanted = false;
    }
}

static struct str key_of(struct arena *arena, struct catalog_place place)
{
    return arena_printf(arena, "%u:%.*s", place.line, STR_ARG(place.path));
}

static void note(struct arena *arena, struct map *places, struct catalog_place place)
{
    *map_at(arena, places, key_of(arena, place)) = places;
}

void focus_report(struct report *report, const struct catalog *catalog,
                  const struct catalog_table *table)
{
    struct report_list *findings = &report->findings;
    struct arena arena = { 0 };
    struct map places = { 0 };
    size_t count, kept = 0;
    const struct catalog_relationship *joins = catalog_relationships(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        if (joins[i].from == table || joins[i].to == table)
            note(&arena, &places, joins[i].place);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        for (size_t k = 0; k < table->columns[i].list_count; k++)
            note(&arena, &places, table->columns[i].lists[k].place);
    }
    for (size_t i = 0; i < findings->count; i++) {
        struct catalog_place place = findings->items[i].place;

        if ((table->path.len && str_eq(place.path, table->path)) ||
            map_get(&places, key_of(&arena, place)))
            findings->items[kept++] = findings->items[i];
    }
    findings->count = kept;
    arena_free(&arena);
}
