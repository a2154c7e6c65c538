#include "agent/sql/postgres/hiding.h"

struct marking {
    const struct sql_schema *schema;
    const struct names_relation *relation;
    bool *hidden;
    bool whole;
    bool catalogued;
};

const struct catalog_table *hiding_entry(const struct sql_schema *schema,
                                         const struct live_object *relation)
{
    const struct live *live = schema->live;

    return catalog_find_table(schema->catalog, &live->naming, relation->schema, relation->name);
}

static bool has_column(const struct names_relation *relation, struct str name)
{
    for (size_t i = 0; i < relation->column_count; i++)
        if (str_eq(relation->columns[i], name))
            return true;
    return false;
}

static void apply_entry(struct marking *marking, const struct live_object *member,
                        const struct catalog_table *entry)
{
    for (size_t i = 0; i < marking->relation->column_count; i++) {
        struct str column = marking->relation->columns[i];

        marking->hidden[i] |=
            catalog_hides_column(entry, column) && has_column(&member->relation, column);
    }
}

static void mark_line(struct marking *marking, struct live_object *member, bool upward)
{
    const struct live *live = marking->schema->live;
    const struct catalog_table *entry = hiding_entry(marking->schema, member);
    struct str links = member->links, key;

    member->visit = live->visits;
    if (entry) {
        marking->catalogued = true;
        marking->whole |= entry->hidden;
        apply_entry(marking, member, entry);
    }
    while (upward && str_next(&links, ' ', &key)) {
        struct live_object *parent = map_get(&live->by_key, key);

        if (parent && parent->visit != live->visits)
            mark_line(marking, parent, true);
    }
    for (size_t i = 0; !upward && i < member->child_count; i++)
        if (member->children[i]->visit != live->visits)
            mark_line(marking, member->children[i], false);
}

bool hiding_mark(const struct sql_schema *schema, struct live_object *relation, bool *hidden)
{
    struct marking marking = { schema, &relation->relation, hidden };
    struct live *live = schema->live;

    live->visits++;
    mark_line(&marking, relation, true);
    if (!marking.catalogued)
        apply_entry(&marking, relation, NULL);
    if (relation->child_count)
        mark_line(&marking, relation, false);
    return marking.whole;
}

static bool hides_part(const struct sql_schema *schema, const struct live_object *relation)
{
    const struct catalog_table *entry = hiding_entry(schema, relation);

    if (entry ? entry->hidden : live_is(relation, LIVE_PARTITION))
        return entry != NULL;
    for (size_t i = 0; i < relation->relation.column_count; i++) {
        struct str column = relation->relation.columns[i];
        /* Most files list the columns in order, which spares a search for each. */
        bool in_step = entry && i < entry->column_count && str_eq(entry->columns[i].name, column);

        if (in_step ? entry->columns[i].out_of_reach : catalog_hides_column(entry, column))
            return true;
    }
    return false;
}

bool hiding_anything(struct sql_schema *schema)
{
    const struct live *live = schema->live;
    void **memo = map_at(&schema->memo_arena, &schema->memo, STR("anything"));
    bool *found = *memo;

    if (found)
        return *found;
    *memo = found = ARENA_NEW(&schema->memo_arena, bool, 1);
    for (size_t i = 0; i < live->object_count && !*found; i++) {
        const struct live_object *object = &live->objects[i];

        *found = object->kind == LIVE_RELATION && !live_is(object, LIVE_BUILT_IN) &&
                 hides_part(schema, object);
    }
    return *found;
}
