#pragma once

#include "catalog/revision.h"

#define DIGEST_WHOLE_TOKENS 6000
#define DIGEST_OUTLINE_TOKENS 1800

/* Sets digest and digest_is_whole. */
void digest_prepare(struct catalog *catalog);
