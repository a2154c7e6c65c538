#include "agent/auth/account.h"

const struct account account_operator = {
    .id = { "admin", sizeof("admin") - 1 },
    .name = { "admin", sizeof("admin") - 1 },
    .role = ROLE_ADMINISTRATOR,
};

bool account_may_use(const struct account *account, struct str source)
{
    for (size_t i = 0; i < account->source_count; i++) {
        if (str_eq(account->sources[i], source))
            return true;
    }
    return !account->sources;
}
