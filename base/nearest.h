/* Finds what a misspelt name was meant to be. Set wanted, offer each real name, read best. */
#pragma once

#include "base/str.h"

struct nearest {
    struct str wanted;
    struct str best; /* Borrowed from the offer; empty while nothing is close. */
    size_t distance;
};

/* True if the name became the best. ASCII case is ignored. */
bool nearest_offer(struct nearest *nearest, struct str name);
