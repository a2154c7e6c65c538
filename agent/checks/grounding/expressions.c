/* Builds a shape's values. */
#include "agent/checks/grounding/builder.h"

#define STEPS_PER_VALUE 4

static const char inflatable[] = " sum avg count total ";
static const char other_aggregates[] =
    " min max array_agg string_agg group_concat json_agg jsonb_agg json_object_agg jsonb_object_agg"
    " json_group_array json_group_object bool_and bool_or every bit_and bit_or stddev stddev_pop"
    " stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_slope regr_intercept"
    " regr_r2 any_value ";
/* Functions that, in practice, keep different keys apart. */
static const char reversible[] = " lower upper trim btrim ltrim rtrim lpad date coalesce ifnull ";
static const char testing_operators[] = " = == <> < <= > >= ~ ~* !~ !~* ~~ ~~* !~~ !~~* ";

/* What a part of an expression does for the whole. */
enum role {
    ROLE_AMOUNT,
    ROLE_TEST,
    ROLE_PINNED,
};

bool shape_is_aggregate(const cJSON *node)
{
    const cJSON *call = json_get(node, "FuncCall");
    struct str name = tree_function(call);

    /* With two arguments, these are SQLite's least and greatest. */
    if (!call || (str_in_list(" min max ", name) && tree_from_end(json_get(call, "args"), 1)))
        return false;
    return str_in_list(inflatable, name) || str_in_list(other_aggregates, name) ||
           tree_flag(call, "agg_within_group");
}

static struct shape_value *new_value(struct builder *builder, struct shape_source *source)
{
    struct shape_value *value = ARENA_NEW(builder->arena, struct shape_value, 1);

    shape_spend(builder->shape, STEPS_PER_VALUE);
    value->source = source;
    return value;
}

struct shape_value *builder_column(struct builder *builder, struct shape_source *source,
                                   size_t position)
{
    if (position >= source->columns.count)
        return &source->row;

    struct shape_value **slot = &source->columns.items[position];
    if (!*slot) {
        *slot = new_value(builder, source);
        (*slot)->is_column = source->table != NULL;
        (*slot)->position = position;
    }
    return *slot;
}

/* A name that cannot be traced counts as a constant, which raises no alarm. */
static struct shape_value *untraced(struct builder *builder)
{
    struct shape_value *value = new_value(builder, builder->block->result);

    builder_rule(builder, (struct shape_values){ 0 }, value);
    return value;
}

static struct shape_value *reach(struct builder *builder, const struct names_source *item,
                                 size_t position)
{
    struct shape_source *source = item ? builder->latest[item->number] : NULL;

    if (!source)
        return untraced(builder);

    struct shape_value *value = builder_column(builder, source, position);
    for (struct shape_block *block = builder->block; block && block != source->home;
         block = block->outer)
        builder_add(builder, &block->result->borrowed, value);
    return value;
}

struct shape_value *builder_named(struct builder *builder, const struct names_column *column)
{
    struct shape_value *value = reach(builder, column->source, column->position);

    value->name = column->name;
    return value;
}

static struct shape_value *value_of_reference(struct builder *builder, const cJSON *reference)
{
    const struct names_meaning *meaning = names_meaning_of(builder->query->names, reference);

    return meaning->column ? builder_named(builder, meaning->column)
                           : reach(builder, meaning->row.source, SIZE_MAX);
}

/* Looks through casts to text, which change no value's spelling. */
static const cJSON *find_reference(const cJSON *node)
{
    for (const cJSON *cast; (cast = json_get(node, "TypeCast")); node = json_get(cast, "arg")) {
        const cJSON *type = json_get(cast, "typeName");

        if (json_get(type, "typmods") ||
            !str_in_list(" text varchar ", tree_string(tree_from_end(json_get(type, "names"), 0))))
            break;
    }
    return json_get(node, "ColumnRef");
}

struct shape_value *builder_plain_column(struct builder *builder, const cJSON *node)
{
    const cJSON *reference = find_reference(node);
    struct shape_value *value = reference ? value_of_reference(builder, reference) : NULL;

    return value && value->is_column ? value : NULL;
}

bool builder_same(struct builder *builder, const cJSON *a, const cJSON *b)
{
    if (a == b)
        return true;
    if (!a || !b || !shape_spend(builder->shape, 1) || a->type != b->type ||
        !str_eq(json_str(a), json_str(b)) || a->valueint != b->valueint)
        return false;
    if (str_is(str_of(a->string), "ColumnRef"))
        return value_of_reference(builder, a) == value_of_reference(builder, b);
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next) {
        struct str key = str_of(a->string);

        if (!str_is(key, b->string) || (!str_is(key, "location") && !builder_same(builder, a, b)))
            return false;
    }
    return !a && !b;
}

static struct shape_value *find_term(struct builder *builder, const cJSON *node)
{
    const struct shape_block *block = builder->block;

    for (size_t i = 0; i < block->term_count; i++)
        if (builder_same(builder, block->terms[i].node, node))
            return block->terms[i].value;
    return NULL;
}

static void take(struct builder *builder, struct shape_value *whole, struct shape_value *part,
                 enum role role)
{
    builder_add(builder, &whole->inputs, part);
    if (role != ROLE_TEST)
        builder_add(builder, role == ROLE_AMOUNT ? &whole->amounts : &whole->pinned, part);
}

static void visit(struct builder *builder, struct shape_value *whole, const cJSON *tree,
                  enum role role);

/* A rank is taken to have no ties. */
static void add_window_rules(struct builder *builder, struct str function, const cJSON *window,
                             struct shape_value *value, struct shape_values partition)
{
    struct shape_values numbered = { 0 };

    if (str_in_list(" row_number rank dense_rank ", function)) {
        for (size_t i = 0; i < partition.count; i++)
            builder_add(builder, &numbered, partition.items[i]);
        builder_add(builder, &numbered, value);
        builder_rule(builder, numbered, &builder->block->result->row);
    } else if (!json_get(window, "orderClause") ||
               str_in_list(" first_value last_value ", function)) {
        builder_rule(builder, partition, value);
    }
}

/* The result of an aggregate or a window function belongs to the block's own rows. */
static struct shape_value *value_of_summary(struct builder *builder, const cJSON *node)
{
    struct shape_block *block = builder->block;
    const cJSON *call = node->child, *window = json_get(call, "over");
    struct shape_aggregate aggregate = { node, tree_function(call), new_value(builder, NULL),
                                         window != NULL };
    struct shape_value *value = new_value(builder, block->result);
    struct str window_name = json_get_str(window, "name");

    visit(builder, aggregate.argument, json_get(call, "args"), ROLE_AMOUNT);
    visit(builder, aggregate.argument, json_get(call, "agg_filter"), ROLE_PINNED);
    JSON_EACH(definition, window_name.len ? json_get(block->select, "windowClause") : NULL)
        if (str_eq(json_get_str(definition->child, "name"), window_name))
            window = definition->child;
    JSON_EACH(key, json_get(window, "partitionClause"))
        builder_add(builder, &aggregate.partition, builder_value(builder, key));
    visit(builder, new_value(builder, NULL), json_get(window, "orderClause"), ROLE_TEST);

    if (window)
        add_window_rules(builder, aggregate.function, window, value, aggregate.partition);
    else
        block->aggregated = true;
    if (str_in_list(inflatable, aggregate.function) && !tree_flag(call, "agg_distinct"))
        *ARENA_PUSH(builder->arena, block->aggregates, block->aggregate_count) = aggregate;
    return value;
}

static void visit_subquery(struct builder *builder, struct shape_value *whole, const cJSON *link,
                           enum role role)
{
    const cJSON *tested = json_get(link, "testexpr");
    struct shape_source *result = builder_subquery(builder, json_get(link, "subselect")->child);
    struct shape_value *column = builder_plain_column(builder, tested);
    struct shape_value *listed = result->columns.count ? result->columns.items[0] : NULL;
    struct shape *shape = builder->shape;

    if (!str_is(json_get_str(link, "subLinkType"), "EXPR_SUBLINK"))
        role = ROLE_TEST;
    visit(builder, whole, tested, role);
    for (size_t i = 0; i < result->borrowed.count; i++)
        take(builder, whole, result->borrowed.items[i], role);
    if (column && listed && listed->is_column && !json_get(link, "operName"))
        *ARENA_PUSH(builder->arena, shape->joins, shape->join_count) =
            (struct shape_join){ { column, listed } };
}

static void visit_case(struct builder *builder, struct shape_value *whole, const cJSON *fields,
                       enum role role)
{
    visit(builder, whole, json_get(fields, "arg"), ROLE_PINNED);
    JSON_EACH(branch, json_get(fields, "args")) {
        visit(builder, whole, json_get(branch->child, "expr"), ROLE_PINNED);
        visit(builder, whole, json_get(branch->child, "result"), role);
    }
    visit(builder, whole, json_get(fields, "defresult"), role);
}

static enum role role_under_operator(const cJSON *fields, enum role role)
{
    struct str kind = json_get_str(fields, "kind"), op = tree_operator(fields);

    if (str_is(kind, "AEXPR_NULLIF") ||
        (str_is(kind, "AEXPR_OP") && !str_in_list(testing_operators, op)))
        return role;
    return str_is(kind, "AEXPR_OP") && op.ptr[0] == '=' ? ROLE_PINNED : ROLE_TEST;
}

static void visit_node(struct builder *builder, struct shape_value *whole, const cJSON *node,
                       enum role role)
{
    struct str type = tree_type(node);
    const cJSON *fields = node->child;
    struct shape_value *term;

    if (str_is(type, "ColumnRef")) {
        take(builder, whole, value_of_reference(builder, fields), role);
    } else if ((term = find_term(builder, node))) {
        take(builder, whole, term, role);
    } else if (str_is(type, "A_Expr")) {
        builder_compare(builder, node);
        role = role_under_operator(fields, role);
        visit(builder, whole, json_get(fields, "lexpr"), role);
        visit(builder, whole, json_get(fields, "rexpr"), role);
    } else if (str_is(type, "FuncCall") && (json_get(fields, "over") || shape_is_aggregate(node))) {
        take(builder, whole, value_of_summary(builder, node), role);
    } else if (str_is(tree_function(fields), "iif")) {
        JSON_EACH(argument, json_get(fields, "args"))
            visit(builder, whole, argument,
                  argument == json_get(fields, "args")->child ? ROLE_PINNED : role);
    } else if (str_is(type, "SubLink")) {
        visit_subquery(builder, whole, fields, role);
    } else if (str_is(type, "CaseExpr")) {
        builder_compare(builder, node);
        visit_case(builder, whole, fields, role);
    } else {
        JSON_EACH(member, fields)
            visit(builder, whole, member, str_is(type, "NullTest") ? ROLE_TEST : role);
    }
}

/* Takes a node, a list, or any member of a node's fields. Only a type's name starts in capitals. */
static void visit(struct builder *builder, struct shape_value *whole, const cJSON *tree,
                  enum role role)
{
    struct str type = tree_type(tree);

    if (!json_first(tree) || str_is(type, "A_Const") || str_is(type, "String") ||
        !builder_enter(builder))
        return;
    if (type.len && type.ptr[0] <= 'Z')
        visit_node(builder, whole, tree, role);
    else
        JSON_EACH(member, tree)
            visit(builder, whole, member, role);
    builder_leave(builder);
}

/* Whether an expression of one input has a different result for each value of it. */
static bool is_reversible(const cJSON *node)
{
    struct str type = tree_type(node);
    const cJSON *fields = json_first(node);

    if (str_is(type, "ColumnRef") || str_is(type, "A_Const"))
        return true;
    if (str_is(type, "TypeCast") || str_is(type, "CollateClause"))
        return is_reversible(json_get(fields, "arg"));
    if (str_is(type, "A_Expr"))
        return str_in_list(" + - * || ", tree_operator(fields)) &&
               is_reversible(json_get(fields, "lexpr")) && is_reversible(json_get(fields, "rexpr"));
    return (str_is(type, "CoalesceExpr") || str_in_list(reversible, tree_function(fields))) &&
           is_reversible(json_first(json_get(fields, "args")));
}

static bool is_term(const struct shape_block *block, const struct shape_value *value)
{
    for (size_t i = 0; i < block->term_count; i++)
        if (block->terms[i].value == value)
            return true;
    return false;
}

struct shape_value *builder_value(struct builder *builder, const cJSON *node)
{
    const cJSON *reference = find_reference(node);
    struct shape_value *value =
        reference ? value_of_reference(builder, reference) : find_term(builder, node);

    if (value)
        return value;
    if (json_get(json_get(node, "FuncCall"), "over") || shape_is_aggregate(node))
        return value_of_summary(builder, node);
    value = new_value(builder, NULL);
    visit(builder, value, node, ROLE_AMOUNT);
    builder_rule(builder, value->inputs, value);
    /* An expression of a group's term is taken to format it, as to_char does a month. */
    if (value->inputs.count == 1 &&
        (is_reversible(node) || is_term(builder->block, value->inputs.items[0])))
        builder_imply(builder, value, value->inputs.items[0]);
    return value;
}
