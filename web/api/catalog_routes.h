/* The routes behind the catalog's screens. Private to web/api. */
#pragma once

#include "web/api/routes.h"

/* A request that is answered off the loop, since it may pass over the whole catalog. */
struct catalog_work {
    const struct api_call *call; /* Only its body and parameter may be read. */
    struct catalog *catalog;
    enum db_engine engine;
    struct str default_schema;
    struct str table; /* The query's parameter of that name. */
    bool for_editor;
    struct arena arena;
    struct buf out;
};

/* Writes the reply's JSON to out. It may block. */
typedef bool (*catalog_work_fn)(struct catalog_work *work, struct err *err);

void catalog_work_start(struct api_call *call, catalog_work_fn answer);

/* Appends the name that these routes know a table by: schema.table, if its file gives a schema. */
void table_id_put(struct buf *out, const char *key, const struct catalog_table *table);
/* Also takes what lookup_table does. A hidden table is ERR_NOT_FOUND, like an absent one. */
const struct catalog_table *table_id_find(const struct catalog *catalog, struct str default_schema,
                                          struct str id, struct err *err);

/* Appends the members id, schema, name and view. */
void table_put_identity(const struct catalog_work *work, struct buf *out,
                        const struct catalog_table *table);
/* Appends an element of an array. */
void join_write_json(struct buf *out, const struct catalog_relationship *join);

void route_list_tables(struct api_call *call);
void route_read_table(struct api_call *call);
void route_map(struct api_call *call);
void route_sample(struct api_call *call);
void route_drift(struct api_call *call);
void route_validate(struct api_call *call);
