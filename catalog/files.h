/* What can be told of a catalog's files from their paths. */
#pragma once

#include "catalog/snapshot.h"

bool catalog_is_yaml(struct str path);
/* Orders two struct catalog_file, for qsort. */
int catalog_compare_paths(const void *a, const void *b);
