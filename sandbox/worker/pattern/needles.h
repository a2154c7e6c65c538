/* Finds any of a few needles, many bytes at a time. A needle is a row of ranges of bytes. */
#pragma once

#include "base/str.h"

#define NEEDLES_MAX 32
#define NEEDLE_PROBES 3
/* What a byte adds to a shape's strength. A broad range, like that of the small letters, adds 1. */
#define BYTE_STRENGTH 4

typedef unsigned char byte_vector __attribute__((vector_size(16)));

/* The bytes for which (byte | fold) is from low to high. */
struct byte_range {
    unsigned char low, high, fold;
};

struct shape {
    const struct byte_range *ranges;
    size_t len;
};

/* A range at an offset, to be tested at many places at once. */
struct probe {
    byte_vector fold, shift, floor;
    size_t offset;
};

struct needle {
    struct shape shape;
    /* Its rarest ranges: a place is looked at only if it fits all of them. */
    struct probe probes[NEEDLE_PROBES];
};

struct needles {
    struct needle items[NEEDLES_MAX];
    size_t count;
};

/* The range of one byte, and of its other case if it is an ASCII letter and case is ignored. */
struct byte_range byte_range_of(char byte, bool ignore_case);
/* Higher for one that fits fewer places in a text. */
size_t shape_strength(struct shape shape);

/* Borrows the shape, which is not empty. */
void needles_add(struct needles *needles, struct shape shape);
/* The offset of the first one in text, or text's length. */
size_t needles_find(const struct needles *needles, struct str text);
