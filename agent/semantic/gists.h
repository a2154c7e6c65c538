/* How near in meaning each table is to a question, for catalog search to blend in. The tables'
 * gists are embedded in the background when first needed, and kept in the store. */
#pragma once

#include "agent/semantic/semantic.h"

struct gists_op;

/* See search_question. It is NULL, and never an error, where the vectors are not to be had soon:
 * the search then goes by words alone. */
typedef void (*gists_cb)(void *ctx, const float *nearness);

struct gists_request {
    const struct source *source;
    struct catalog *catalog;
    struct str question;
    bool is_patient; /* Waits however long the catalog takes to embed. */
};

/* Borrows all that the request points to until it calls back. */
struct gists_op *gists_compare(struct semantic *semantic, const struct gists_request *request,
                               gists_cb done, void *ctx);
/* A loop_cb. */
void gists_cancel(void *handle);
