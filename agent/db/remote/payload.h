/* Finds the list of rows, tables or columns in a tool's result, however the server wraps it. Pure.
 */
#pragma once

#include "agent/net/exact_json.h"

#define REMOTE_MAX_COLUMNS 4096

struct remote_payload {
    const cJSON *items;  /* An array. */
    const cJSON *holder; /* The object that it is a member of, or NULL. */
    const cJSON *header; /* The names of the items' cells, where those are arrays; or NULL. */
    struct str cursor;   /* Where the list goes on; empty if it does not say. */
    bool is_lone;        /* The reply is one object, which may or may not be a list's only item. */
    bool is_cut;         /* The server says that it left some out. */
};

/* The first of the space-separated names that the object has a value for, whatever the case and the
 * underscores; or NULL. */
const cJSON *remote_member(const cJSON *object, const char *names);

/* What it finds may point into the result. A failure that the tool reports is ERR_SQL, with its
 * words; a reply that holds no list is ERR_UNAVAILABLE. */
MUST_USE bool remote_payload_read(struct arena *arena, const cJSON *result,
                                  struct remote_payload *payload, struct err *err);
/* Whether the list is that of the columns, and the rows are null, as an empty list is in Go. */
bool remote_payload_has_null_rows(const struct remote_payload *payload);
/* The error for a list whose items cannot be read. Returns false. */
bool remote_payload_unreadable(struct err *err);
