/* Seeded text and command lines for comparing the jail with bash. */
#pragma once

#include "base/buf.h"

/* Appends text with each «rule» in it replaced by a random choice of that rule's. */
void grammar_expand(uint64_t *seed, const char *text, struct buf *out);
uint64_t grammar_random(uint64_t *seed, uint64_t below);
