#pragma once

#include <sys/stat.h>

#include "base/str.h"

/* Blocks. Sets errno on failure. */
MUST_USE bool fd_write_all(int fd, struct str bytes);
/* Gives a file the mode, and if allowed the owner, of the one that it replaces. Sets errno too. */
MUST_USE bool fd_take_over(int fd, const struct stat *old);
