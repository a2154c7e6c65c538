/* Vectors at a byte a dimension, and an index's rows in memory. Only a vector's direction counts.
 */
#pragma once

#include "agent/store/indexes.h"
#include "base/map.h"

#define VECTORS_DIGEST_LEN 16

struct vector_row {
    struct str key;
    char digest[VECTORS_DIGEST_LEN];
    size_t number; /* Its place in the set. */
    size_t size;   /* Of its vectors: one for each passage of its text. */
    const int8_t *values;
    const float *lengths;
};

/* It never changes once loaded, so any thread may read it. References belong to the loop. */
struct vector_set {
    struct vector_row **rows;
    size_t count;
    size_t dimensions;
    struct map by_key;
    struct arena arena;
    unsigned references;
};

/* A vector to compare with many. */
struct vector_query {
    const int16_t *values;
    size_t dimensions;
    float length;
};

typedef void (*vectors_cb)(void *ctx, struct vector_set *set, const struct err *err);

/* Copies the index. It cannot be cancelled. */
void vectors_load(struct store *store, const struct store_index *index, bool with_values,
                  vectors_cb done, void *ctx);
struct vector_set *vectors_ref(struct vector_set *set);
void vectors_unref(struct vector_set *set);

/* Tells one text from another. */
struct str vectors_digest(struct arena *arena, struct str text);
void vectors_pack(struct buf *out, const float *values, size_t dimensions);
struct vector_query vectors_query(struct arena *arena, const float *values, size_t dimensions);
/* These give a cosine; a row's is that of its nearest passage. */
float vectors_compare(const struct vector_query *query, struct str packed);
float vectors_compare_row(const struct vector_query *query, const struct vector_row *row);
