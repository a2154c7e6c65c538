/* Private to agent/semantic. */
#pragma once

#include <sys/queue.h>

#include "agent/semantic/semantic.h"
#include "agent/semantic/vectors.h"

struct semantic {
    uv_loop_t *loop;
    struct store *store;
    struct embedder *embedder;
    struct store_watch *watch;
    struct timer *retry;

    struct arena arena; /* Of the list. */
    struct store_index *indexes;
    size_t index_count;
    LIST_HEAD(, resident) residents;
    LIST_HEAD(, gists) gists;

    unsigned busy; /* Work of its own that closing waits for. */
    store_cb ready;
    loop_cb closed; /* Set once it is closing. */
    void *ctx;
};

/* Ends one piece of the work that was counted in busy. */
void semantic_release(struct semantic *semantic);
/* The finished index of the subject, or NULL. It lasts until the loop next runs. */
const struct store_index *semantic_find_index(const struct semantic *semantic,
                                              const struct index_subject *subject);
/* Its vectors, which are read once and stay in memory until it changes. It cannot be cancelled. */
void semantic_load(struct semantic *semantic, const struct store_index *index, vectors_cb done,
                   void *ctx);

/* gists.c */
void gists_cancel_all(struct semantic *semantic);
void gists_free_all(struct semantic *semantic);
