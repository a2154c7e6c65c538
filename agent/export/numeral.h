/* A number as an engine writes it, like -19.90 or 1e+300. */
#pragma once

#include "base/str.h"

struct numeral {
    struct str whole, fraction; /* The digits on either side of the point. */
    bool has_exponent;
};

/* False for any other text, NaN and Infinity included. */
MUST_USE bool numeral_read(struct str text, struct numeral *numeral);
