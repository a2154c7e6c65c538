/* A poll handle that can be freed at any time, even from its own callback. */
#pragma once

#include <uv.h>

/* The handle's data is ctx. Events are UV_READABLE and UV_WRITABLE. */
uv_poll_t *watch_new(uv_loop_t *loop, int fd, int events, uv_poll_cb callback, void *ctx);
/* Call before the descriptor is closed. Sets the pointer to NULL. */
void watch_free(uv_poll_t **watch);
