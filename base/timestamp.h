/* Times as Assay stores and shows them: ISO 8601 in UTC, to the millisecond. They sort as text. */
#pragma once

#include "base/arena.h"

#define NS_PER_MS UINT64_C(1000000)

/* So many seconds from now; negative for the past. */
struct str timestamp_in(struct arena *arena, int64_t seconds);
