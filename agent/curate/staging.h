/* A dot folder inside a catalog's, where files are written whole before any is put in its place. So
 * a full disk changes nothing, and a kill leaves each file as it was or as it should be. All of it
 * blocks. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/err.h"

struct staging {
    const char *folder; /* The catalog's. */
    const char *path;
    bool flushes_each;
    struct arena arena;
};

/* Also removes what a killed command left. The count is of the files to come. Close it even if this
 * fails. */
MUST_USE bool staging_open(struct staging *staging, const char *folder, size_t count,
                           struct err *err);
/* The path is relative to the catalog's folder. With a status, the file takes over its owner and
 * mode. */
MUST_USE bool staging_write(struct staging *staging, struct str path, struct str text,
                            const struct stat *like, struct err *err);
/* Returns once all that was written is on the disk. */
MUST_USE bool staging_flush(struct staging *staging, struct err *err);
/* Moves a staged file or folder to this full path. */
MUST_USE bool staging_move(struct staging *staging, struct str path, const char *target,
                           struct err *err);
/* Removes whatever was not moved. */
void staging_close(struct staging *staging);
