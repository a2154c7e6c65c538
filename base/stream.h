/* Reading and writing libuv streams through buffers. */
#pragma once

#include <uv.h>

#include "base/buf.h"

/* A uv_alloc_cb that lends one buffer per thread, valid until the read callback returns. */
void stream_lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);

/* Writes what the socket takes now and queues a copy of the rest. If anything was queued,
 * on_written (which may be NULL) follows, even after uv_close. False if the stream is broken. */
typedef void (*stream_written_cb)(uv_stream_t *stream, int status);
bool stream_write(uv_stream_t *stream, const struct str *pieces, size_t count,
                  stream_written_cb on_written);
