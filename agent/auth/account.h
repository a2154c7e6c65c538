/* Whoever is asking, and what they may do. */
#pragma once

#include "base/arena.h"

/* Each may do all that those before it may. */
enum role {
    ROLE_VIEWER, /* Asks. */
    ROLE_EDITOR, /* Also writes SQL, and edits the catalog. */
    ROLE_ADMINISTRATOR,
};

struct account {
    struct str id; /* Owns chats and the like. Never given to another account. */
    struct str name;
    enum role role;
    const struct str *sources; /* The names of the only sources that it may use; NULL for all. */
    size_t source_count;
    struct str database_role; /* The PostgreSQL role that its queries run as; empty for none. */
    bool has_own_budget;      /* Whether daily_tokens replaces the service's budget. */
    uint64_t daily_tokens;    /* 0 for no limit. */
};

/* Whoever holds ASSAY_TOKEN, or runs a command with the service's own settings. */
extern const struct account account_operator;

bool account_is_operator(const struct account *account);
bool account_may_use(const struct account *account, struct str source);
struct account *account_copy(struct arena *arena, const struct account *account);

const char *role_name(enum role role);
/* False if there is no such role. */
MUST_USE bool role_named(struct str name, enum role *role);
