/* The tables and views that the server's listing tool gave. */
#pragma once

#include "agent/db/db.h"
#include "agent/db/remote/payload.h"

struct remote_table {
    struct str schema; /* As listed; may be empty. */
    struct str name;
    struct str comment;
    struct str row_count; /* Its ptr is NULL if the server does not tell. */
    bool is_view;
};

/* Zero it, and set the first two. */
struct remote_listing {
    enum db_engine engine;
    struct str default_schema;
    struct remote_table *tables;
    size_t count;
    size_t text_bytes;
    struct arena arena;
};

MUST_USE bool remote_listing_add(struct remote_listing *listing, const cJSON *items, bool as_views,
                                 struct err *err);
/* Call once all are added. Orders them by schema, then name, and drops repeats and
 * Assay's own store. */
void remote_listing_sort(struct remote_listing *listing);
/* The one table that a statement means by this; NULL if there is none, or no telling which. */
const struct remote_table *remote_listing_find(const struct remote_listing *listing,
                                               struct str schema, struct str name);
/* Its schema as a catalog has it, which is none except on PostgreSQL. */
struct str remote_listing_schema(const struct remote_listing *listing,
                                 const struct remote_table *table);
