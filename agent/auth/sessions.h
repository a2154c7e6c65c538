/* Signing in and out, and changing one's own password. Guesses are throttled, with
 * ERR_RATE_LIMITED. */
#pragma once

#include "agent/auth/outcome.h"

#define SESSION_SECONDS (30 * 24 * 3600)

/* Who is at the door. */
struct visitor {
    struct str address;
    struct str device_mark; /* As sessions_device_mark once gave it; may be empty. */
};

/* These give the session's secret. Any wrong guess gets the same ERR_UNAUTHORIZED. */
void sessions_begin_with_password(struct auth *auth, struct visitor visitor, struct str name,
                                  struct str password, outcome_cb done, void *ctx);
void sessions_begin_with_token(struct auth *auth, struct visitor visitor, struct str token,
                               bool operator_only, outcome_cb done, void *ctx);
/* Succeeds as well if there is no such session. */
void sessions_end(struct auth *auth, struct str secret, outcome_cb done, void *ctx);

struct password_change {
    struct str current;
    struct str wanted;
    struct str session; /* The secret of the one session to keep; may be empty. */
};

/* For the actor's own account. A wrong current password is ERR_FORBIDDEN. */
void sessions_change_password(struct auth *auth, const struct actor *actor,
                              struct password_change change, outcome_cb done, void *ctx);

/* Shows that a browser has known the user's present password, which spares it the throttles that
 * strangers can use up. It signs nobody in. */
struct str sessions_device_mark(struct arena *arena, const struct user *user);
