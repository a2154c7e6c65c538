/* The vector of a text to search for, with proof of which model made it. Many servers answer with
 * whatever model they have loaded, so its name proves nothing: a fixed text is embedded too. */
#pragma once

#include "agent/semantic/passages.h"
#include "agent/semantic/vectors.h"

struct meaning {
    struct str model;
    struct str probe; /* The fixed text's vector, packed. */
    struct vector_query probe_query;
    struct vector_query query; /* Zeroed for a blank text. */
};

/* Kept by the caller. Zeroed, it is ready for meaning_start. */
struct meaning_op {
    struct meaning meaning; /* Set on success, until meaning_free. */
    struct passages_op *request;
    bool has_text;
    struct arena arena;
    store_cb done;
    void *ctx;
};

void meaning_start(struct meaning_op *op, struct embedder *embedder, struct str text,
                   enum embedder_pace pace, store_cb done, void *ctx);
/* Harmless if it is not running. */
void meaning_cancel(struct meaning_op *op);
/* Leaves it zeroed. */
void meaning_free(struct meaning_op *op);

/* Whether the same model made the index. If not, an ERR_CONFLICT. */
MUST_USE bool meaning_fits(const struct meaning *meaning, const struct store_index *index,
                           struct err *err);
