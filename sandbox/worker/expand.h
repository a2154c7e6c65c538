/* Turns a word into arguments: braces, then globs, as bash does by default. */
#pragma once

#include "sandbox/worker/parse.h"

struct arguments {
    char **items;
    size_t count;
};

/* Appends to arguments, in the line's arena. */
MUST_USE bool expand_word(struct line *line, struct word word, struct arguments *arguments);
