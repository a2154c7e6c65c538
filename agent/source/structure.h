#pragma once

#include "catalog/catalog.h"

/* Whether two generated catalogs describe the same schema, whatever its rows were. */
bool structure_is_same(const struct catalog *a, const struct catalog *b);
