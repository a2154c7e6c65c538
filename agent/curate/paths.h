/* Gives tables file names that no file system confuses, whatever it makes of case and accents. */
#pragma once

#include "agent/db/schema.h"

#define PATH_JOINS "relationships/joins.yaml"
#define PATH_ENUMS "enums/enums.yaml"
#define PATH_FUNCTIONS "functions/functions-overview.yaml"

/* Set the arena and leave the rest zeroed. */
struct paths {
    struct arena *arena;
    struct map taken;
};

/* False if the path, with any extension, was taken before. */
bool paths_take(struct paths *paths, struct str path);
/* Takes a path like tables/orders.yaml, or views/eu.sales.yaml outside the default schema. */
struct str paths_choose(struct paths *paths, const struct schema *schema,
                        const struct schema_table *table);
