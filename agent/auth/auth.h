/* Tells whose a token, a session or a proxy's word is. */
#pragma once

#include "agent/auth/directory.h"

struct auth;

struct auth_config {
    uv_loop_t *loop;
    struct store *store;
    const char *token;        /* The operator's; may be NULL. */
    bool proxy_signs_in;      /* A trusted proxy names users. */
    bool proxy_adds_users;    /* One that it names and who is unknown becomes a viewer. */
    bool keeps_administrator; /* No change may leave nobody able to administer. */
};

/* It knows no user until auth_refresh has called back. */
MUST_USE struct auth *auth_new(const struct auth_config *config, struct err *err);
/* Call once every operation has called back, and before the store is closed. */
void auth_close(struct auth *auth);

/* See directory_refresh. */
void auth_refresh(struct auth *auth, store_cb done, void *ctx);
const struct roll *auth_roll(const struct auth *auth);

/* If there is neither an operator's token nor an administrator, makes a token that lasts as long as
 * the auth. Otherwise gives NULL. */
const char *auth_make_first_token(struct auth *auth);

struct proof {
    enum proof_kind {
        PROOF_TOKEN,
        PROOF_SESSION,
        PROOF_PROXY, /* The text is a name that a trusted proxy vouches for. */
    } kind;
    struct str text;
};

/* Valid until the loop next turns. */
struct identity {
    const struct account *account;             /* NULL if the proof is nobody's. */
    const struct store_credential *credential; /* NULL for the operator's token, or a proxy. */
};

/* Asks memory alone, so a proof that was made elsewhere a moment ago may be nobody's. */
struct identity auth_identify(const struct auth *auth, struct proof proof);
/* Calls back once auth_identify's answer about the proof is sure. The proof is borrowed. */
void auth_look_up(struct auth *auth, struct proof proof, store_cb done, void *ctx);

/* For work that is under way: see directory_watch and directory_keeps_reach. */
void auth_watch(struct auth *auth, loop_cb changed, void *ctx);
bool auth_keeps_reach(const struct auth *auth, const struct account *account);
/* Whether the credential with this digest is gone. An empty one never is. */
bool auth_is_revoked(const struct auth *auth, struct str digest);

/* NULL if there is none. Letter case does not matter. */
const struct user *auth_user_named(const struct auth *auth, struct str name);
const struct user *auth_user_with_id(const struct auth *auth, struct str id);
