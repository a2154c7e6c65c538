/* Writes a catalog from a live database. */
#pragma once

#include "agent/db/db.h"
#include "catalog/catalog.h"

struct generate_op;

/* Take a reference to keep the catalog. */
typedef void (*generate_cb)(void *ctx, struct catalog *catalog, const struct err *err);

/* The catalog lives in memory alone. */
struct generate_op *generate_catalog(uv_loop_t *loop, struct db *db, bool with_samples,
                                     generate_cb done, void *ctx);
void generate_cancel(struct generate_op *op);
