#pragma once

#include "base/str.h"

/* Whether MySQL or MariaDB will not take the word as a bare name. */
bool my_is_reserved(struct str word);
