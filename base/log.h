/* One line on standard error per call. Control characters cannot start another. */
#pragma once

#include "base/err.h"

PRINTF_LIKE(1, 2) void log_line(const char *format, ...);
void log_err(const struct err *err);
