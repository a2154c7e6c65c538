#include "cli/drain.h"

#include "agent/store/topics.h"
#include "base/log.h"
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
    uint64_t now = uv_now(drain->agent->loop);
    bool is_late = now >= drain->stop_at;
    bool is_cut_off = store_is_shared(store) && store_is_silent(store);

    /* Closing would wait for the store's threads, each of which waits for its own time limit. */
    if (is_cut_off && now >= drain->stop_at + RESERVE_MS) {
        log_line("the store is out of reach: exiting without what is still to be stored");
        _Exit(EXIT_FAILURE);
    }
    if (is_late)
        leases_stop_all(store);
    drain->done = !is_cut_off && !leases_exist(store) && (is_late || api_is_idle(drain->api));
    /* Running, it also keeps the loop from waiting on after the last turn has ended. */
    timer_start(drain->timer, CHECK_MS);
}

static void hasten(void *ctx)
{
    struct drain *drain = ctx;

    drain->stop_at = min_size(drain->stop_at, uv_now(drain->agent->loop));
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
