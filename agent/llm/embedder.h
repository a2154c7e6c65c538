/* A client of any OpenAI-compatible /embeddings endpoint. */
#pragma once

#include "agent/llm/llm.h"

#define EMBEDDER_MAX_TEXTS 32
#define EMBEDDER_MAX_DIMENSIONS 4096

struct embedder;
struct embedder_op;

enum embedder_pace {
    EMBEDDER_PATIENT, /* For a batch that no one waits on. */
    EMBEDDER_PROMPT,  /* For an answer that needs it. */
    EMBEDDER_HURRIED, /* For one that can do without: a single short try. */
};

/* One vector for each text, in order, each of length 1. */
struct embeddings {
    float *values;
    size_t count;
    size_t dimensions;
};

/* ERR_TOO_LARGE if the server finds a text or the batch too long; else ERR_MODEL. */
typedef void (*embedder_cb)(void *ctx, const struct embeddings *embeddings, const struct err *err);

/* Whether any of the settings is given. */
bool embedder_configured(const struct llm_vendor_settings *settings);
MUST_USE struct embedder *embedder_new(uv_loop_t *loop, const struct llm_vendor_settings *settings,
                                       struct err *err);
/* Call once every operation has called back. */
void embedder_close(struct embedder *embedder);

struct str embedder_model(const struct embedder *embedder);

/* Copies the texts, of which there are 1 to EMBEDDER_MAX_TEXTS. */
struct embedder_op *embedder_start(struct embedder *embedder, const struct str *texts, size_t count,
                                   enum embedder_pace pace, embedder_cb done, void *ctx);
void embedder_cancel(struct embedder_op *op);
