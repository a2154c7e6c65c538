/* Reads a provider's error, in whichever shape and words it comes. Private to this module. */
#pragma once

#include "base/arena.h"

enum cause {
    CAUSE_OTHER,
    CAUSE_KEY,
    CAUSE_FORBIDDEN,
    CAUSE_MODEL,
    CAUSE_URL,
    CAUSE_REDIRECT,
    CAUSE_PROXY,
    CAUSE_QUOTA,
    CAUSE_RATE,
    CAUSE_CONTEXT,
    CAUSE_NO_TOOLS,
    CAUSE_NEEDS_RESPONSES,
    CAUSE_OUTPUT_LIMIT,
    CAUSE_SERVER,
};

struct complaint {
    enum cause cause;
    struct str message; /* The provider's own, which may hold secrets. Empty for a web page. */
};

static inline bool complaint_is_passing(enum cause cause)
{
    return cause == CAUSE_RATE || cause == CAUSE_SERVER;
}

/* The status is 0 for an error inside a stream. */
struct complaint complaint_read(struct arena *arena, int status, struct str body);
