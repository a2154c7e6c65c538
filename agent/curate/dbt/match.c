/* A model's schema depends on who ran dbt, so a name alone may have to do. But a source often has
 * the name of the model that is built from it, and must not lend that model its descriptions. */
#include "agent/curate/dbt/match.h"

#include "catalog/unicode.h"

struct namesake {
    const struct catalog_table *table;
    bool claimed;
    struct namesake *next;
};

struct matching {
    struct arena *arena;
    const struct dbt_project *project;
    const struct catalog_table **tables;
    struct map namesakes;
    struct map moves; /* The pairs of schemas that have been warned of. */
};

enum rule {
    SAME_SCHEMA,
    CUSTOM_SCHEMA, /* dbt appends a model's own schema to the target's. */
    MODEL_NAME,
    SOURCE_NAME,
    RULE_COUNT,
};

static struct str unquoted(struct str name)
{
    return name.len > 2 && strchr("\"`[", name.ptr[0]) && strchr("\"`]", name.ptr[name.len - 1])
               ? str_slice(name, 1, name.len - 1)
               : name;
}

const struct catalog_column *dbt_match_column(const struct catalog_table *table, struct str name)
{
    return catalog_find_column(table, unquoted(name));
}

static void **namesakes_of(struct matching *m, struct str name)
{
    struct buf folded = { 0 };

    unicode_fold(&folded, name);
    name = arena_copy(m->arena, buf_str(&folded));
    buf_free(&folded);
    return map_at(m->arena, &m->namesakes, name);
}

static bool columns_agree(const struct dbt_node *node, const struct catalog_table *table)
{
    size_t shared = 0;

    for (size_t i = 0; i < node->column_count; i++)
        shared += dbt_match_column(table, node->columns[i].name) != NULL;
    return 2 * shared > min_size(node->column_count, table->column_count);
}

static bool fits(enum rule rule, const struct dbt_node *node, const struct namesake *candidate)
{
    struct str wanted = unquoted(node->schema), schema = candidate->table->schema;

    switch (rule) {
    case SAME_SCHEMA:
        return wanted.len && str_eq_nocase(schema, wanted);
    case CUSTOM_SCHEMA:
        return node->kind != DBT_SOURCE && wanted.len && schema.len > wanted.len &&
               schema.ptr[schema.len - wanted.len - 1] == '_' &&
               str_eq_nocase(str_from(schema, schema.len - wanted.len), wanted);
    case MODEL_NAME:
        return node->kind != DBT_SOURCE && !candidate->claimed &&
               (!wanted.len || !schema.len || !node->column_count ||
                columns_agree(node, candidate->table));
    default:
        return node->kind == DBT_SOURCE && !candidate->claimed &&
               (!schema.len || columns_agree(node, candidate->table));
    }
}

/* The one that fits; or of several, the one that has the name in the same case. */
static struct namesake *choose(struct matching *m, enum rule rule, const struct dbt_node *node)
{
    struct namesake *any = NULL, *exact = NULL;
    size_t count = 0, exact_count = 0;

    for (struct namesake *at = *namesakes_of(m, unquoted(node->table)); at; at = at->next) {
        if (!fits(rule, node, at))
            continue;
        any = at;
        count++;
        if (str_eq(at->table->name, unquoted(node->table))) {
            exact = at;
            exact_count++;
        }
    }
    return count == 1 ? any : exact_count == 1 ? exact : NULL;
}

static void warn_of_move(struct matching *m, const struct dbt_node *node, struct str schema)
{
    void **warned = map_at(m->arena, &m->moves,
                           arena_printf(m->arena, "%s\n%.*s", node->schema.ptr, STR_ARG(schema)));

    if (!*warned)
        dbt_warn(m->project, node->origin, "took dbt's schema %s to be the catalog's %.*s",
                 node->schema.ptr, STR_ARG(schema));
    *warned = m;
}

static void apply_rule(struct matching *m, enum rule rule)
{
    for (size_t i = 0; i < m->project->node_count; i++) {
        const struct dbt_node *node = m->project->nodes[i];
        struct namesake *found = m->tables[i] || !node->table.len ? NULL : choose(m, rule, node);

        if (!found)
            continue;
        m->tables[i] = found->table;
        /* A seed's table is often declared as a source too. */
        found->claimed |= node->kind != DBT_SEED;
        if (rule >= MODEL_NAME && node->schema.len && found->table->schema.len)
            warn_of_move(m, node, found->table->schema);
    }
}

static void warn_unmatched(struct matching *m, const struct dbt_node *node)
{
    const struct namesake *namesake = *namesakes_of(m, unquoted(node->table));
    const char *reason = "";

    if (namesake && namesake->next)
        reason = " for certain: several have its name, and target/manifest.json has its schema";
    else if (namesake)
        reason = ": the one of that name seems to be another";
    dbt_warn(m->project, node->origin, "%.*s%s%s matches no table of the catalog%s",
             STR_ARG(node->schema), node->schema.len ? "." : "", node->table.ptr, reason);
}

const struct catalog_table **dbt_match(struct arena *arena, const struct dbt_project *project,
                                       const struct catalog *catalog)
{
    struct matching m = { arena, project,
                          ARENA_NEW(arena, const struct catalog_table *, project->node_count) };
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        struct namesake *namesake = ARENA_NEW(arena, struct namesake, 1);
        void **first = namesakes_of(&m, tables[i].name);

        *namesake = (struct namesake){ &tables[i], .next = *first };
        *first = namesake;
    }
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        apply_rule(&m, rule);
    for (size_t i = 0; i < project->node_count; i++) {
        const struct dbt_node *node = project->nodes[i];

        if (!m.tables[i] && node->table.len &&
            (node->description.len || node->column_count || node->test_count))
            warn_unmatched(&m, node);
    }
    return m.tables;
}
