/* The FROM clause: tables, CTEs, subqueries, functions and joins. */
#include "agent/checks/scope.h"
#include "agent/checks/tree.h"

static void add_item(struct resolver *resolver, struct scope *scope, struct scope_item item)
{
    *ARENA_PUSH(resolver->arena, scope->items, scope->item_count) = item;
}

/* Applies the alias among the node's fields, if it has one. */
static struct names_row *add_aliased(struct resolver *resolver, struct scope *scope,
                                     const cJSON *fields, struct scope_item item,
                                     struct names_row row)
{
    const cJSON *alias = json_get(fields, "alias");
    struct names_row *kept = ARENA_NEW(resolver->arena, struct names_row, 1);

    *kept = row_renamed(resolver, row, json_get(alias, "colnames"));
    if (alias)
        item = (struct scope_item){ .name = json_get_str(alias, "aliasname") };
    item.row = kept;
    add_item(resolver, scope, item);
    return kept;
}

static void add_source(struct resolver *resolver, struct scope *scope, const cJSON *fields,
                       struct scope_item item, struct names_row row, const cJSON *select)
{
    struct names *names = resolver->names;
    struct names_source *source = ARENA_NEW(resolver->arena, struct names_source, 1);

    /* A query's result keeps its own account of where each column is from. */
    if (select) {
        struct names_row result = row;

        row = (struct names_row){ 0 };
        row_add_all(resolver, &row, &result);
    }

    struct names_row *kept = add_aliased(resolver, scope, fields, item, row);
    *source = (struct names_source){ scope->items[scope->item_count - 1].name, item.table, select,
                                     names->row_count };
    kept->source = source;
    for (size_t i = 0; i < kept->count; i++) {
        kept->columns[i].source = source;
        kept->columns[i].position = i;
        kept->columns[i].expression = NULL;
    }
    *ARENA_PUSH(resolver->arena, names->rows, names->row_count) = kept;
    resolver_note(resolver, (struct names_meaning){ fields, .row = *kept });
}

static const struct scope_cte *find_cte(const struct scope *scope, struct str name)
{
    for (; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->cte_count; i++)
            if (str_eq(scope->ctes[i].name, name))
                return &scope->ctes[i];
    return NULL;
}

static void add_named(struct resolver *resolver, struct scope *scope, const cJSON *fields)
{
    struct str schema = json_get_str(fields, "schemaname"), name = json_get_str(fields, "relname");
    const struct scope_cte *cte = schema.len ? NULL : find_cte(scope, name);

    if (cte) {
        add_source(resolver, scope, fields, (struct scope_item){ .name = name }, cte->row,
                   json_first(json_get(cte->fields, "ctequery")));
        return;
    }

    struct names *names = resolver->names;
    struct names_table *table = ARENA_NEW(resolver->arena, struct names_table, 1);
    struct names_relation *relation = resolver->lookup(resolver->ctx, schema, name);
    struct names_row row = { .open = !relation };

    *table = (struct names_table){ json_get_str(fields, "catalogname"), schema, name, relation,
                                   tree_location(fields) };
    *ARENA_PUSH(resolver->arena, names->tables, names->table_count) = table;
    for (size_t i = 0; relation && i < relation->column_count; i++)
        row_add(resolver, &row, (struct names_column){ relation->columns[i], table, i });
    add_source(resolver, scope, fields, (struct scope_item){ name, table }, row, NULL);
}

/* A function, XMLTABLE or the like. Its arguments see the items to its left. */
static void add_function(struct resolver *resolver, struct scope *scope, const cJSON *fields)
{
    const cJSON *first = json_first(json_get(fields, "functions"));
    const cJSON *call = json_first(json_get(json_get(first, "List"), "items"));
    struct names_row row = { .open = true };

    resolve_expressions(resolver, scope, fields);
    JSON_EACH(definition, json_get(fields, "coldeflist"))
        row_add(resolver, &row,
                (struct names_column){ .name = json_get_str(json_first(definition), "colname") });
    add_source(resolver, scope, fields, (struct scope_item){ .name = tree_column_name(call) }, row,
               NULL);
}

/* Merges the two sides' columns of this name, which the join compares. */
static void merge_column(struct resolver *resolver, const cJSON *join,
                         const struct names_row *const sides[2], struct str name,
                         struct names_row *merged)
{
    struct str type = json_get_str(join, "jointype");
    size_t kept_side = str_is(type, "JOIN_RIGHT") ? 1 : 0;
    struct names_column result = { .name = name };
    struct names_row pairs = names_meaning_of(resolver->names, join)->row;

    for (size_t side = 0; side < 2; side++) {
        const struct names_column *column = row_find(resolver, sides[side], name);

        row_add(resolver, &pairs, column ? *column : (struct names_column){ 0 });
        if (!column)
            continue;
        resolver_use(resolver, column, NAMES_BY_JOIN, join);
        if (side == kept_side)
            result = *column;
    }
    if (str_is(type, "JOIN_FULL"))
        result.table = NULL;
    resolver_note(resolver, (struct names_meaning){ join, .row = pairs });
    row_add(resolver, merged, result);
}

static struct names_row merge_columns(struct resolver *resolver, const cJSON *join,
                                      const struct names_row *const sides[2])
{
    struct names_row merged = { 0 };

    JSON_EACH(name, json_get(join, "usingClause"))
        merge_column(resolver, join, sides, tree_string(name), &merged);
    if (!tree_flag(join, "isNatural"))
        return merged;
    for (size_t i = 0; i < sides[0]->count; i++)
        if (row_find(resolver, sides[1], sides[0]->columns[i].name))
            merge_column(resolver, join, sides, sides[0]->columns[i].name, &merged);
    /* Any column may have a namesake among those that cannot be seen. */
    for (size_t side = 0; side < 2; side++)
        if (sides[1 - side]->open)
            resolver_use_row(resolver, sides[side], NAMES_BY_JOIN, join);
    return merged;
}

/* Whatever was added last stands for the whole entry. */
static const struct names_row *add_side(struct resolver *resolver, struct scope *scope,
                                        const cJSON *node)
{
    resolve_from(resolver, scope, node);
    return scope->items[scope->item_count - 1].row;
}

static void add_join(struct resolver *resolver, struct scope *scope, const cJSON *join)
{
    size_t first = scope->item_count;
    const struct names_row *sides[2];

    sides[0] = add_side(resolver, scope, json_get(join, "larg"));
    sides[1] = add_side(resolver, scope, json_get(join, "rarg"));

    /* ON sees the two sides, and nothing else of this FROM clause. */
    struct scope own = { scope->outer, scope->items + first, scope->item_count - first };
    resolve_expressions(resolver, &own, json_get(join, "quals"));

    struct names_row *merged = ARENA_NEW(resolver->arena, struct names_row, 1);
    struct names_row row = { .open = sides[0]->open || sides[1]->open };
    *merged = merge_columns(resolver, join, sides);
    row_add_all(resolver, &row, merged);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side]->count && resolver_spend(resolver, 0); i++)
            if (!row_find(resolver, merged, sides[side]->columns[i].name))
                row_add(resolver, &row, sides[side]->columns[i]);

    for (size_t i = first; i < scope->item_count; i++)
        scope->items[i].qualified_only = true;
    struct str using_alias = json_get_str(json_get(join, "join_using_alias"), "aliasname");
    if (using_alias.len)
        add_item(resolver, scope, (struct scope_item){ using_alias, NULL, merged, true });

    const cJSON *alias = json_get(join, "alias");
    if (alias)
        scope->item_count = first;
    /* With positions uncertain, a column alias might stand for any of them. */
    if (row.open && json_get(alias, "colnames"))
        resolver_use_row(resolver, &row, NAMES_BY_ROW, join);
    add_aliased(resolver, scope, join, (struct scope_item){ 0 }, row);
}

void resolve_from(struct resolver *resolver, struct scope *scope, const cJSON *node)
{
    struct str type = tree_type(node);
    const cJSON *fields = json_first(node);

    if (str_is(type, "RangeVar")) {
        add_named(resolver, scope, fields);
    } else if (str_is(type, "JoinExpr")) {
        add_join(resolver, scope, fields);
    } else if (str_is(type, "RangeSubselect")) {
        const cJSON *select = json_first(json_get(fields, "subquery"));
        struct names_row row =
            resolve_subquery(resolver, tree_flag(fields, "lateral") ? scope : scope->outer, select);
        add_source(resolver, scope, fields, (struct scope_item){ 0 }, row, select);
    } else if (str_is(type, "RangeTableSample")) {
        resolve_expressions(resolver, scope->outer, json_get(fields, "args"));
        resolve_expressions(resolver, scope->outer, json_get(fields, "repeatable"));
        resolve_from(resolver, scope, json_get(fields, "relation"));
    } else {
        add_function(resolver, scope, fields);
    }
}
