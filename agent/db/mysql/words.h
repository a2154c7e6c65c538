#pragma once

#include "base/str.h"

/* Whether a list like " one two ", in lower case, has the word in any case. */
bool my_is_listed(const char *list, struct str word);
/* Whether MySQL or MariaDB will not take the word as a bare name. */
bool my_is_reserved(struct str word);
