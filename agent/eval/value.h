/* A cell as scoring compares it. */
#pragma once

#include "base/str.h"

struct value {
    struct str text; /* A NULL ptr for NULL. */
    bool is_number;
    long double number;
    long decimals; /* How many it was written with. */
};

/* Borrows the cell, which is NUL-terminated. */
struct value value_of(struct str cell);
/* An exact order: NULL, then numbers, then text. */
int value_order(const struct value *a, const struct value *b);
/* Equal, or one is the other rounded. */
bool value_agrees(const struct value *a, const struct value *b);
