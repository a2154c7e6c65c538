/* When to try again and how long to wait, as the vendors' SDKs decide it. Private to this module.
 */
#pragma once

#include "agent/llm/complaint.h"
#include "agent/net/net.h"

#define RETRY_LIMIT 2
#define RETRY_LONGEST_WAIT_MS 60000

/* What the head of a failed response says. Zeroed, it says nothing. */
struct retry_advice {
    bool urged;
    bool forbidden;
    bool has_wait;
    uint64_t wait_ms;
};

struct retry_advice retry_read_advice(const struct net_head *head);
bool retry_suits_response(int status, enum cause cause, const struct retry_advice *advice);
bool retry_suits_fault(enum net_fault fault);
/* The wait after this many earlier retries. */
uint64_t retry_wait_ms(unsigned retries, const struct retry_advice *advice);
