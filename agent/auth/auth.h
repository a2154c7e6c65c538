/* Who may use the service: whoever holds the administrator's token, or the cookie made from it. */
#pragma once

#include "base/err.h"

struct auth;

/* With a NULL token it makes a random one. */
MUST_USE struct auth *auth_new(const char *token, struct err *err);
void auth_free(struct auth *auth);

const char *auth_token(const struct auth *auth);
/* Derived from the token, so that a browser never stores the token itself. */
const char *auth_cookie(const struct auth *auth);

/* These take the same time wherever the texts differ. */
bool auth_accepts_token(const struct auth *auth, struct str token);
bool auth_accepts_cookie(const struct auth *auth, struct str cookie);
