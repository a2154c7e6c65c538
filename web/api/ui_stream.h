/* A turn's events as the AI SDK's UI message stream. It keeps every byte, for a client that
 * resumes. A zeroed stream is ready. */
#pragma once

#include "agent/turn/event.h"

struct ui_stream {
    struct buf bytes;
    bool delta_is_open; /* Deltas that arrive together share one chunk. */
};

void ui_stream_event(struct ui_stream *stream, const struct turn_event *event);
/* All that has been written, ending in a whole chunk. */
struct str ui_stream_text(struct ui_stream *stream);
