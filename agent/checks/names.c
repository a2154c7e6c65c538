/* Queries and expressions. Recursion follows the tree, whose depth json_parse() bounds. */
#include "agent/checks/scope.h"
#include "agent/checks/tree.h"

/* What becomes of a query's result. */
enum purpose {
    FOR_VALUES,
    FOR_RESULT,    /* It is the statement's own. */
    FOR_EXISTENCE, /* EXISTS asks only whether there is a row. */
};

/* cte is the recursive CTE that the query defines, if any. */
static struct names_row resolve_select(struct resolver *resolver, const struct scope *outer,
                                       const cJSON *select, enum purpose purpose,
                                       struct scope_cte *cte);

static const struct names_column *use_target(struct resolver *resolver, struct scope_target target,
                                             const cJSON *reference)
{
    if (target.column)
        resolver_use(resolver, target.column, NAMES_BY_NAME, reference);
    if (target.row)
        resolver_use_row(resolver, target.row, NAMES_BY_ROW, reference);
    return target.column;
}

/* (t).name reads one column, not the row. */
static void resolve_field(struct resolver *resolver, const struct scope *scope,
                          const cJSON *indirection, const cJSON *reference)
{
    const cJSON *path = json_get(indirection, "indirection");
    struct scope_target target = scope_resolve(resolver, scope, reference);
    const struct names_column *field =
        target.row ? row_find(resolver, target.row, tree_string(json_first(path))) : NULL;

    use_target(resolver, field ? (struct scope_target){ field } : target, reference);
    resolve_expressions(resolver, scope, path);
}

/* count(t) and count(t.*) ask whether there is a row, and nothing about its values. */
static bool resolve_count(struct resolver *resolver, const struct scope *scope, const cJSON *call)
{
    const cJSON *name = json_first(json_get(call, "funcname")), *args = json_get(call, "args");
    const cJSON *reference = json_get(json_first(args), "ColumnRef");

    if (!reference || args->child->next || !str_is(tree_string(name), "count") || name->next ||
        tree_flag(call, "agg_distinct"))
        return false;

    struct scope_target target = scope_resolve(resolver, scope, reference);
    use_target(resolver, (struct scope_target){ target.column }, reference);
    JSON_EACH(member, call)
        if (member != args)
            resolve_expressions(resolver, scope, member);
    return true;
}

/* False if the node is nothing special, and its members are still to be visited. */
static bool resolve_node(struct resolver *resolver, const struct scope *scope, struct str type,
                         const cJSON *fields)
{
    if (str_is(type, "ColumnRef")) {
        use_target(resolver, scope_resolve(resolver, scope, fields), fields);
    } else if (str_is(type, "SelectStmt")) {
        resolve_subquery(resolver, scope, fields);
    } else if (str_is(type, "SubLink") &&
               str_is(json_get_str(fields, "subLinkType"), "EXISTS_SUBLINK")) {
        resolve_select(resolver, scope, json_first(json_get(fields, "subselect")), FOR_EXISTENCE,
                       NULL);
    } else if (str_is(type, "A_Indirection") && json_get(json_get(fields, "arg"), "ColumnRef")) {
        resolve_field(resolver, scope, fields, json_first(json_get(fields, "arg")));
    } else {
        return str_is(type, "FuncCall") && resolve_count(resolver, scope, fields);
    }
    return true;
}

void resolve_expressions(struct resolver *resolver, const struct scope *scope, const cJSON *tree)
{
    JSON_EACH(member, tree)
        if (member->child && !resolve_node(resolver, scope, str_of(member->string), member))
            resolve_expressions(resolver, scope, member);
}

static bool ends_in_star(const cJSON *list)
{
    return json_get(tree_from_end(list, 0), "A_Star") != NULL;
}

static void expand_row(struct resolver *resolver, const struct names_row *row,
                       const cJSON *reference, enum purpose purpose, struct names_row *result)
{
    if (purpose != FOR_EXISTENCE)
        resolver_use_row(resolver, row, NAMES_BY_STAR, reference);
    row_add_all(resolver, result, row);
}

static void expand_star(struct resolver *resolver, const struct scope *scope,
                        const cJSON *reference, enum purpose purpose, struct names_row *result)
{
    if (tree_from_end(json_get(reference, "fields"), 1)) {
        const struct names_row *row = scope_resolve(resolver, scope, reference).row;
        expand_row(resolver, row ? row : &(struct names_row){ .open = true }, reference, purpose,
                   result);
        return;
    }
    for (size_t i = 0; i < scope->item_count && resolver_spend(resolver, 1); i++)
        if (!scope->items[i].qualified_only)
            expand_row(resolver, scope->items[i].row, reference, purpose, result);
}

static struct names_row resolve_targets(struct resolver *resolver, const struct scope *scope,
                                        const cJSON *targets, enum purpose purpose)
{
    struct names_row result = { 0 };
    int enclosing_output = resolver->output;
    bool positions_known = true;

    JSON_EACH(target, targets) {
        const cJSON *value = json_get(json_first(target), "val");
        const cJSON *reference = json_get(value, "ColumnRef");
        const struct names_column *origin = NULL;

        if (ends_in_star(json_get(reference, "fields"))) {
            expand_star(resolver, scope, reference, purpose, &result);
            positions_known &= !result.open;
            continue;
        }
        if (ends_in_star(json_get(json_get(value, "A_Indirection"), "indirection"))) {
            resolve_expressions(resolver, scope, value);
            result.open = true;
            positions_known = false;
            continue;
        }
        if (purpose == FOR_RESULT && positions_known)
            resolver->output = (int)result.count;
        if (reference)
            origin = use_target(resolver, scope_resolve(resolver, scope, reference), reference);
        else
            resolve_expressions(resolver, scope, value);
        resolver->output = enclosing_output;

        struct names_column column = origin ? *origin : (struct names_column){ 0 };
        column.expression = value;
        column.name = json_get_str(json_first(target), "name");
        if (!column.name.len)
            column.name = tree_column_name(value);
        row_add(resolver, &result, column);
    }
    return result;
}

/* An item of ORDER BY, DISTINCT ON or GROUP BY may be the name or number of a result column. In
 * GROUP BY an input column of that name comes first. */
static void resolve_key(struct resolver *resolver, const struct scope *scope, const cJSON *key,
                        const struct names_row *result, enum purpose purpose, bool grouping)
{
    const cJSON *reference = json_get(key, "ColumnRef"), *parts = json_get(reference, "fields");
    struct str name = tree_from_end(parts, 1) ? STR("") : tree_string(json_first(parts));
    const struct names_column *output = row_find(resolver, result, name);
    const cJSON *set = json_get(json_get(key, "GroupingSet"), "content");

    if (output && !(grouping && scope_find_column(resolver, scope, name))) {
        resolver_use(resolver, output, NAMES_BY_NAME, reference);
        resolver->entangled |= purpose == FOR_RESULT && !output->table;
    } else if (set) {
        JSON_EACH(member, set)
            resolve_key(resolver, scope, member, result, purpose, grouping);
    } else {
        resolver->entangled |= purpose == FOR_RESULT && json_get(key, "A_Const");
        resolve_expressions(resolver, scope, key);
    }
}

static void set_cte_columns(struct resolver *resolver, struct scope_cte *cte, struct names_row row)
{
    cte->row = row_renamed(resolver, row, json_get(cte->fields, "aliascolnames"));
    cte->row.open |=
        json_get(cte->fields, "search_clause") || json_get(cte->fields, "cycle_clause");
}

/* A CTE sees those before it; under RECURSIVE it sees them all. */
static void resolve_ctes(struct resolver *resolver, struct scope *scope, const cJSON *with)
{
    const cJSON *list = json_get(with, "ctes");
    bool recursive = tree_flag(with, "recursive");
    size_t count = 0;

    JSON_EACH(node, list) {
        struct scope_cte *cte = ARENA_PUSH(resolver->arena, scope->ctes, count);

        cte->fields = json_first(node);
        cte->name = json_get_str(cte->fields, "ctename");
        set_cte_columns(resolver, cte, (struct names_row){ .open = true });
    }
    for (size_t i = 0; i < count; i++) {
        struct scope_cte *cte = &scope->ctes[i];

        scope->cte_count = recursive ? count : i;
        set_cte_columns(resolver, cte,
                        resolve_select(resolver, scope,
                                       json_first(json_get(cte->fields, "ctequery")), FOR_VALUES,
                                       recursive ? cte : NULL));
    }
    scope->cte_count = count;
}

static struct names_row resolve_set_operation(struct resolver *resolver, const struct scope *scope,
                                              const cJSON *select, enum purpose purpose,
                                              struct scope_cte *cte)
{
    /* Only UNION ALL passes rows on without comparing them. */
    if (!str_is(json_get_str(select, "op"), "SETOP_UNION") || !tree_flag(select, "all"))
        purpose = FOR_VALUES;

    struct names_row left =
        resolve_select(resolver, scope, json_get(select, "larg"), purpose, NULL);
    struct names_row result = { .open = left.open };

    for (size_t i = 0; i < left.count; i++)
        row_add(resolver, &result, (struct names_column){ .name = left.columns[i].name });
    if (cte)
        set_cte_columns(resolver, cte, result);
    resolve_select(resolver, scope, json_get(select, "rarg"), purpose, NULL);
    return result;
}

static struct names_row resolve_values(struct resolver *resolver, const struct scope *scope,
                                       const cJSON *lists)
{
    struct names_row result = { 0 };

    resolve_expressions(resolver, scope, lists);
    JSON_EACH(value, json_get(json_first(json_first(lists)), "items")) {
        /* Either may end in a star, and expand. */
        result.open |= json_get(value, "ColumnRef") || json_get(value, "A_Indirection");
        row_add(resolver, &result,
                (struct names_column){
                    .name = arena_printf(resolver->arena, "column%zu", result.count + 1) });
    }
    return result;
}

static struct names_row resolve_select(struct resolver *resolver, const struct scope *outer,
                                       const cJSON *select, enum purpose purpose,
                                       struct scope_cte *cte)
{
    static const char *const plain_clauses[] = { "whereClause", "havingClause", "windowClause",
                                                 "limitOffset", "limitCount" };
    const cJSON *distinct = json_get(select, "distinctClause");
    const cJSON *groups = json_get(select, "groupClause"), *order = json_get(select, "sortClause");
    struct scope with = { .outer = outer }, scope = { .outer = &with };
    struct names_row result;

    /* These clauses can compare result columns without naming them. */
    if (distinct || (purpose == FOR_EXISTENCE && (groups || order)))
        purpose = FOR_VALUES;
    resolve_ctes(resolver, &with, json_get(select, "withClause"));
    JSON_EACH(entry, json_get(select, "fromClause"))
        resolve_from(resolver, &scope, entry);

    if (json_get(select, "larg"))
        result = resolve_set_operation(resolver, &with, select, purpose, cte);
    else if (json_get(select, "valuesLists"))
        result = resolve_values(resolver, &scope, json_get(select, "valuesLists"));
    else
        result = resolve_targets(resolver, &scope, json_get(select, "targetList"), purpose);

    for (size_t i = 0; i < ARRAY_LEN(plain_clauses); i++)
        resolve_expressions(resolver, &scope, json_get(select, plain_clauses[i]));
    JSON_EACH(key, groups)
        resolve_key(resolver, &scope, key, &result, purpose, true);
    JSON_EACH(key, distinct)
        resolve_key(resolver, &scope, key, &result, purpose, false);
    JSON_EACH(sort, order)
        resolve_key(resolver, &scope, json_get(json_first(sort), "node"), &result, purpose, false);
    resolver_note(resolver, (struct names_meaning){ select, .row = result });
    return result;
}

struct names_row resolve_subquery(struct resolver *resolver, const struct scope *outer,
                                  const cJSON *select)
{
    return resolve_select(resolver, outer, select, FOR_VALUES, NULL);
}

bool names_resolve(struct arena *arena, const cJSON *select, names_lookup lookup, void *ctx,
                   struct names *names, struct err *err)
{
    struct resolver resolver = { arena, lookup, ctx, names, NAMES_NO_OUTPUT };

    *names = (struct names){ 0 };
    names->result = resolve_select(&resolver, NULL, select, FOR_RESULT, NULL);
    if (!resolver_spend(&resolver, 0)) {
        err_set(err, ERR_TOO_LARGE, "the statement involves too many columns to be checked");
        return err_hint(err, "Join fewer tables, and name the columns you need instead of *.");
    }
    for (size_t i = 0; resolver.entangled && i < names->use_count; i++)
        names->uses[i].output = NAMES_NO_OUTPUT;
    return true;
}
