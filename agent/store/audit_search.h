/* Reads the audit log, newest first. */
#pragma once

#include "agent/db/rows.h"
#include "agent/store/store.h"

/* The columns of the rows found, by their names in the API. */
#define AUDIT_COLUMNS \
    "id", "at", "user", "via", "source", "chat", "action", "verdict", "detail", "subject"

/* Empty text matches anything. */
struct audit_filter {
    struct str text; /* Part of the subject or the detail, in either letter case. */
    struct str user, source, chat, verdict;
    struct str action;   /* "user" also matches "user.create". */
    struct str from, to; /* Timestamps or their beginnings, such as dates. Both are included. */
    uint64_t before;     /* An id; 0 to start from the newest. */
    size_t limit;
};

/* Next is the filter's `before` for the entries that follow, or 0 if there are none. */
typedef void (*audit_search_cb)(void *ctx, const struct db_rows *rows, uint64_t next,
                                const struct err *err);

/* Looks through a bounded stretch of the log, so that a rare word holds up no other job. It can
 * therefore find nothing and still have a next. */
void audit_search(struct store *store, const struct audit_filter *filter, audit_search_cb done,
                  void *ctx);
