/* API tokens. Each acts as its user, with whatever rights the user has at the time. */
#pragma once

#include "agent/auth/outcome.h"

/* The only owner whose tokens the asker may see, make and revoke; NULL for any. */
const struct account *tokens_reach(const struct account *asker);

struct token_request {
    struct str user, label;
    bool expires;
    double days;
    /* The digest of the asker's credential, if any. The new token cannot outlast its token. */
    struct str asked_with;
};

void tokens_create(struct auth *auth, const struct account *asker, const struct actor *actor,
                   const struct token_request *request, outcome_cb done, void *ctx);
/* Also ends the sessions that were begun with it. */
void tokens_revoke(struct auth *auth, const struct account *asker, const struct actor *actor,
                   struct str id, outcome_cb done, void *ctx);

/* The credential's user, if it is a valid token of this owner's; or of anyone's, for a NULL owner.
 */
const struct user *tokens_owner(const struct auth *auth, const struct store_credential *credential,
                                const struct account *owner);

/* With its secret, if that is known. */
void tokens_write(struct buf *out, const struct outcome *token);
/* Appends {"tokens": […]}. A NULL owner is everyone. */
void tokens_write_all(struct buf *out, const struct auth *auth, const struct account *owner);
