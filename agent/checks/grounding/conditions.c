/* Builds what a shape learns from WHERE, HAVING and ON. */
#include "agent/checks/grounding/builder.h"

static bool is_borrowed(const struct shape_block *block, const struct shape_value *value)
{
    for (size_t i = 0; i < block->result->borrowed.count; i++)
        if (block->result->borrowed.items[i] == value)
            return true;
    return false;
}

static bool is_constant(const struct shape_value *value)
{
    return !value->source && !value->inputs.count;
}

/* The value itself, or the one that an expression is made of. */
static struct shape_value *core_of(struct shape_value *value)
{
    return !value->source && value->inputs.count == 1 ? value->inputs.items[0] : value;
}

static void note_joined(struct builder *builder, struct shape_value *value, const cJSON *join)
{
    struct shape_value *both[] = { value, core_of(value) };

    for (size_t i = 0; i < ARRAY_LEN(both); i++)
        if (!both[i]->join && !is_borrowed(builder->block, both[i]))
            both[i]->join = join;
}

static bool are_joined(struct shape_value *a, struct shape_value *b)
{
    return !is_constant(a) && !is_constant(b) &&
           (!core_of(a)->source || core_of(a)->source != core_of(b)->source);
}

void builder_equate(struct builder *builder, struct shape_value *a, struct shape_value *b,
                    const cJSON *join)
{
    struct shape *shape = builder->shape;

    builder_imply(builder, a, b);
    builder_imply(builder, b, a);
    if (!are_joined(a, b))
        return;
    note_joined(builder, a, join);
    note_joined(builder, b, join);
    if (a->is_column && b->is_column)
        *ARENA_PUSH(builder->arena, shape->joins, shape->join_count) =
            (struct shape_join){ { a, b } };
}

static void add_comparison(struct builder *builder, struct shape_comparison comparison,
                           const cJSON *node)
{
    struct shape *shape = builder->shape;

    while (json_get(node, "TypeCast"))
        node = json_get(node->child, "arg");
    comparison.constant = json_get(node, "A_Const");
    if (comparison.constant && comparison.column && shape_spend(shape, 1))
        *ARENA_PUSH(builder->arena, shape->comparisons, shape->comparison_count) = comparison;
}

static struct str mirrored(struct str op)
{
    if (str_in_list(" < <= ", op))
        return op.len == 1 ? STR(">") : STR(">=");
    if (str_in_list(" > >= ", op))
        return op.len == 1 ? STR("<") : STR("<=");
    return op;
}

static struct str operator_of(const cJSON *fields)
{
    struct str op = tree_operator(fields);

    if (str_is(json_get_str(fields, "kind"), "AEXPR_DISTINCT"))
        return STR("<>");
    return str_is(op, "==") ? STR("=") : op;
}

void builder_compare(struct builder *builder, const cJSON *node)
{
    const cJSON *fields = node->child;
    const cJSON *left = json_get(fields, "lexpr"), *right = json_get(fields, "rexpr");
    const cJSON *list = json_get(right, "List")
                            ? tree_items(right)
                            : json_get(json_get(right, "A_ArrayExpr"), "elements");
    struct str kind = json_get_str(fields, "kind");
    struct shape_comparison comparison = { node, .op = operator_of(fields) };

    if (json_get(node, "CaseExpr")) {
        comparison.column = builder_plain_column(builder, json_get(fields, "arg"));
        comparison.op = STR("=");
        JSON_EACH(branch, json_get(fields, "args"))
            add_comparison(builder, comparison, json_get(branch->child, "expr"));
    } else if (list) {
        comparison.column = builder_plain_column(builder, left);
        comparison.is_alone = !list->child->next || str_is(kind, "AEXPR_BETWEEN");
        JSON_EACH(item, list) {
            if (str_is(kind, "AEXPR_BETWEEN"))
                comparison.op = item->next ? STR(">=") : STR("<=");
            add_comparison(builder, comparison, item);
        }
    } else if (str_in_list(" AEXPR_OP AEXPR_DISTINCT AEXPR_NOT_DISTINCT ", kind)) {
        bool constant_first = json_get(left, "A_Const");

        comparison.column = builder_plain_column(builder, constant_first ? right : left);
        comparison.is_alone = str_is(kind, "AEXPR_OP");
        if (constant_first)
            comparison.op = mirrored(comparison.op);
        add_comparison(builder, comparison, constant_first ? left : right);
    }
}

/* Notes that low is at most high. Either may be an end of its source's period. */
static void order(struct shape_value *low, const cJSON *low_node, struct shape_value *high,
                  const cJSON *high_node)
{
    if (core_of(low)->source)
        core_of(low)->source->start = (struct shape_bound){ core_of(low), high, high_node };
    if (core_of(high)->source)
        core_of(high)->source->end = (struct shape_bound){ core_of(high), low, low_node };
}

/* Periods and bands are taken not to overlap, so one moment picks one row for each thing. */
static void close_period(struct builder *builder, struct shape_source *source)
{
    struct shape_values given = { 0 };

    for (size_t i = 0; source->block && i < source->block->source_count; i++)
        close_period(builder, source->block->sources[i]);
    if (!shape_spend(builder->shape, 1) || !source->start.column || !source->end.column ||
        source->start.column == source->end.column ||
        !builder_same(builder, source->start.against_node, source->end.against_node))
        return;
    builder_add(builder, &given, source->start.against);
    for (size_t i = 0; i < source->columns.count; i++)
        if (source->columns.items[i] && source->columns.items[i]->join)
            builder_add(builder, &given, source->columns.items[i]);
    builder_rule(builder, given, &source->row);
    source->start.column = NULL;
}

void builder_close_periods(struct builder *builder)
{
    for (size_t i = 0; i < builder->block->source_count; i++)
        close_period(builder, builder->block->sources[i]);
}

static struct shape_value *read_part(struct builder *builder, struct shape_filter *filter,
                                     const cJSON *node)
{
    struct shape_value *value = builder_value(builder, node);

    builder_add(builder, &filter->values, value);
    return value;
}

static void read_equality(struct builder *builder, struct shape_filter *filter, const cJSON *left,
                          const cJSON *right)
{
    const cJSON *lefts = json_first(json_get(json_get(left, "RowExpr"), "args"));
    const cJSON *rights = json_first(json_get(json_get(right, "RowExpr"), "args"));

    if (lefts && rights) {
        for (; lefts && rights; lefts = lefts->next, rights = rights->next)
            read_equality(builder, filter, lefts, rights);
        return;
    }

    struct shape_value *a = read_part(builder, filter, left);
    struct shape_value *b = read_part(builder, filter, right);
    builder_equate(builder, a, b, filter->node);
    filter->is_join = are_joined(a, b);
}

/* False, having read nothing, if it is no comparison by order. */
static bool read_order(struct builder *builder, struct shape_filter *filter, const cJSON *node)
{
    const cJSON *fields = json_get(node, "A_Expr");
    const cJSON *left = json_get(fields, "lexpr"), *right = json_get(fields, "rexpr");
    struct str kind = json_get_str(fields, "kind"), op = tree_operator(fields);
    bool between = str_is(kind, "AEXPR_BETWEEN");

    if (!between && !(str_is(kind, "AEXPR_OP") && left && str_in_list(" < <= > >= ", op)))
        return false;
    builder_compare(builder, node);

    struct shape_value *value = read_part(builder, filter, left);
    const cJSON *low = between ? tree_items(right)->child : op.ptr[0] == '>' ? right : NULL;
    const cJSON *high = between ? low->next : low ? NULL : right;
    if (low)
        order(read_part(builder, filter, low), low, value, left);
    if (high)
        order(value, left, read_part(builder, filter, high), high);
    return true;
}

static void read_null_test(struct builder *builder, struct shape_filter *filter, const cJSON *node)
{
    struct shape_value *value = read_part(builder, filter, node);
    const struct names_column *column =
        names_meaning_of(builder->query->names, json_get(node, "ColumnRef"))->column;
    struct shape_source *source =
        column && column->source ? builder->latest[column->source->number] : NULL;

    if (source && source->optional &&
        (value->join || !value->is_column ||
         facts_is_in_key(value->source->table, value->position)))
        source->absent = true;
    else
        builder_rule(builder, (struct shape_values){ 0 }, value);
}

static const cJSON *operands(const cJSON *node, const char *op)
{
    const cJSON *fields = json_get(node, "BoolExpr");

    return str_is(json_get_str(fields, "boolop"), op) ? json_get(fields, "args") : NULL;
}

static bool insists_on(struct builder *builder, const cJSON *whole, const cJSON *part)
{
    JSON_EACH(each, operands(whole, "AND_EXPR"))
        if (insists_on(builder, each, part))
            return true;
    return builder_same(builder, whole, part);
}

static bool read_known_form(struct builder *builder, struct shape_filter *filter,
                            const cJSON *node);

/* What every branch requires holds. So does `ends > x` of `ends IS NULL OR ends > x`. */
static bool read_alternatives(struct builder *builder, struct shape_filter *filter,
                              const cJSON *branches)
{
    const cJSON *first = branches->child, *second = first->next;

    JSON_EACH(part, operands(first, "AND_EXPR")) {
        bool common = true;

        for (const cJSON *other = second; other && common; other = other->next)
            common = insists_on(builder, other, part);
        if (common)
            read_known_form(builder, &(struct shape_filter){ part }, part);
    }
    if (second->next || (!json_get(first, "NullTest") && !json_get(second, "NullTest")))
        return false;
    return read_order(builder, filter, json_get(first, "NullTest") ? second : first);
}

/* False if the node is still to be read. */
static bool read_known_form(struct builder *builder, struct shape_filter *filter, const cJSON *node)
{
    const cJSON *fields = node->child, *right = json_get(fields, "rexpr");
    const cJSON *negated = json_first(operands(node, "NOT_EXPR"));
    const cJSON *flag = negated                         ? negated
                        : json_get(node, "BooleanTest") ? json_get(fields, "arg")
                                                        : node;
    struct str kind = json_get_str(fields, "kind");

    if (str_is(kind, "AEXPR_IN") && !tree_items(right)->child->next) {
        right = tree_items(right)->child;
        kind = STR("AEXPR_OP");
    }
    if (str_in_list(" AEXPR_OP AEXPR_NOT_DISTINCT ", kind) && str_is(operator_of(fields), "=")) {
        builder_compare(builder, node);
        read_equality(builder, filter, json_get(fields, "lexpr"), right);
    } else if (str_is(json_get_str(fields, "nulltesttype"), "IS_NULL")) {
        read_null_test(builder, filter, json_get(fields, "arg"));
    } else if (json_get(flag, "ColumnRef")) {
        builder_rule(builder, (struct shape_values){ 0 }, read_part(builder, filter, flag));
    } else if (operands(node, "OR_EXPR")) {
        return read_alternatives(builder, filter, operands(node, "OR_EXPR"));
    } else {
        return read_order(builder, filter, node);
    }
    return true;
}

void builder_conditions(struct builder *builder, const cJSON *node)
{
    struct shape *shape = builder->shape;
    struct shape_filter filter = { node, .is_outermost = !builder->block->outer };
    const cJSON *parts = operands(node, "AND_EXPR");
    bool required = builder->required;

    if (!node || !builder_enter(builder))
        return;
    JSON_EACH(part, parts)
        builder_conditions(builder, part);
    if (!parts) {
        /* Under NOT or OR, a subquery with no rows need not empty the result. */
        builder->required &= !json_get(node, "BoolExpr");
        if (!read_known_form(builder, &filter, node))
            read_part(builder, &filter, node);
        builder->required = required;
        if (required)
            *ARENA_PUSH(builder->arena, shape->filters, shape->filter_count) = filter;
    }
    builder_leave(builder);
}
