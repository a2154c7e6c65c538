#include "base/stream.h"

#include <assert.h>

#include "base/mem.h"

#define MAX_PIECES 4

struct queued_write {
    uv_write_t request;
    stream_written_cb on_written;
    struct buf bytes;
};

void stream_lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    static _Thread_local char bytes[64 * KIB];

    (void)handle;
    (void)suggested;
    *buffer = uv_buf_init(bytes, sizeof(bytes));
}

static void queued_write_free(struct queued_write *queued)
{
    buf_free(&queued->bytes);
    free(queued);
}

static void on_write(uv_write_t *request, int status)
{
    struct queued_write *queued = CONTAINER_OF(request, struct queued_write, request);

    if (queued->on_written)
        queued->on_written(request->handle, status);
    queued_write_free(queued);
}

bool stream_write(uv_stream_t *stream, const struct str *pieces, size_t count,
                  stream_written_cb on_written)
{
    uv_buf_t buffers[MAX_PIECES];
    size_t total = 0;

    assert(count > 0 && count <= MAX_PIECES);
    for (size_t i = 0; i < count; i++) {
        buffers[i] = (uv_buf_t){ .base = (char *)pieces[i].ptr, .len = pieces[i].len };
        total += pieces[i].len;
    }
    int result = uv_try_write(stream, buffers, (unsigned)count);
    if (result < 0 && result != UV_EAGAIN)
        return false;
    size_t sent = result < 0 ? 0 : (size_t)result;
    if (sent == total)
        return true;

    struct queued_write *queued = NEW(struct queued_write);
    queued->on_written = on_written;
    for (size_t i = 0; i < count; i++) {
        buf_add(&queued->bytes, str_from(pieces[i], sent));
        sent -= min_size(sent, pieces[i].len);
    }
    uv_buf_t rest = { .base = queued->bytes.ptr, .len = queued->bytes.len };
    if (uv_write(&queued->request, stream, &rest, 1, on_write) < 0) {
        queued_write_free(queued);
        return false;
    }
    return true;
}
