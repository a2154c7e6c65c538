/* Users, and the tokens and sessions that stand for them. They are read all at once, to be kept in
 * memory. A generation counts their changes. */
#pragma once

#include "agent/store/store.h"

#define STORE_ACCOUNTS_TOPIC "accounts"
#define STORE_MAX_TOKENS 100  /* For each user. One more is refused. */
#define STORE_MAX_SESSIONS 50 /* For each user. One more ends the oldest. */

struct store_user {
    struct str id;
    struct str name;
    struct str role;
    struct str password_hash; /* Empty for none. */
    struct str sources;       /* A JSON array; empty for all. */
    struct str database_role;
    struct str daily_tokens; /* Digits; empty for the service's own budget. */
    struct str disabled;     /* "0" or "1". */
    struct str created_at;
};

struct store_credential {
    struct str id;
    struct str digest; /* Of its secret. */
    struct str user_id;
    /* The token that it ends with: a token's own id, or the one that a session was begun with. */
    struct str token_id;
    struct str label;
    struct str created_at;
    int64_t expires; /* In Unix time; 0 for a token that lasts until it is revoked. */
};

bool store_credential_is_session(const struct store_credential *credential);
bool store_credential_has_ended(const struct store_credential *credential);

struct store_accounts {
    uint64_t generation;
    /* If set, it is all that tells this generation from the last, expired credentials apart, and
     * the lists are empty. */
    const struct store_credential *added;
    struct store_user *users; /* By name. */
    size_t user_count;
    struct store_credential *credentials; /* Oldest first. */
    size_t credential_count;
};

struct store_account_change {
    enum store_account_action {
        STORE_ADD_USER,
        STORE_SET_USER, /* A new password, or being disabled, ends the user's sessions. */
        STORE_REMOVE_USER,
        STORE_ADD_CREDENTIAL,
        STORE_REMOVE_CREDENTIAL,
    } action;
    struct store_user user; /* Found by id. A member whose ptr is NULL is left as it is. */
    struct store_credential credential;
    struct str kept_session; /* The id of a session that outlives a new password. */
    /* If not empty, the password that was checked. Should the user have another by now, the change
     * fails with ERR_UNAUTHORIZED. */
    struct str checked_hash;
    /* Refuse with ERR_CONFLICT a change after which no administrator could sign in. */
    bool keeps_administrator;
    bool proxy_signs_in; /* So an administrator needs neither a password nor a token. */
};

typedef void (*store_accounts_cb)(void *ctx, const struct store_accounts *accounts,
                                  const struct err *err);

/* Gives NULL, and no error, if the generation is still the known one. The first is 1. */
void store_read_accounts(struct store *store, uint64_t known, store_accounts_cb done, void *ctx);
/* Gives the accounts as the change leaves them, or only the credential that it added. */
void store_change_accounts(struct store *store, const struct store_account_change *change,
                           store_accounts_cb done, void *ctx);
