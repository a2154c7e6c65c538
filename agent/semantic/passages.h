/* Embeds texts of any length and number, with no word left out: a long text becomes several
 * passages, and a passage that the server still finds too long is halved. */
#pragma once

#include "agent/llm/embedder.h"

struct passages_op;

/* For each text, the vectors of its passages. The texts have the same dimensions. */
typedef void (*passages_cb)(void *ctx, const struct embeddings *texts, const struct err *err);

/* Copies the texts, of which there is at least one, and none is blank. */
struct passages_op *passages_embed(struct embedder *embedder, const struct str *texts, size_t count,
                                   enum embedder_pace pace, passages_cb done, void *ctx);
void passages_cancel(struct passages_op *op);
