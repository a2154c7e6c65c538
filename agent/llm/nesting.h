/* Finds where a JSON object or array ends, in text that arrives in pieces. It does not validate.
 * Private to this module. */
#pragma once

#include "base/str.h"

/* A zeroed one is ready. */
struct nesting {
    size_t depth;
    bool in_string;
    bool escaped;
    bool closed;
};

/* Returns how much of text lies before the end: all of it, unless closed becomes true. */
size_t nesting_scan(struct nesting *nesting, struct str text);
