/* The audit log: who did what, and when. */
#pragma once

#include "agent/sql/result.h"
#include "agent/store/store.h"

/* Who is acting, and where. The text is borrowed. */
struct actor {
    struct store *store; /* NULL where nothing is recorded. */
    struct str user;     /* The account's name. */
    const char *via;     /* "page", "api", "mcp" or "cli". */
    struct str source;   /* May be empty, as may chat. */
    struct str chat;
};

/* These copy their arguments and never call back. The entry is committed no later than the store's
 * next write, or else after a moment. One that the store cannot take waits until it can.
 *
 * The action is a word or two such as "question" or "user.create"; the subject is what it was done
 * to. The verdict is "ok", or the code of err. Give no secret and no value from a row. */
void audit_record(const struct actor *actor, const char *action, struct str subject,
                  struct str detail, const struct err *err);
/* A statement that went to the gateway, with its result or its error. */
void audit_statement(const struct actor *actor, struct str sql, const struct sql_result *result,
                     const struct err *err);
