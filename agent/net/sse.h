/* Decodes server-sent events from bytes that may be split anywhere. */
#pragma once

#include "base/buf.h"

#define SSE_MAX_EVENT (16 * MIB)

/* A zeroed decoder is ready. */
struct sse {
    struct buf line; /* The start of a line whose end has not arrived. */
    struct buf name;
    struct buf data;
    bool after_cr;
    bool past_first_line;
};

/* Valid until the decoder is next used. */
struct sse_event {
    struct str name; /* Empty if the event has none. */
    struct str data;
};

enum sse_result {
    SSE_EVENT,
    SSE_NEEDS_MORE,
    SSE_TOO_LARGE,
};

/* Takes bytes off input, up to the end of the next event. */
MUST_USE enum sse_result sse_next(struct sse *sse, struct str *input, struct sse_event *event);
void sse_free(struct sse *sse);
