/* Reads an /embeddings reply, and distrusts it. Private to this module. */
#pragma once

#include "agent/llm/embedder.h"
#include "base/json.h"

/* Fills embeddings, whose count is that of the texts sent. The error says what the reply held. */
MUST_USE bool embedder_read_reply(struct arena *arena, const cJSON *reply,
                                  struct embeddings *embeddings, struct err *err);
