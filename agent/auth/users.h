/* Adding, changing and removing users. Whether the actor may is for the caller to decide. */
#pragma once

#include "agent/auth/outcome.h"
#include "base/json.h"

/* The fields are an object of name, role, password, sources, databaseRole, dailyTokens and
 * disabled. */
void users_add(struct auth *auth, const struct actor *actor, const cJSON *fields, outcome_cb done,
               void *ctx);
/* One whom a proxy has named. */
void users_add_viewer(struct auth *auth, struct str name, outcome_cb done, void *ctx);
/* Fields that are absent stay as they are. */
void users_change(struct auth *auth, const struct actor *actor, struct str name,
                  const cJSON *fields, outcome_cb done, void *ctx);
/* Their tokens, sessions and chats go with them. */
void users_remove(struct auth *auth, const struct actor *actor, struct str name, outcome_cb done,
                  void *ctx);

/* Appends its members to an open JSON object. */
void users_put_account(struct buf *out, const struct account *account);
void users_write(struct buf *out, const struct user *user);
/* Appends {"users": […]}. */
void users_write_all(struct buf *out, const struct roll *roll);
