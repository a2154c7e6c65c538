/* Brings an index up to date with the texts that it is shown: open, add each text, finish. Only new
 * and changed texts are embedded, and each call's work is committed, so a broken run resumes. A new
 * index is searched only once it is finished; until then the one that it replaces is. */
#pragma once

#include "agent/llm/embedder.h"
#include "agent/store/indexes.h"

#define WRITER_MAX_ROWS 1000000
#define WRITER_MAX_BYTES (1024 * MIB)
/* A good number of texts for one call. */
#define WRITER_BATCH 64

struct writer;

enum writer_mode {
    WRITER_UPDATE,  /* An index of another model or key is an error. */
    WRITER_RENEW,   /* Such an index is replaced. */
    WRITER_REBUILD, /* Any finished index is replaced. */
};

struct writer_config {
    uv_loop_t *loop;
    struct store *store;
    struct embedder *embedder;
    struct index_subject subject;
    struct str key; /* See store_index. */
    enum writer_mode mode;
    store_cb done; /* Follows each of the three steps. After an error, only free it. */
    void *ctx;
};

struct writer_text {
    struct str key;
    struct str text;
};

struct writer_tally {
    size_t embedded, unchanged, blank, removed;
    size_t split; /* Of those embedded, how many took several passages. */
    size_t dimensions;
};

/* Copies the config. */
struct writer *writer_open(const struct writer_config *config);
/* Borrows the texts until it calls back. */
void writer_add(struct writer *writer, const struct writer_text *texts, size_t count);
/* Removes the rows that were not added. */
void writer_finish(struct writer *writer);
/* The step that is running fails with ERR_CANCELLED. */
void writer_cancel(struct writer *writer);
/* Not while a step runs; its callback may. */
void writer_free(struct writer *writer);

const struct writer_tally *writer_tally(const struct writer *writer);
const struct store_index *writer_index(const struct writer *writer);
