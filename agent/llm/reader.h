/* Turns the bytes of one streamed response into a reply. Private to this module. */
#pragma once

#include "agent/llm/draft.h"
#include "agent/llm/endpoint.h"
#include "agent/net/sse.h"

struct reader {
    const struct endpoint *endpoint;
    struct sse sse;
    struct draft draft;
    size_t event_count;
    struct buf transcript;
};

/* The body is that of the request. */
void reader_init(struct reader *reader, const struct endpoint *endpoint,
                 const struct llm_request *request, struct str body,
                 const struct llm_handlers *handlers, void *ctx);
/* Calls on_text and on_reasoning. Ignores whatever follows the end of the draft. */
void reader_feed(struct reader *reader, struct str chunk);
/* Call at the end of the stream. The reply lives as long as the reader. */
MUST_USE bool reader_finish(struct reader *reader, struct llm_reply *reply, struct err *err);
/* Whether the provider said that it is overloaded or rate-limited, before any of a reply. */
bool reader_was_turned_away(struct reader *reader);
/* After that, readies the reader for the response to the same request. */
void reader_restart(struct reader *reader);
void reader_free(struct reader *reader);
