/* What each account has open on this server, so that none can take it all. */
#include "web/api/routes.h"

/* Room for the largest body, and for what is parsed from it. */
#define MEMORY_SHARE (256 * MIB)

struct tally *api_tally(const struct api_call *call)
{
    struct api *api = call->api;
    struct tally *tally = map_get(&api->tallies, call->account->id);

    if (!tally) {
        tally = ARENA_NEW(&api->arena, struct tally, 1);
        tally->memory.max = MEMORY_SHARE;
        *map_at(&api->arena, &api->tallies, arena_copy(&api->arena, call->account->id)) = tally;
    }
    return tally;
}

bool api_take_place(struct api_call *call, enum place place, struct err *err)
{
    static const struct {
        const char *things;
        unsigned in_all, for_each;
    } limits[] = {
        /* Each may hold a temporary file and a process. */
        [PLACE_EXPORT] = { "exports", 8, 2 },
        /* Each may hold a thread and two of the pool's connections. */
        [PLACE_DRIFT_CHECK] = { "drift checks", 2, 2 },
        /* Each polls the store. */
        [PLACE_INQUIRY] = { "requests about turns elsewhere", 512, 128 },
    };
    unsigned *all = &call->api->places[place], *own = &api_tally(call)->places[place];

    if (*all >= limits[place].in_all) {
        err_set(err, ERR_BUSY, "%u %s are under way, which is the limit", *all,
                limits[place].things);
    } else if (*own >= limits[place].for_each && !account_is_operator(call->account)) {
        err_set(err, ERR_RATE_LIMITED, "%u %s of yours are under way, which is the limit", *own,
                limits[place].things);
        err->retry_after_s = 1;
    } else {
        ++*all;
        ++*own;
        return true;
    }
    return err_hint(err, "Try again when one has finished.");
}

void api_leave_place(struct api_call *call, enum place place)
{
    call->api->places[place]--;
    api_tally(call)->places[place]--;
}
