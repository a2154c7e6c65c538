/* How much each account may ask. Rates are counted in this process; budgets, in the store. */
#pragma once

#include "agent/auth/account.h"
#include "agent/store/usage.h"

struct quota;

/* In each, 0 is no limit. */
struct quota_limits {
    unsigned turns_per_minute;
    unsigned requests_per_minute; /* The operator has no such limit. */
    uint64_t daily_tokens;
};

/* Start libsodium first. Calls back once it knows what has been spent today. */
struct quota *quota_open(uv_loop_t *loop, struct store *store, struct quota_limits limits,
                         store_cb ready, void *ctx);
/* Call after that, and before the store is closed. */
void quota_close(struct quota *quota);

/* These count what they admit. A refusal is ERR_RATE_LIMITED, and says when to try again. */
MUST_USE bool quota_admit_request(struct quota *quota, const struct account *account,
                                  struct err *err);
MUST_USE bool quota_admit_turn(struct quota *quota, const struct account *account, struct err *err);

void quota_charge(struct quota *quota, const struct account *account, uint64_t turns,
                  uint64_t tokens);
/* The account's tokens a day; 0 for no limit. */
uint64_t quota_budget(const struct quota *quota, const struct account *account);

struct quota_day {
    char text[sizeof("YYYY-MM-DD")];
};

struct quota_day quota_days_ago(unsigned days);
