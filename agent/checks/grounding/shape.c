/* Builds a shape's blocks and sources. */
#include "agent/checks/grounding/builder.h"

/* Up to about 10 ms. */
#define MAX_STEPS 400000
#define MAX_DEPTH 2000
#define STEPS_PER_BLOCK 50

bool shape_spend(struct shape *shape, size_t steps)
{
    shape->steps += steps;
    return shape->steps <= MAX_STEPS;
}

bool builder_enter(struct builder *builder)
{
    if (!shape_spend(builder->shape, builder->depth < MAX_DEPTH ? 1 : MAX_STEPS))
        return false;
    builder->depth++;
    return true;
}

void builder_leave(struct builder *builder)
{
    builder->depth--;
}

void builder_add(struct builder *builder, struct shape_values *values, struct shape_value *value)
{
    if (!shape_spend(builder->shape, 1 + values->count / 16))
        return;
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return;
    *ARENA_PUSH(builder->arena, values->items, values->count) = value;
}

void builder_rule(struct builder *builder, struct shape_values given, struct shape_value *fixes)
{
    struct shape_block *block = builder->block;

    if (shape_spend(builder->shape, 1))
        *ARENA_PUSH(builder->arena, block->rules, block->rule_count) =
            (struct shape_rule){ given, fixes };
}

void builder_imply(struct builder *builder, struct shape_value *given, struct shape_value *fixes)
{
    struct shape_values one = { 0 };

    builder_add(builder, &one, given);
    builder_rule(builder, one, fixes);
}

static struct shape_source *new_source(struct builder *builder, size_t column_count)
{
    struct shape_source *source = ARENA_NEW(builder->arena, struct shape_source, 1);

    source->order = builder->shape->source_count++;
    source->home = builder->block;
    source->row.source = source;
    if (shape_spend(builder->shape, column_count / 8))
        source->columns =
            (struct shape_values){ ARENA_NEW(builder->arena, struct shape_value *, column_count),
                                   column_count };
    return source;
}

static void add_keys(struct builder *builder, struct shape_source *source)
{
    for (size_t i = 0; i < source->table->key_count; i++) {
        struct facts_columns key = source->table->keys[i];
        struct shape_values given = { 0 };

        for (size_t k = 0; k < key.count; k++)
            builder_add(builder, &given, builder_column(builder, source, key.items[k]));
        builder_rule(builder, given, &source->row);
    }
}

static void build_select(struct builder *builder, const cJSON *select, struct shape_source *result);

static void add_source(struct builder *builder, const cJSON *fields, bool optional)
{
    const struct grounding_query *query = builder->query;
    struct names_row row = names_meaning_of(query->names, fields)->row;
    struct shape_source *source = new_source(builder, row.count);
    struct shape_block *block = builder->block;
    bool required = builder->required;

    source->name = row.source->name;
    source->is_from_item = true;
    source->optional = optional;
    *ARENA_PUSH(builder->arena, block->sources, block->source_count) = source;
    if (row.source->table && row.source->table->relation)
        source->table = query->describe(query->ctx, row.source->table);
    if (source->table)
        add_keys(builder, source);

    /* A recursive CTE meets its own mention again, while that is still being built. */
    bool recurs = false;
    for (const struct shape_block *outer = block; outer && !recurs; outer = outer->outer)
        recurs = outer->select == row.source->select;
    builder->required &= !optional;
    if (row.source->select && !recurs)
        build_select(builder, row.source->select, source);
    builder->required = required;
    builder->latest[row.source->number] = source;
}

static void add_from(struct builder *builder, const cJSON *node, bool optional);

static void add_join(struct builder *builder, const cJSON *join, bool optional)
{
    struct str type = json_get_str(join, "jointype");
    struct names_row pairs = names_meaning_of(builder->query->names, join)->row;
    bool required = builder->required;

    add_from(builder, json_get(join, "larg"),
             optional || str_in_list(" JOIN_RIGHT JOIN_FULL ", type));
    add_from(builder, json_get(join, "rarg"),
             optional || str_in_list(" JOIN_LEFT JOIN_FULL ", type));
    for (size_t i = 0; i + 1 < pairs.count; i += 2)
        builder_equate(builder, builder_named(builder, &pairs.columns[i]),
                       builder_named(builder, &pairs.columns[i + 1]), join);
    builder->required &= !optional && str_is(type, "JOIN_INNER");
    builder_conditions(builder, json_get(join, "quals"));
    builder->required = required;
}

static void add_from(struct builder *builder, const cJSON *node, bool optional)
{
    if (!builder_enter(builder))
        return;
    if (json_get(node, "JoinExpr"))
        add_join(builder, node->child, optional);
    else if (json_get(node, "RangeTableSample"))
        add_from(builder, json_get(node->child, "relation"), optional);
    else
        add_source(builder, node->child, optional);
    builder_leave(builder);
}

/* The result column that an item of GROUP BY or DISTINCT ON gives by number or name; or NULL. */
static const struct names_column *find_output(struct builder *builder, const cJSON *key,
                                              struct names_row outputs)
{
    const cJSON *reference = json_get(key, "ColumnRef"), *parts = json_get(reference, "fields");
    size_t number = (size_t)tree_count(key);

    if (number)
        return number <= outputs.count ? &outputs.columns[number - 1] : NULL;
    if (!reference || names_meaning_of(builder->query->names, reference)->column ||
        !shape_spend(builder->shape, outputs.count / 8))
        return NULL;
    for (size_t i = 0; i < outputs.count; i++)
        if (str_eq(outputs.columns[i].name, tree_string(json_first(parts))))
            return &outputs.columns[i];
    return NULL;
}

static struct shape_value *value_of_output(struct builder *builder,
                                           const struct names_column *column)
{
    return column->expression ? builder_value(builder, column->expression)
                              : builder_named(builder, column);
}

/* Later mentions of the same expression give the same value. */
static void add_term(struct builder *builder, const cJSON *key, struct names_row outputs,
                     struct shape_values *terms)
{
    struct shape_block *block = builder->block;
    const cJSON *set = json_get(key, "GroupingSet"), *row = json_get(key, "RowExpr");

    if (set || row) {
        block->has_totals |= set != NULL;
        JSON_EACH(member, set ? json_get(set, "content") : json_get(row, "args"))
            add_term(builder, member, outputs, terms);
        return;
    }

    const struct names_column *output = find_output(builder, key, outputs);
    const cJSON *node = output ? output->expression : key;
    struct shape_value *value =
        output ? value_of_output(builder, output) : builder_value(builder, key);
    builder_add(builder, terms, value);
    if (node && !json_get(node, "ColumnRef"))
        *ARENA_PUSH(builder->arena, block->terms, block->term_count) =
            (struct shape_term){ node, value };
}

/* Tells the outer block what fixes a row of the result, and what such a row fixes. */
static void export_rules(struct builder *builder, const struct shape_block *block,
                         struct shape_values distinct)
{
    struct shape_source *result = block->result;
    struct shape_values rows = { 0 };

    for (size_t i = 0; i < block->source_count; i++) {
        if (block->sources[i]->absent)
            continue;
        builder_add(builder, &rows, &block->sources[i]->row);
        if (!block->merges)
            builder_imply(builder, &result->row, &block->sources[i]->row);
    }
    builder_rule(builder, rows, &result->row);
    for (size_t i = 0; i < result->columns.count; i++)
        if (result->columns.items[i])
            builder_imply(builder, &result->row, result->columns.items[i]);

    /* Under LATERAL, these keys hold within each row of the outer block. */
    const struct {
        bool holds;
        struct shape_values values;
    } keys[] = {
        { block->aggregated, block->groups },
        { distinct.count > 0, distinct },
        { tree_count(json_get(block->select, "limitCount")) == 1 },
    };
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        struct shape_values given = { 0 };

        for (size_t k = 0; keys[i].holds && k < keys[i].values.count; k++) {
            builder_add(builder, &given, keys[i].values.items[k]);
            builder_imply(builder, &result->row, keys[i].values.items[k]);
        }
        for (size_t k = 0; keys[i].holds && k < result->borrowed.count; k++)
            builder_add(builder, &given, result->borrowed.items[k]);
        if (keys[i].holds)
            builder_rule(builder, given, &result->row);
    }
}

/* Gives the values that DISTINCT makes a key of. */
static struct shape_values build_clauses(struct builder *builder, struct shape_block *block)
{
    const cJSON *select = block->select, *distinct = json_get(select, "distinctClause");
    struct names_row outputs = names_meaning_of(builder->query->names, select)->row;
    struct shape_values columns = block->result->columns, distinct_on = { 0 };
    bool all_distinct = distinct && !json_first(json_first(distinct));

    JSON_EACH(node, json_get(select, "fromClause"))
        add_from(builder, node, false);
    builder_conditions(builder, json_get(select, "whereClause"));
    builder_close_periods(builder);
    JSON_EACH(key, json_get(select, "groupClause"))
        add_term(builder, key, outputs, &block->groups);
    JSON_EACH(key, all_distinct ? NULL : distinct)
        add_term(builder, key, outputs, &distinct_on);
    builder_conditions(builder, json_get(select, "havingClause"));

    bool required = builder->required;
    builder->required = false;
    for (size_t i = 0; i < min_size(outputs.count, columns.count); i++) {
        struct shape_value *value = value_of_output(builder, &outputs.columns[i]);

        /* A constant or a flag belongs to the result's own row. */
        if (!value->source && !value->amounts.count)
            value->source = block->result;
        columns.items[i] = value;
        if (all_distinct)
            builder_add(builder, &distinct_on, value);
    }
    JSON_EACH(sort, json_get(select, "sortClause"))
        builder_value(builder, json_get(sort->child, "node"));
    builder->required = required;
    block->aggregated |= json_get(select, "groupClause") != NULL;
    block->merges = block->aggregated || distinct;
    return distinct_on;
}

/* The arms of a set operation are checked each by itself, and tell nothing of its result. */
static void build_select(struct builder *builder, const cJSON *select, struct shape_source *result)
{
    struct shape *shape = builder->shape;

    if (!shape_spend(shape, STEPS_PER_BLOCK + builder->depth) || !builder_enter(builder))
        return;

    struct shape_block *block = ARENA_NEW(builder->arena, struct shape_block, 1);
    *block = (struct shape_block){ select, builder->block, result };
    builder->block = block;
    if (json_get(select, "larg")) {
        builder_subquery(builder, json_get(select, "larg"));
        builder_subquery(builder, json_get(select, "rarg"));
    } else if (!json_get(select, "valuesLists")) {
        struct shape_values distinct = build_clauses(builder, block);

        result->block = block;
        *ARENA_PUSH(builder->arena, shape->blocks, shape->block_count) = block;
        builder->block = block->outer;
        if (result->is_from_item)
            export_rules(builder, block, distinct);
    }
    builder->block = block->outer;
    builder_leave(builder);
}

struct shape_source *builder_subquery(struct builder *builder, const cJSON *select)
{
    struct shape_source *result =
        new_source(builder, names_meaning_of(builder->query->names, select)->row.count);

    build_select(builder, select, result);
    return result;
}

void shape_build(struct arena *arena, const struct grounding_query *query, struct shape *shape)
{
    struct builder builder = { arena, query, shape, .required = true };

    builder.latest = ARENA_NEW(arena, struct shape_source *, query->names->row_count);
    shape->outermost = builder_subquery(&builder, query->select)->block;
}
