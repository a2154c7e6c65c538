/* Which SQLite files may be named at run time. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

/* The file's path with every link resolved, if that lies in one of the folders, which are separated
 * by commas and may be NULL. Else NULL, with one error whether or not the file exists. */
const char *allowed_path(struct arena *arena, const char *folders, const char *path,
                         struct err *err);
