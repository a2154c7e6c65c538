/* One line on standard error per call. Control characters cannot start another. */
#pragma once

#include "base/err.h"

#define LOG_FORMAT_NAMES "text|json"

enum log_format {
    LOG_TEXT,
    LOG_JSON,
};

/* Call before any thread starts. */
void log_set_format(enum log_format format);
/* Likewise. For a server, which must not stand still with the reader of its log: after a short
 * wait, lines are dropped until there is room, and then their number is logged. */
void log_drop_when_unread(void);

PRINTF_LIKE(1, 2) void log_line(const char *format, ...);
/* Members, which are JSON without the braces, appear in the JSON format alone. */
void log_event(struct str message, struct str members);
void log_err(const struct err *err);
