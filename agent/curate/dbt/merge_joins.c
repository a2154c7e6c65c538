#include "agent/curate/dbt/match.h"
#include "agent/curate/dbt/merge.h"
#include "agent/curate/emit.h"
#include "agent/curate/paths.h"

struct end {
    const struct catalog_table *table;
    struct str column;
};

struct listing {
    const struct yaml_node *guess; /* Its entry, while it is marked as inferred. */
};

struct joins {
    struct dbt_merge *merge;
    struct str path;
    struct edit *edit;
    struct map listed;
    struct map unique; /* The ends that dbt tests to be so. */
    struct buf entries;
    struct catalog_texts added;
};

static void **listing_of(struct joins *joins, struct end from, struct end to)
{
    struct arena *arena = &joins->merge->arena;

    return map_at(arena, &joins->listed,
                  arena_printf(arena, "%p %p %s\n%s", (const void *)from.table,
                               (const void *)to.table, from.column.ptr, to.column.ptr));
}

/* A join is the same from either end. */
static struct listing *add_listing(struct joins *joins, struct end from, struct end to)
{
    struct listing *listing = ARENA_NEW(&joins->merge->arena, struct listing, 1);

    *listing_of(joins, from, to) = listing;
    *listing_of(joins, to, from) = listing;
    return listing;
}

static void index_listed(struct joins *joins)
{
    size_t count;
    const struct catalog_relationship *all =
        catalog_relationships(joins->merge->folder->catalog, &count);
    const struct yaml_node *entries = yaml_get(edit_root(joins->edit), "relationships");
    const struct yaml_node *entry = yaml_next(entries, NULL);

    for (size_t i = 0; i < count; i++) {
        if (all[i].from_columns.count != 1)
            continue;
        struct listing *listing =
            add_listing(joins, (struct end){ all[i].from, all[i].from_columns.items[0] },
                        (struct end){ all[i].to, all[i].to_columns.items[0] });

        if (!all[i].inferred || !str_eq(all[i].place.path, joins->path))
            continue;
        /* Both lists are in the order of the file. */
        while (entry && entry->line < all[i].place.line)
            entry = yaml_next(entries, entry);
        const struct yaml_node *next = entry ? yaml_next(entries, entry) : NULL;
        if (entry && entry->line == all[i].place.line && (!next || next->line > entry->line))
            listing->guess = entry;
    }
}

/* Why it cannot be joined, or NULL. Naming a table in a relationship would let it be queried. */
static const char *settle_end(struct end *end)
{
    if (!end->table)
        return "a table is not in the catalog";

    const struct catalog_column *column = dbt_match_column(end->table, end->column);
    if (end->table->hidden || (column && column->out_of_reach))
        return "one end is hidden";
    if (!column)
        return "the catalog does not list one of its columns";
    end->column = column->name;
    return NULL;
}

static const struct catalog_table *target_of(struct dbt_merge *merge, struct str key)
{
    const struct dbt_node *node = map_get(&merge->project->keys, key);

    return node ? merge->tables[node->index] : NULL;
}

static struct str end_key(struct joins *joins, struct end end)
{
    return arena_printf(&joins->merge->arena, "%p %s", (const void *)end.table, end.column.ptr);
}

static void index_unique(struct joins *joins, const struct dbt_node *node)
{
    struct dbt_merge *merge = joins->merge;

    for (size_t i = 0; i < node->test_count; i++) {
        const struct dbt_test *test = &node->tests[i];
        struct end end = { merge->tables[node->index], test->columns.items[0] };

        if (test->kind == DBT_UNIQUE && test->columns.count == 1 && !settle_end(&end))
            *map_at(&merge->arena, &joins->unique, end_key(joins, end)) = joins;
    }
}

static bool is_unique(struct joins *joins, struct end end)
{
    for (size_t i = 0; i < end.table->key_count; i++) {
        struct catalog_texts key = end.table->keys[i].columns;

        if (key.count == 1 && str_eq(key.items[0], end.column))
            return true;
    }
    return map_get(&joins->unique, end_key(joins, end)) != NULL;
}

/* The test says only that each value occurs at the other end. From a key to what is no key, as in
 * "every customer has an order", it runs against the reference. */
static const char *type_of(struct joins *joins, struct end from, struct end to)
{
    if (!is_unique(joins, from))
        return "many-to-one";
    return is_unique(joins, to) ? "one-to-one" : "one-to-many";
}

static void add_join(struct joins *joins, struct end from, struct end to)
{
    struct buf *out = &joins->entries;

    buf_puts(out, out->len ? "" : "relationships:\n");
    emit_entry(out, "  - from_table", from.table->name);
    emit_entry(out, "    from_schema", from.table->schema);
    emit_entry(out, "    from_column", from.column);
    emit_entry(out, "    to_table", to.table->name);
    emit_entry(out, "    to_schema", to.table->schema);
    emit_entry(out, "    to_column", to.column);
    buf_printf(out, "    type: %s\n", type_of(joins, from, to));
    add_listing(joins, from, to);
}

static void merge_test(struct joins *joins, const struct dbt_node *node,
                       const struct dbt_test *test)
{
    struct dbt_merge *merge = joins->merge;
    struct report *report = merge->project->report;
    struct end from = { merge->tables[node->index], test->columns.items[0] };
    struct end to = { target_of(merge, test->to.key), test->to_column };
    const char *obstacle = settle_end(&from);

    if (obstacle || (obstacle = settle_end(&to))) {
        dbt_warn(merge->project, node->origin, "left out the join of %s.%s to %s: %s",
                 node->table.ptr, from.column.ptr, test->to.key.ptr, obstacle);
        return;
    }
    struct str join = arena_printf(&merge->arena, "%s.%s = %s.%s", from.table->name.ptr,
                                   from.column.ptr, to.table->name.ptr, to.column.ptr);
    struct listing *listing = *listing_of(joins, from, to);
    if (!listing) {
        add_join(joins, from, to);
        *ARENA_PUSH(&merge->arena, joins->added.items, joins->added.count) = join;
    } else if (listing->guess) {
        if (edit_set(joins->edit, listing->guess, STR("inferred: false")) == EDIT_DONE)
            report_add(report, &report->changes, (struct catalog_place){ joins->path },
                       "confirmed the inferred join %s", join.ptr);
        listing->guess = NULL;
    }
}

bool dbt_merge_joins(struct dbt_merge *merge, struct err *err)
{
    const struct dbt_project *project = merge->project;
    struct report *report = project->report;
    struct joins joins = { merge, workspace_usual_path(merge->folder, &merge->arena, PATH_JOINS) };

    joins.edit = workspace_edit(merge->folder, &merge->arena, joins.path, err);
    if (!joins.edit)
        return false;
    index_listed(&joins);
    for (size_t i = 0; i < project->node_count; i++)
        index_unique(&joins, project->nodes[i]);
    for (size_t i = 0; i < project->node_count; i++) {
        const struct dbt_node *node = project->nodes[i];

        for (size_t k = 0; merge->tables[i] && k < node->test_count; k++) {
            if (node->tests[k].kind == DBT_RELATIONSHIP)
                merge_test(&joins, node, &node->tests[k]);
        }
    }
    bool added = edit_add(joins.edit, edit_root(joins.edit), buf_str(&joins.entries)) == EDIT_DONE;
    for (size_t i = 0; i < joins.added.count; i++)
        report_add(report, added ? &report->changes : &report->findings,
                   (struct catalog_place){ joins.path }, "%s the join %s",
                   added ? "added" : "could not add", joins.added.items[i].ptr);
    buf_free(&joins.entries);
    return workspace_put_edit(merge->folder, joins.path, joins.edit, err);
}
