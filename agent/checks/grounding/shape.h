/* A query as the checks see it: its sources, its values, and rules for which values fix which. Each
 * mention of a CTE gets a copy of its own, so a rule can be followed through any subquery. */
#pragma once

#include "agent/checks/grounding.h"

/* What a value is taken to be fixed by. */
enum shape_premise {
    SHAPE_GIVEN_GROUP, /* One group of an aggregate. */
    SHAPE_GIVEN_ROW,   /* That, and one row of what is aggregated. */
    SHAPE_PREMISES,
};

struct shape_values {
    struct shape_value **items;
    size_t count;
};

/* A source's row, one of its columns, or an expression. */
struct shape_value {
    struct shape_source *source; /* Whose row it belongs to; NULL if it is made of others. */
    bool is_column;              /* Of a described table, unchanged. */
    size_t position;

    struct shape_values inputs;  /* All that an expression reads. */
    struct shape_values amounts; /* Those that make up its result, rather than choose it. */
    struct shape_values pinned;  /* Those that it tests for equality. */

    /* The condition that joins it to another source: an A_Expr node, or a JoinExpr's fields. */
    const cJSON *join;
    struct str name;

    /* The fan-out check's marks. */
    unsigned fixed_in[SHAPE_PREMISES], traced_in;
};

/* Rows that agree in all the given values agree in the other. */
struct shape_rule {
    struct shape_values given;
    struct shape_value *fixes;
};

/* One end of a period or band: `column` is at most, or at least, `against`. */
struct shape_bound {
    struct shape_value *column, *against;
    const cJSON *against_node;
};

struct shape_source {
    struct str name;
    size_t order; /* Less for one that the query names sooner. */
    struct shape_block *home;
    const struct facts_table *table; /* If it is a described table or view. */
    struct shape_block *block;       /* If it is a single SELECT. */
    struct shape_value row;
    struct shape_values columns;  /* NULL where nothing uses one. */
    struct shape_values borrowed; /* What its query reads of outer blocks, as constants. */
    bool is_from_item;
    bool optional; /* An outer join may give NULLs for it. */
    bool absent;   /* Only such rows are kept. */
    struct shape_bound start, end;

    /* The fan-out check's marks. */
    unsigned holds_amount_in, tried_since;

    struct shape_source *joined_under; /* The join check's. */
};

struct shape_aggregate {
    const cJSON *node;
    struct str function;
    struct shape_value *argument;
    bool windowed;
    struct shape_values partition;
};

/* One of the conditions, joined by AND, that every row must meet. */
struct shape_filter {
    const cJSON *node;
    struct shape_values values;
    bool is_join;
    bool is_outermost;
};

/* A table's column, compared with a constant. */
struct shape_comparison {
    const cJSON *node;
    const struct shape_value *column;
    struct str op; /* As if the column came first. */
    const cJSON *constant;
    bool is_alone; /* Not one of a list. */
};

/* Two tables' columns that are matched. */
struct shape_join {
    const struct shape_value *sides[2];
};

/* An expression of GROUP BY or DISTINCT ON. */
struct shape_term {
    const cJSON *node;
    struct shape_value *value;
};

/* One SELECT. */
struct shape_block {
    const cJSON *select;
    struct shape_block *outer;
    struct shape_source *result; /* The source that it is to its outer block. */
    struct shape_source **sources;
    size_t source_count;
    struct shape_rule *rules;
    size_t rule_count;
    struct shape_aggregate *aggregates; /* Those that a repeated row would change. */
    size_t aggregate_count;
    struct shape_values groups;
    struct shape_term *terms;
    size_t term_count;
    bool aggregated, has_totals;
    bool merges; /* It makes one row of several. */
};

struct shape {
    struct shape_block *outermost; /* NULL for a set operation. */
    struct shape_block **blocks;
    size_t block_count;
    struct shape_filter *filters; /* Those that can leave the result empty. */
    size_t filter_count;
    struct shape_comparison *comparisons;
    size_t comparison_count;
    struct shape_join *joins;
    size_t join_count;
    size_t source_count, steps;
};

/* Counts work; false once there has been too much, after which nothing found can be trusted. */
bool shape_spend(struct shape *shape, size_t steps);
void shape_build(struct arena *arena, const struct grounding_query *query, struct shape *shape);
/* Whether the node calls an aggregate, with or without a window. */
bool shape_is_aggregate(const cJSON *node);
