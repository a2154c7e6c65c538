/* The characters that text from outside must not bring to a terminal. */
#pragma once

#include "base/str.h"

/* Takes one valid UTF-8 character. Terminals obey U+0080 to U+009F as they do ASCII's controls, and
 * the overrides and isolates of direction can make a line read as another. */
bool control_character(struct str character);
