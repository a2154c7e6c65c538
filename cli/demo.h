/* The demo shop, compiled in from catalog/example. */
#pragma once

#include "base/arena.h"
#include "catalog/catalog.h"

/* The path of its database, which is made in the cache folder once a day. */
const char *demo_database(struct arena *arena, const char *cache, struct err *err);
MUST_USE struct catalog *demo_catalog(struct err *err);
