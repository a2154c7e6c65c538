#include "base/timestamp.h"

#include <time.h>

struct str timestamp_in(struct arena *arena, int64_t seconds)
{
    struct timespec now;
    struct tm utc;
    char whole[32];

    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_sec += seconds;
    strftime(whole, sizeof(whole), "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    return arena_printf(arena, "%s.%03ldZ", whole, now.tv_nsec / (long)NS_PER_MS);
}
