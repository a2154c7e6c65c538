#include "base/loop.h"

#include "base/mem.h"

struct timer {
    uv_timer_t handle;
    loop_cb callback;
    void *ctx;
};

struct timer *timer_new(uv_loop_t *loop, loop_cb callback, void *ctx)
{
    struct timer *timer = NEW(struct timer);

    uv_timer_init(loop, &timer->handle);
    timer->handle.data = timer;
    timer->callback = callback;
    timer->ctx = ctx;
    return timer;
}

static void on_due(uv_timer_t *handle)
{
    struct timer *timer = handle->data;

    timer->callback(timer->ctx);
}

void timer_start(struct timer *timer, uint64_t ms)
{
    uv_timer_start(&timer->handle, on_due, ms, 0);
}

void timer_stop(struct timer *timer)
{
    uv_timer_stop(&timer->handle);
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void timer_free(struct timer *timer)
{
    if (timer)
        uv_close((uv_handle_t *)&timer->handle, on_closed);
}

static void on_deferred(uv_handle_t *handle)
{
    on_due((uv_timer_t *)handle);
    on_closed(handle);
}

void loop_defer(uv_loop_t *loop, loop_cb callback, void *ctx)
{
    /* A close callback runs at the end of this turn of the loop, with no system call. */
    uv_close((uv_handle_t *)&timer_new(loop, callback, ctx)->handle, on_deferred);
}
