#include "agent/db/watch.h"

#include "base/mem.h"

uv_poll_t *watch_new(uv_loop_t *loop, int fd, int events, uv_poll_cb callback, void *ctx)
{
    uv_poll_t *watch = NEW(uv_poll_t);

    /* This fails only for a bad descriptor, or when the kernel is out of memory. */
    if (uv_poll_init(loop, watch, fd) < 0)
        abort();
    watch->data = ctx;
    uv_poll_start(watch, events, callback);
    return watch;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

void watch_free(uv_poll_t **watch)
{
    if (*watch)
        uv_close((uv_handle_t *)*watch, on_closed);
    *watch = NULL;
}
