/* A turn's events as the AI SDK's UI message stream. It keeps every byte, for a client that
 * resumes. A zeroed stream is ready. */
#pragma once

#include "agent/turn/event.h"
#include "web/http/exchange.h"

#define UI_STREAM_HEARTBEAT STR(": waiting\n\n")
#define UI_STREAM_HEARTBEAT_MS 5000

struct ui_stream {
    struct buf bytes;
    bool delta_is_open; /* Deltas that arrive together share one chunk. */
};

void ui_stream_event(struct ui_stream *stream, const struct turn_event *event);
/* All that has been written, ending in a whole chunk. */
struct str ui_stream_text(struct ui_stream *stream);

/* Sends the head of a reply that carries such a stream. */
void ui_stream_begin(struct http_exchange *http);
/* Appends an ending for a stream that has broken off. */
void ui_stream_write_break(struct buf *out, const struct err *err);
