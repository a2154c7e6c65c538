/* The steps that every operation on accounts shares. Private to agent/auth. */
#pragma once

#include "agent/auth/outcome.h"
#include "agent/auth/state.h"

/* May be the first member of a larger struct. */
struct operation {
    struct auth *auth;
    struct actor actor;
    const char *action; /* For the audit log, as the next two are; NULL to leave no record. */
    struct str subject;
    struct str detail;

    /* Sees accounts that are up to date. It must end in operation_commit or operation_end. */
    void (*prepare)(struct operation *op);
    struct store_account_change change;
    struct str new_password; /* Hashed into the change, unless it is empty. */
    struct str secret;

    struct err err;
    struct arena arena;
    outcome_cb done;
    void *ctx;
};

/* The operation comes from NEW, and is freed after its callback. */
void operation_init(struct operation *op, struct auth *auth, const struct actor *actor,
                    const char *action, outcome_cb done, void *ctx);
/* If its err is set already, it only fails. */
void operation_start(struct operation *op, void (*prepare)(struct operation *op));

/* Makes the change add a token or a session for this account, with a new secret. */
void operation_add_credential(struct operation *op, const struct account *account,
                              enum proof_kind kind, int64_t expires);
/* The earlier of two ends, where 0 is never. */
int64_t operation_earlier_end(int64_t a, int64_t b);
void operation_commit(struct operation *op);
void operation_end(struct operation *op, const struct err *err);
