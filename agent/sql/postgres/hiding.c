#include "agent/sql/postgres/hiding.h"

#include "agent/sql/rules.h"

struct marking {
    const struct sql_schema *schema;
    const struct names_relation *relation;
    bool *hidden;
    bool whole;
    bool catalogued;
    struct arena arena;
    const struct live_object **generating; /* The members that have generated columns. */
    size_t generating_count;
};

const struct catalog_table *hiding_entry(const struct sql_schema *schema,
                                         const struct live_object *relation)
{
    const struct live *live = schema->live;

    return catalog_find_table(schema->catalog, &live->naming, relation->schema, relation->name);
}

/* Told by its contents, since no comparison of URLs shows that two of them lead to one database. */
bool hiding_is_store(const struct sql_schema *schema, const struct live_object *relation)
{
    return str_is(relation->schema, "assay") &&
           live_find(schema->live, LIVE_RELATION, relation->schema, STR("assay_schema"));
}

/* column_count if there is none. */
static size_t find_column(const struct names_relation *relation, struct str name)
{
    size_t at = 0;

    while (at < relation->column_count && !str_eq(relation->columns[at], name))
        at++;
    return at;
}

static void apply_entry(struct marking *marking, const struct live_object *member,
                        const struct catalog_table *entry)
{
    for (size_t i = 0; i < marking->relation->column_count; i++) {
        struct str column = marking->relation->columns[i];

        marking->hidden[i] |=
            catalog_hides_column(entry, column) &&
            find_column(&member->relation, column) < member->relation.column_count;
    }
}

static void mark_line(struct marking *marking, struct live_object *member, bool upward)
{
    const struct live *live = marking->schema->live;
    const struct catalog_table *entry = hiding_entry(marking->schema, member);
    struct str links = member->links, key;

    member->visit = live->visits;
    marking->whole |= hiding_is_store(marking->schema, member);
    if (member->generated_count)
        *ARENA_PUSH(&marking->arena, marking->generating, marking->generating_count) = member;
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

static void mark_generated(struct marking *marking, const struct live_object *member,
                           const struct catalog_table *entry)
{
    size_t count = marking->relation->column_count;

    for (size_t i = 0; i + 1 < member->generated_count; i += 2) {
        size_t made = find_column(marking->relation, member->generated[i]);
        size_t from = find_column(marking->relation, member->generated[i + 1]);

        /* A child may compute its parent's column from one of its own. */
        if (made < count && !rules_show_on_purpose(entry, member->generated[i]))
            marking->hidden[made] |=
                from < count ? marking->hidden[from]
                             : catalog_hides_column(hiding_entry(marking->schema, member),
                                                    member->generated[i + 1]);
    }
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
    for (size_t i = 0; i < marking.generating_count; i++)
        mark_generated(&marking, marking.generating[i], hiding_entry(schema, relation));
    arena_free(&marking.arena);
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
                 (hiding_is_store(schema, object) || hides_part(schema, object));
    }
    return *found;
}
