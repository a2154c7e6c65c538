/* A second opinion on JSON, from a parser that forgives nothing. */
#pragma once

#include "base/str.h"

/* Whether the text is one JSON value in UTF-8, as RFC 8259 has it. */
bool is_strict_json(struct str text);
