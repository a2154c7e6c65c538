/* The words of a name, whether it is in snake_case, camelCase or has spaces. */
#pragma once

#include "base/str.h"

#define WORDS_MAX 16

/* Borrowed from the name, in its own case. Of a longer name these are the last. */
struct words {
    struct str items[WORDS_MAX];
    size_t count;
};

/* Whether the byte can be part of a name that SQL does not quote. */
bool words_is_name_byte(char byte);

struct words words_split(struct str name);
/* Whether its last word is in a list like " id key ", ignoring case. */
bool words_last_is(struct str name, const char *list);
