/* Finds the files of a catalog folder. */
#pragma once

#include "base/arena.h"
#include "catalog/snapshot.h"

struct folder_files {
    struct catalog_file *items;
    size_t count;
};

/* Follows links that stay inside the folder. Paths and texts live in the arena. */
MUST_USE bool folder_read(struct arena *arena, const char *folder, struct folder_files *files,
                          struct err *err);
