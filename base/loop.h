/* Small conveniences on the event loop.
 *
 * Every asynchronous operation in Assay follows one rule. Once started it calls back exactly once,
 * on the loop, never from inside start or cancel, and its handle is valid until that callback
 * begins. Cancelling only hastens completion, normally with ERR_CANCELLED. A callback borrows its
 * arguments, and its err is NULL on success. */
#pragma once

#include <stdint.h>
#include <uv.h>

typedef void (*loop_cb)(void *ctx);

/* Calls back once, before the loop next waits. It cannot be cancelled. */
void loop_defer(uv_loop_t *loop, loop_cb callback, void *ctx);

/* A one-shot timer that can be freed at any time, even from its own callback. */
struct timer;
struct timer *timer_new(uv_loop_t *loop, loop_cb callback, void *ctx);
/* Restarts it if it is running. */
void timer_start(struct timer *timer, uint64_t ms);
void timer_stop(struct timer *timer);
void timer_free(struct timer *timer);
