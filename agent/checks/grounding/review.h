/* Private to the checks: what they share. */
#pragma once

#include "agent/checks/grounding/shape.h"
#include "agent/checks/tree.h"

/* What the result shows of the rows that met the outermost query's conditions. */
enum review_matches {
    REVIEW_MATCHES_UNKNOWN,
    REVIEW_MATCHES_SOME,
    REVIEW_NO_ROWS,
    REVIEW_ONLY_NULLS,  /* An aggregate over nothing. */
    REVIEW_ONLY_ZEROES, /* The same, where it gives 0. */
};

struct review {
    struct arena *arena;
    const struct grounding_query *query;
    struct shape shape;
    enum review_matches matches;
    struct grounding_warnings warnings;
    unsigned round; /* Tells a check's marks from older ones. */
};

/* Gives the warning, for its without_values to be set; NULL if it has been given already. */
struct grounding_warning *review_warn(struct review *review, const char *code, struct str message);

void check_fan_out(struct review *review);
void check_joins(struct review *review);
void check_values(struct review *review);
enum review_matches read_matches(const struct review *review, const struct db_rows *rows);
void check_empty(struct review *review);

/* Whether the constant is in any list of its column's values. */
bool is_listed_value(struct review *review, const struct shape_comparison *comparison);
/* Whether it is missing from a complete list of its column's values. */
bool is_unknown_value(struct review *review, const struct shape_comparison *comparison);

/* These give text for a message, NUL-terminated. A long expression ends in an ellipsis. */
const char *show_expression(const struct review *review, const cJSON *node);
const char *show_text(const struct review *review, struct str text);
/* As table.column. */
const char *show_column(const struct review *review, const struct shape_value *column);
/* A constant's text, from the fields of an A_Const; ptr is NULL for NULL and for booleans. */
struct str constant_text(const struct review *review, const cJSON *constant);
