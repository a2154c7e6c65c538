/* Private to the resolver: what can be seen from a place in a query. */
#pragma once

#include "agent/checks/names.h"

struct scope_item {
    struct str name;                 /* Empty if no qualifier reaches it. */
    const struct names_table *table; /* Set if schema.table reaches it too. */
    const struct names_row *row;
    bool qualified_only; /* A join over it supplies its columns to bare names. */
};

struct scope_cte {
    struct str name;
    const cJSON *fields;
    struct names_row row;
};

struct scope {
    const struct scope *outer;
    struct scope_item *items;
    size_t item_count;
    struct scope_cte *ctes;
    size_t cte_count;
};

struct resolver {
    struct arena *arena;
    names_lookup lookup;
    void *ctx;
    struct names *names;
    int output;     /* The result column being resolved. */
    bool entangled; /* Some result column decides which rows there are, or their order. */
    size_t steps;
};

/* Counts work; false once there has been too much, after which results are incomplete. */
bool resolver_spend(struct resolver *resolver, size_t steps);
void resolver_use(struct resolver *resolver, const struct names_column *column,
                  enum names_route route, const cJSON *node);
void resolver_use_row(struct resolver *resolver, const struct names_row *row,
                      enum names_route route, const cJSON *node);
/* Records what the node with these fields is. */
void resolver_note(struct resolver *resolver, struct names_meaning meaning);

/* The first column of that name, or NULL. */
const struct names_column *row_find(struct resolver *resolver, const struct names_row *row,
                                    struct str name);
/* The row must only ever have grown by these two. */
void row_add(struct resolver *resolver, struct names_row *row, struct names_column column);
void row_add_all(struct resolver *resolver, struct names_row *row, const struct names_row *more);
/* A copy with its first columns named by a list of String nodes. */
struct names_row row_renamed(struct resolver *resolver, struct names_row row, const cJSON *aliases);

/* Looks in this scope alone. */
const struct names_column *scope_find_column(struct resolver *resolver, const struct scope *scope,
                                             struct str name);

/* What a ColumnRef stands for. At most one is set. */
struct scope_target {
    const struct names_column *column;
    const struct names_row *row;
};

/* Records an unknown name, but leaves the use to the caller. A bare * gives nothing. */
struct scope_target scope_resolve(struct resolver *resolver, const struct scope *scope,
                                  const cJSON *reference);

/* Adds the items of one entry of a FROM list to the scope. */
void resolve_from(struct resolver *resolver, struct scope *scope, const cJSON *node);
struct names_row resolve_subquery(struct resolver *resolver, const struct scope *outer,
                                  const cJSON *select);
/* Takes any part of the tree that holds only expressions. */
void resolve_expressions(struct resolver *resolver, const struct scope *scope, const cJSON *tree);
