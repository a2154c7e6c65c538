/* Finds any of a few literal strings, many bytes at a time. */
#pragma once

#include "base/str.h"

#define NEEDLES_MAX 32
#define NEEDLE_PROBES 3

typedef unsigned char byte_vector __attribute__((vector_size(16)));

struct needle {
    struct str text;
    /* Its rarest bytes: a place is looked at only if (byte | fold) == value for all of them. */
    struct {
        byte_vector value, fold;
        size_t offset;
    } probes[NEEDLE_PROBES];
};

struct needles {
    struct needle items[NEEDLES_MAX];
    size_t count;
    bool ignore_case; /* Of ASCII letters. */
};

/* Borrows the text, which is not empty. Set ignore_case first. */
void needles_add(struct needles *needles, struct str text);
/* The offset of the first one in text, or text's length. */
size_t needles_find(const struct needles *needles, struct str text);
