/* Builds a schema from the rows of introspect_queries.h, or from any that a server sends. Pure. */
#pragma once

#include "agent/db/introspect_queries.h"
#include "agent/db/schema.h"

/* Zero it, and set the first two. The schema needs its engine. */
struct schema_reader {
    struct schema *schema;
    const struct introspect_queries *queries;
    struct arena scratch; /* Free it after the last step. */
    struct map tables;    /* By id. */
    struct map enums;     /* By id. */
};

/* Each step at most once, and in order. */
void schema_read(struct schema_reader *reader, enum introspect_step step,
                 const struct db_rows *rows);
