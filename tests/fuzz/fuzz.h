/* What every fuzz target defines, and help in cutting up its input. */
#pragma once

#include <assert.h>

#include "base/str.h"

/* Takes any bytes, asserts what must hold for them, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline struct str fuzz_input(const uint8_t *data, size_t size)
{
    return (struct str){ (const char *)data, size };
}

/* Takes the first byte off the input, as a choice among so many. */
static inline unsigned fuzz_choose(struct str *input, unsigned choices)
{
    unsigned byte = input->len ? (unsigned char)input->ptr[0] : 0;

    *input = str_from(*input, 1);
    return byte % choices;
}
