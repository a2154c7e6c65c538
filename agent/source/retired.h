/* Revisions that are out of force. Each is held until nothing else uses it, so that the last
 * reference goes off the loop, and a turn that ends never pays for freeing a large one. */
#pragma once

#include "base/loop.h"
#include "catalog/catalog.h"

struct retired;

struct retired *retired_new(uv_loop_t *loop);
/* Takes over one reference. */
void retired_add(struct retired *retired, struct catalog *catalog);
void retired_free(struct retired *retired);
