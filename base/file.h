/* Blocking file work: keep it off the loop once the service runs. */
#pragma once

#include "base/err.h"

/* Appends all that fd holds. More than max bytes is ERR_TOO_LARGE. The name is for messages. */
MUST_USE bool file_read_fd(int fd, const char *name, size_t max, struct buf *out, struct err *err);
/* A missing file is ERR_NOT_FOUND. */
MUST_USE bool file_read(const char *path, size_t max, struct buf *out, struct err *err);
/* Makes the missing folders above path, with this mode. */
MUST_USE bool file_make_parents(const char *path, unsigned mode, struct err *err);
