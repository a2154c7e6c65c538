#include "cli/drain.h"

#include "cli/command.h"

#define CHECK_MS 20
/* Kept back from the grace period, for stopping turns and storing them. */
#define RESERVE_MS 1000

struct drain {
    const struct agent *agent;
    const struct api *api;
    struct timer *timer;
    uint64_t stop_at;
    bool done;
};

static void check(void *ctx)
{
    struct drain *drain = ctx;
    struct store *store = drain->agent->store;
    bool is_late = uv_now(drain->agent->loop) >= drain->stop_at;

    if (is_late)
        leases_stop_all(store);
    drain->done = !leases_exist(store) && (is_late || api_is_idle(drain->api));
    /* Running, it also keeps the loop from waiting on after the last turn has ended. */
    timer_start(drain->timer, CHECK_MS);
}

static void hasten(void *ctx)
{
    ((struct drain *)ctx)->stop_at = 0;
}

void drain_turns(struct agent *agent, const struct api *api, unsigned grace_ms)
{
    struct drain drain = {
        .agent = agent,
        .api = api,
        .stop_at = uv_now(agent->loop) + (grace_ms > RESERVE_MS ? grace_ms - RESERVE_MS : 0),
    };

    agent->is_draining = true;
    drain.timer = timer_new(agent->loop, check, &drain);
    check(&drain);
    command_wait(agent->loop, &drain.done, hasten, &drain);
    timer_free(drain.timer);
}
