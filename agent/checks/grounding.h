/* Finds signs that a query which runs does not mean what its author thinks. Pure, and the same for
 * every dialect whose statement can be read as PostgreSQL's tree. See docs/grounding.md. */
#pragma once

#include "agent/checks/facts.h"
#include "agent/checks/names.h"
#include "agent/db/rows.h"

/* A query that has passed the guard, so that nothing which it names is hidden. */
struct grounding_query {
    struct str text;     /* What was parsed. */
    const cJSON *select; /* NULL if it could not be. */
    const struct names *names;
    /* NULL where nothing is known. */
    const struct facts_table *(*describe)(void *ctx, const struct names_table *table);
    void *ctx;
    bool ignores_case; /* When the engine compares text. */
};

struct grounding_warning {
    const char *code;
    struct str message;
    struct str without_values; /* Set if the message quotes values that were sampled from rows. */
};

struct grounding_warnings {
    struct grounding_warning *items;
    size_t count;
};

/* Rows is NULL if the query has not run. The warnings, and all work, go in the arena. */
struct grounding_warnings grounding_check(struct arena *arena, const struct grounding_query *query,
                                          const struct db_rows *rows);
