/* How often each of many keys may do something. Memory is fixed, whoever chooses the keys: when it
 * is full, those that have used least are forgotten. */
#pragma once

#include "base/str.h"

struct rates;

/* Start libsodium first. */
struct rates *rates_new(void);
void rates_free(struct rates *rates);

/* A key may use a whole minute's allowance at once, and regains it evenly. */
struct allowance {
    struct str key;
    unsigned per_minute; /* 0 for no limit. */
};

/* Takes one from each of the allowances and gives 0; or takes none, and gives the seconds until the
 * first that is used up has room. */
unsigned rates_take(struct rates *rates, const struct allowance *allowances, size_t count,
                    uint64_t now_ms);
void rates_give_back(struct rates *rates, const struct allowance *allowances, size_t count);
