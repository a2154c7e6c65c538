#pragma once

#include "base/buf.h"
#include "catalog/snapshot.h"

/* Appends a tar archive of the files. */
void tar_write(struct buf *out, const struct catalog_file *files, size_t count);
