/* Resolves the names in a query as PostgreSQL does: FROM items through aliases, subqueries, CTEs,
 * joins and LATERAL, and each column reference to the table column that it reads. Pure.
 *
 * Where it cannot be sure, as with the columns of a function in FROM, it reports every table
 * column that the engine might read, so a column that has no use is certainly not read. */
#pragma once

#include "base/json.h"
#include "base/map.h"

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

/* A FROM item other than a join. */
struct names_source {
    struct str name;
    const struct names_table *table; /* If it is a table or view. */
    const cJSON *select;             /* If it is a subquery or CTE. */
    size_t number;                   /* Its place among the rows of struct names. */
};

struct names_column {
    struct str name; /* Empty if it cannot be told. */
    /* The table column that it is, unchanged, through any subqueries; NULL if it is computed. */
    const struct names_table *table;
    size_t index;
    /* The nearest FROM item that it comes from, if any, and its place there. */
    const struct names_source *source;
    size_t position;
    const cJSON *expression; /* Of a result column that no * gave. */
};

/* The columns of a FROM item or of a query's result. */
struct names_row {
    struct names_column *columns;
    size_t count;
    bool open; /* It may have more, in any position, or has some whose names cannot be told. */
    const struct names_source *source; /* Whose row it is, if any's. */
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

/* What a node of the tree turned out to be. */
struct names_meaning {
    const cJSON *fields;
    const struct names_column *column; /* Of a ColumnRef. */
    /* A FROM item's row or a SelectStmt's result; the columns that a JoinExpr merges, in pairs; the
     * row that a ColumnRef with no column is, or lies in. */
    struct names_row row;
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
    struct map meanings;
};

/* Takes the fields of a SelectStmt. All that it fills in lives in the arena. Fails, with
 * ERR_TOO_LARGE, only on a query that names or expands to millions of columns. */
MUST_USE bool names_resolve(struct arena *arena, const cJSON *select, names_lookup lookup,
                            void *ctx, struct names *names, struct err *err);
/* Takes the fields of a node. Zeroed if the node means nothing known. */
const struct names_meaning *names_meaning_of(const struct names *names, const cJSON *fields);
