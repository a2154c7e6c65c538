/* Asks the person at the terminal about each query that waits for approval. */
#pragma once

#include "agent/turn/turn.h"

struct consent {
    struct consent_request *requests;
    size_t count;
    size_t bytes_read; /* Of standard input. */
    struct arena arena;
};

/* Keeps what the summary's approvals ask, in place of any before. */
void consent_note(struct consent *consent, const struct turn_summary *summary);
/* Blocks on standard input. Gives one decision for each request, or NULL if the input ends
 * or passes its limit. */
const struct turn_decision *consent_ask(struct consent *consent);
