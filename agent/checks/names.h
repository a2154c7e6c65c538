/* Resolves the names in a query as PostgreSQL does: FROM items through aliases, subqueries, CTEs,
 * joins and LATERAL, and each column reference to the table column that it reads. Pure.
 *
 * Where it cannot be sure, as with the columns of a function in FROM, it reports every table
 * column that the engine might read, so a column that has no use is certainly not read. */
#pragma once

#include "base/json.h"

#define NAMES_NO_OUTPUT (-1)

/* A table or view, as the caller knows it. */
struct names_relation {
    struct str *columns; /* All of them, in the engine's order. */
    size_t column_count;
};

/* The schema is empty for an unqualified name. Returns NULL if there is no such relation, and
 * otherwise the same pointer for the same relation. */
typedef struct names_relation *(*names_lookup)(void *ctx, struct str schema, struct str name);

/* One mention of a table or view. A mention of a CTE is not one. */
struct names_table {
    struct str database, schema, name; /* As written. */
    struct names_relation *relation;   /* NULL if there is none. */
    int location;
};

struct names_column {
    struct str name; /* Empty if it cannot be told. */
    /* The table column that it is, unchanged, through any subqueries; NULL if it is computed. */
    const struct names_table *table;
    size_t index;
};

/* The columns of a FROM item or of a query's result. */
struct names_row {
    struct names_column *columns;
    size_t count;
    bool open; /* It may have more, in any position, or has some whose names cannot be told. */
};

enum names_route {
    NAMES_BY_NAME,
    NAMES_BY_STAR,
    NAMES_BY_ROW,  /* A whole-row value. */
    NAMES_BY_JOIN, /* USING or NATURAL. */
};

/* A read of a table column's values. */
struct names_use {
    const struct names_table *table;
    size_t index;
    struct str written; /* The name that it goes by there, which may be an alias. */
    enum names_route route;
    const cJSON *node; /* The fields of the ColumnRef or JoinExpr. */
    /* The one result column that it bears on, or NAMES_NO_OUTPUT if it may bear on any. */
    int output;
};

/* A reference that matches no known column. The engine reads t.name as the call name(t) if it
 * can, and the uses do not cover that. */
struct names_unknown {
    struct str name;
    bool qualified;
    const struct names_row *row; /* That of its qualifier, if that is known. */
    int location;
};

struct names {
    struct names_table **tables;
    size_t table_count;
    struct names_use *uses;
    size_t use_count;
    struct names_unknown *unknowns;
    size_t unknown_count;
    struct names_row **rows; /* Of every FROM item but the joins. */
    size_t row_count;
    struct names_row result;
};

/* Takes the fields of a SelectStmt. All that it fills in lives in the arena. Fails, with
 * ERR_TOO_LARGE, only on a query that names or expands to millions of columns. */
MUST_USE bool names_resolve(struct arena *arena, const cJSON *select, names_lookup lookup,
                            void *ctx, struct names *names, struct err *err);
