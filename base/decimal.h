/* Exact decimal arithmetic of up to 38 digits. A zeroed decimal is 0. */
#pragma once

#include "base/buf.h"

struct decimal {
    __extension__ __int128 digits;
    unsigned scale; /* How many of the digits follow the point. */
};

/* Reads plain notation, like -19.90. These two fail rather than round. */
MUST_USE bool decimal_parse(struct str text, struct decimal *value);
MUST_USE bool decimal_add(struct decimal *sum, struct decimal value);
void decimal_write(struct buf *out, struct decimal value);
