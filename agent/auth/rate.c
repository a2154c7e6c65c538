#include "agent/auth/rate.h"

#include <sodium.h>

#include "base/mem.h"

#define SETS 1024
#define WAYS 8
#define SECOND_US UINT64_C(1000000)
#define MINUTE_US (60 * SECOND_US)

struct slot {
    uint64_t hash;
    uint64_t whole_at_us; /* When the key has all of its allowance again. */
};

struct rates {
    /* Secret, so that nobody can choose keys that push out a given one. */
    unsigned char hash_key[crypto_shorthash_KEYBYTES];
    struct slot sets[SETS][WAYS];
};

struct rates *rates_new(void)
{
    struct rates *rates = NEW(struct rates);

    crypto_shorthash_keygen(rates->hash_key);
    return rates;
}

void rates_free(struct rates *rates)
{
    free(rates);
}

static struct slot *slot_of(struct rates *rates, struct str key)
{
    uint64_t hash;

    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)key.ptr, key.len,
                     rates->hash_key);

    struct slot *set = rates->sets[hash % SETS], *least_used = set;
    for (size_t i = 0; i < WAYS; i++) {
        if (set[i].hash == hash)
            return &set[i];
        if (set[i].whole_at_us < least_used->whole_at_us)
            least_used = &set[i];
    }
    *least_used = (struct slot){ .hash = hash };
    return least_used;
}

static uint64_t after_one_more(const struct slot *slot, unsigned per_minute, uint64_t now_us)
{
    return (slot->whole_at_us > now_us ? slot->whole_at_us : now_us) + MINUTE_US / per_minute;
}

unsigned rates_take(struct rates *rates, const struct allowance *allowances, size_t count,
                    uint64_t now_ms)
{
    uint64_t now_us = now_ms * 1000;

    for (size_t i = 0; i < count; i++) {
        if (!allowances[i].per_minute)
            continue;

        struct slot *slot = slot_of(rates, allowances[i].key);
        uint64_t whole_at_us = after_one_more(slot, allowances[i].per_minute, now_us);
        if (whole_at_us - now_us > MINUTE_US) {
            rates_give_back(rates, allowances, i);
            return (unsigned)((whole_at_us - now_us - MINUTE_US + SECOND_US - 1) / SECOND_US);
        }
        slot->whole_at_us = whole_at_us;
    }
    return 0;
}

void rates_give_back(struct rates *rates, const struct allowance *allowances, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!allowances[i].per_minute)
            continue;

        struct slot *slot = slot_of(rates, allowances[i].key);
        uint64_t one_us = MINUTE_US / allowances[i].per_minute;
        slot->whole_at_us = slot->whole_at_us > one_us ? slot->whole_at_us - one_us : 0;
    }
}
