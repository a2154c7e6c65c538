/* The place on the disk of one catalog file that is to be changed. No link below the catalog's
 * folder is followed, so nothing outside it can be reached. All of it blocks. */
#pragma once

#include "agent/source/files.h"

/* Fails, naming the remedy, if the folder is read-only or the path leads through a link. */
MUST_USE bool target_check(const char *folder, struct str path, struct err *err);
/* Carries out a write or a delete, atomically and durably. Fails with ERR_STALE unless the file is
 * still as expected, which is NULL for no file. */
MUST_USE bool target_change(const char *folder, const struct file_request *request,
                            const struct catalog_file *expected, struct err *err);
