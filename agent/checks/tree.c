#include "agent/checks/tree.h"

/* An expression's name. A weak one gives way to that of a cast or CASE around it. */
struct figured {
    struct str name;
    bool weak;
};

static const struct figured unnamed = { { "?column?", 8 }, true };

static const struct {
    const char *type;
    const char *name;
} fixed_names[] = {
    { "CoalesceExpr", "coalesce" },
    { "A_ArrayExpr", "array" },
    { "RowExpr", "row" },
    { "GroupingFunc", "grouping" },
};

static struct str last_string(const cJSON *list)
{
    struct str last = { 0 };

    JSON_EACH(item, list)
        if (tree_string(item).ptr)
            last = tree_string(item);
    return last;
}

static struct figured figure_name(const cJSON *node)
{
    struct str type = tree_type(node);
    const cJSON *fields = json_first(node);

    if (str_is(type, "ColumnRef"))
        return (struct figured){ last_string(json_get(fields, "fields")) };
    if (str_is(type, "FuncCall"))
        return (struct figured){ last_string(json_get(fields, "funcname")) };
    if (str_is(type, "A_Expr") && str_is(json_get_str(fields, "kind"), "AEXPR_NULLIF"))
        return (struct figured){ STR("nullif") };
    if (!node || str_is(type, "A_Expr") || str_is(type, "A_Const") || str_is(type, "BoolExpr"))
        return unnamed;
    if (str_is(type, "A_Indirection") || str_is(type, "CollateClause")) {
        struct str field = last_string(json_get(fields, "indirection"));
        return field.len ? (struct figured){ field } : figure_name(json_get(fields, "arg"));
    }
    if (str_is(type, "TypeCast")) {
        struct figured inner = figure_name(json_get(fields, "arg"));
        struct str target = last_string(json_get(json_get(fields, "typeName"), "names"));
        return inner.weak ? (struct figured){ target, true } : inner;
    }
    if (str_is(type, "CaseExpr")) {
        struct figured inner = figure_name(json_get(fields, "defresult"));
        return inner.weak ? (struct figured){ STR("case"), true } : inner;
    }
    for (size_t i = 0; i < ARRAY_LEN(fixed_names); i++)
        if (str_is(type, fixed_names[i].type))
            return (struct figured){ str_of(fixed_names[i].name) };
    return (struct figured){ 0 };
}

struct str tree_column_name(const cJSON *expression)
{
    return expression ? figure_name(expression).name : (struct str){ 0 };
}
