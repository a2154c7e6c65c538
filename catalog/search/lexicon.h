/* Turns names and prose into the terms that a search compares. */
#pragma once

#include "base/buf.h"
#include "base/map.h"

struct word {
    struct str text; /* Folded, without accents. In an unspaced script, one or two characters. */
    struct str stem;
    bool is_stop; /* Like "the": it says nothing alone. */
};

/* Keeps each distinct word once, so equal words are equal pointers. For one thread. */
struct lexicon {
    struct arena arena;
    struct map known;
    struct sb_stemmer *stemmers[2];
    struct buf raw, folded;
    /* The result of the latest lexicon_split. */
    const struct word **items;
    size_t count;
    size_t capacity;
};

/* A zeroed struct is ready. Splits at punctuation, digits and camelCase. */
void lexicon_split(struct lexicon *lexicon, struct str text);
/* The text is one folded word. */
const struct word *lexicon_get(struct lexicon *lexicon, struct str text);
void lexicon_free(struct lexicon *lexicon);
