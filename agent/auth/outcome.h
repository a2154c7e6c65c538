/* What an operation on accounts gives back. Each borrows its arguments until it calls back, and
 * records itself in the audit log. */
#pragma once

#include "agent/auth/auth.h"
#include "agent/store/audit.h"

struct outcome {
    const struct user *user;                   /* As it now is; NULL if gone, or the operator. */
    const struct store_credential *credential; /* The token or session that was made. */
    struct str secret;                         /* Its secret, which is kept nowhere. */
};

typedef void (*outcome_cb)(void *ctx, const struct outcome *outcome, const struct err *err);
