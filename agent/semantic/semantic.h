/* Search by meaning: the embeddings endpoint, and the store's indexes as they are now. Where no
 * endpoint is set there is none, and the pointer is NULL. */
#pragma once

#include "agent/llm/embedder.h"
#include "agent/semantic/target.h"

struct semantic;

/* Takes over the embedder. Calls back once it knows the indexes; close it even if that failed. */
struct semantic *semantic_open(uv_loop_t *loop, struct store *store, struct embedder *embedder,
                               store_cb ready, void *ctx);
/* Call once every operation has called back. Calls back when the store may be closed. */
void semantic_close(struct semantic *semantic, loop_cb closed, void *ctx);

struct embedder *semantic_embedder(const struct semantic *semantic);
/* Finished or not. They last until the loop next runs. */
const struct store_index *semantic_indexes(const struct semantic *semantic, size_t *count);
/* Appends the columns that can be searched, joined by commas; false if there are none. The buffer
 * and semantic may be NULL. So may a catalog that is not known yet, and then none is named. */
bool semantic_write_columns(struct buf *out, const struct semantic *semantic,
                            const struct source *source, const struct catalog *catalog);
