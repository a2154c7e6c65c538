/* Private to the files that build a shape. */
#pragma once

#include "agent/checks/grounding/shape.h"
#include "agent/checks/tree.h"

struct builder {
    struct arena *arena;
    const struct grounding_query *query;
    struct shape *shape;
    struct shape_source **latest; /* The latest copy of each FROM item, by its number. */
    struct shape_block *block;
    bool required; /* With no rows here, the result may well have none. */
    unsigned depth;
};

/* Bounds recursion, which CTEs can take deeper than the tree. If true, builder_leave must follow.
 */
bool builder_enter(struct builder *builder);
void builder_leave(struct builder *builder);

/* Does nothing if the value is there already. */
void builder_add(struct builder *builder, struct shape_values *values, struct shape_value *value);
void builder_rule(struct builder *builder, struct shape_values given, struct shape_value *fixes);
/* The same, given one value. */
void builder_imply(struct builder *builder, struct shape_value *given, struct shape_value *fixes);

/* Builds a subquery that is part of an expression. Its result has the columns, and the block. */
struct shape_source *builder_subquery(struct builder *builder, const cJSON *select);

struct shape_value *builder_column(struct builder *builder, struct shape_source *source,
                                   size_t position);
struct shape_value *builder_named(struct builder *builder, const struct names_column *column);
/* Also records the aggregates, comparisons and subqueries in it, so call it once for a node. */
struct shape_value *builder_value(struct builder *builder, const cJSON *node);
/* The table's column that the node is, unchanged; or NULL. */
struct shape_value *builder_plain_column(struct builder *builder, const cJSON *node);
/* Whether two nodes are the same expression. */
bool builder_same(struct builder *builder, const cJSON *a, const cJSON *b);

/* Takes a WHERE, HAVING or ON clause, which may be NULL. */
void builder_conditions(struct builder *builder, const cJSON *node);
void builder_equate(struct builder *builder, struct shape_value *a, struct shape_value *b,
                    const cJSON *join);
/* Records an A_Expr or CaseExpr node if it compares a column with constants. */
void builder_compare(struct builder *builder, const cJSON *node);
/* Call once the block has all its conditions. */
void builder_close_periods(struct builder *builder);
