#pragma once

#include "base/str.h"

/* Blocks. Sets errno on failure. */
MUST_USE bool fd_write_all(int fd, struct str bytes);
