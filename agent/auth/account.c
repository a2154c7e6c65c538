#include "agent/auth/account.h"

const struct account account_operator = {
    .id = { "admin", sizeof("admin") - 1 },
    .name = { "admin", sizeof("admin") - 1 },
    .role = ROLE_ADMINISTRATOR,
};

bool account_is_operator(const struct account *account)
{
    return str_eq(account->id, account_operator.id);
}

bool account_may_use(const struct account *account, struct str source)
{
    for (size_t i = 0; i < account->source_count; i++) {
        if (str_eq(account->sources[i], source))
            return true;
    }
    return !account->sources;
}

struct account *account_copy(struct arena *arena, const struct account *account)
{
    struct account *copy = ARENA_NEW(arena, struct account, 1);

    *copy = *account;
    copy->id = arena_copy(arena, account->id);
    copy->name = arena_copy(arena, account->name);
    copy->database_role = arena_copy(arena, account->database_role);
    if (account->sources) {
        struct str *sources = ARENA_NEW(arena, struct str, account->source_count);

        for (size_t i = 0; i < account->source_count; i++)
            sources[i] = arena_copy(arena, account->sources[i]);
        copy->sources = sources;
    }
    return copy;
}

static const char *const role_names[] = {
    [ROLE_VIEWER] = "viewer",
    [ROLE_EDITOR] = "editor",
    [ROLE_ADMINISTRATOR] = "administrator",
};

const char *role_name(enum role role)
{
    return role_names[role];
}

bool role_named(struct str name, enum role *role)
{
    for (size_t i = 0; i < ARRAY_LEN(role_names); i++) {
        if (str_is_nocase(name, role_names[i])) {
            *role = (enum role)i;
            return true;
        }
    }
    return false;
}
