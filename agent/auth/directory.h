/* Every user, token and session, kept in memory and in step with the store. What it gives is valid
 * until the loop next turns. */
#pragma once

#include "agent/auth/account.h"
#include "agent/store/users.h"
#include "base/map.h"

struct user {
    struct account account;
    struct str password_hash; /* Empty for none. */
    bool is_disabled;
    struct str created_at;
};

/* The accounts at one moment. */
struct roll {
    uint64_t generation;
    struct user *users; /* By name. */
    size_t user_count;
    struct store_credential *credentials; /* Oldest first. */
    size_t credential_count, credential_room;
    struct map users_by_name, users_by_id, credentials_by_digest;
    struct arena arena;
};

struct directory;

/* It is empty until it has been refreshed. */
struct directory *directory_new(uv_loop_t *loop, struct store *store);
/* Call once every operation has called back, and before the store is closed. */
void directory_close(struct directory *directory);

const struct roll *directory_roll(const struct directory *directory);
/* True while the store has changes that could not be read, or has been silent for some seconds. */
bool directory_is_stale(const struct directory *directory);

/* Whether the account, as it was, can reach no more than its user now may. */
bool directory_keeps_reach(const struct directory *directory, const struct account *old);
/* Calls back after each change that may have taken a right away. It replaces the last watcher. */
void directory_watch(struct directory *directory, loop_cb changed, void *ctx);

/* Calls back once it holds all that was committed before this call. Callers share one read, and
 * reads that find nothing new are spaced out, so strangers can cause little work. */
void directory_refresh(struct directory *directory, store_cb done, void *ctx);
/* By the callback, the roll shows the change. */
void directory_change(struct directory *directory, const struct store_account_change *change,
                      store_cb done, void *ctx);
