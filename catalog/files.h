/* What can be told of a catalog's files from their paths. */
#pragma once

#include "catalog/snapshot.h"

/* These four ignore case. */
bool catalog_has_extension(struct str path, const char *extension);
bool catalog_is_yaml(struct str path);
bool catalog_is_in_folder(struct str path, const char *folder);
bool catalog_is_table_path(struct str path);
/* Orders two struct catalog_file, for qsort. */
int catalog_compare_paths(const void *a, const void *b);
