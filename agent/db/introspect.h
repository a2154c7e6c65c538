/* Reads a database's structure in a fixed number of queries, with no right but SELECT. Leaves out
 * what the role cannot read, what extensions own, and the schema of Assay's own store. */
#pragma once

#include "agent/db/schema.h"

struct introspect_op;

/* The callee owns the schema. */
typedef void (*introspect_cb)(void *ctx, struct schema *schema, const struct err *err);

struct introspect_op *introspect(uv_loop_t *loop, struct db *db, introspect_cb done, void *ctx);
void introspect_cancel(struct introspect_op *op);
