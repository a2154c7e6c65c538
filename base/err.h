/* An error for a person to read: the cause, and where one is known, the remedy. No secrets. */
#pragma once

#include "base/buf.h"

enum err_code {
    ERR_NONE,
    ERR_INVALID, /* A malformed request, setting or argument. */
    ERR_UNAUTHORIZED,
    ERR_FORBIDDEN,
    ERR_NOT_FOUND,
    ERR_CONFLICT,
    ERR_STALE,         /* What is to be changed is no longer as the caller saw it. */
    ERR_NEEDS_VERSION, /* The caller did not say which version it means to change. */
    ERR_CANCELLED,
    ERR_TOO_LARGE,
    ERR_REFUSED, /* By the SQL guard or the catalog. */
    ERR_SQL,     /* The statement does not parse, or the engine rejected it. */
    ERR_CATALOG,
    ERR_MODEL,
    ERR_UNAVAILABLE, /* A database cannot be reached, or will not let us in. */
    ERR_BUSY,
    ERR_RATE_LIMITED,
    ERR_TIMEOUT,
    ERR_INTERNAL,
};

struct err {
    enum err_code code;
    int position;           /* In a statement's characters, from 1; 0 if none. */
    bool quotes_rows;       /* It arose while rows were read, so its text may hold their values. */
    bool reaches_hidden;    /* A refusal of a column or view, for the hidden data behind it. */
    unsigned retry_after_s; /* When to try again; 0 if unknown. */
    char message[1024];
    char hint[1024];
};

/* All of these return false, to end a failing function. Overlong text ends in an ellipsis. The
 * arguments may point into err itself. */

/* Replaces the whole error. */
PRINTF_LIKE(3, 4) bool err_set(struct err *err, enum err_code code, const char *format, ...);
/* An ERR_INTERNAL that reads "cannot WHAT: " and errno's text. */
PRINTF_LIKE(2, 3) bool err_sys(struct err *err, const char *what, ...);
/* Adds the remedy to an error that is already set. */
PRINTF_LIKE(2, 3) bool err_hint(struct err *err, const char *format, ...);

/* The code's name in the API. */
const char *err_code_name(enum err_code code);
/* Appends the message, position and hint as one piece of prose. */
void err_write_text(struct buf *out, const struct err *err);
/* Appends {"code", "message", "hint"?, "position"?}. */
void err_write_json(struct buf *out, const struct err *err);
/* Appends {"error": …} around that, as the API and --json both reply. */
void err_write_reply(struct buf *out, const struct err *err);
