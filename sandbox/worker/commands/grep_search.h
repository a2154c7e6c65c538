/* Selects the lines of one text, and writes them as grep does. */
#pragma once

#include "sandbox/worker/pattern/pattern.h"
#include "sandbox/worker/sink.h"

struct grep_search {
    struct pattern *pattern;
    struct sink *out; /* NULL to count only. */
    bool invert, line_numbers, only_matching;
    bool separate_groups;
    uint64_t before, after;
    uint64_t max_count;
    bool wrote_group; /* In any text so far. */
};

/* Returns how many lines were selected. Each is written after the label, unless its ptr is NULL. */
uint64_t grep_search(struct grep_search *search, struct str label, struct str text);
