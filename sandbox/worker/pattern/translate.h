/* Rewrites grep's basic, extended and fixed patterns for PCRE2, whose own converter misreads GNU's
 * extensions. Nothing in the result can match a newline. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "sandbox/worker/pattern/needles.h"
#include "sandbox/worker/pattern/pattern.h"

/* Shapes of which every match holds at least one. With none, nothing is known. */
struct clues {
    struct shape items[NEEDLES_MAX];
    size_t count;
    size_t strength; /* Of the weakest. */
    bool whole;      /* They are all that there is to the pattern. */
};

struct translation {
    struct buf regex;
    struct clues required;
    bool has_choices; /* Alternatives or groups. */
};

/* Returns NULL, or what is wrong with the source. The clues live in the arena. */
const char *translate(struct arena *arena, struct str source, const struct pattern_options *options,
                      struct translation *translation);
