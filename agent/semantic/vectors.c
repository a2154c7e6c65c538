#include "agent/semantic/vectors.h"

#include <inttypes.h>
#include <math.h>

/* With the most dimensions allowed, a product with bytes stays within 32 bits. */
#define QUERY_PEAK 4000
/* A loop of fixed length, which the compiler turns into vector instructions. */
#define LANES 32

struct loading {
    struct vector_set *set;
    struct store_index index;
    vectors_cb done;
    void *ctx;
};

struct str vectors_digest(struct arena *arena, struct str text)
{
    return arena_printf(arena, "%0*" PRIx64, VECTORS_DIGEST_LEN, map_hash(text));
}

static float scale_to(float peak, const float *values, size_t dimensions)
{
    float greatest = 0;

    for (size_t i = 0; i < dimensions; i++)
        greatest = fmaxf(greatest, fabsf(values[i]));
    return greatest > 0 ? peak / greatest : 0;
}

void vectors_pack(struct buf *out, const float *values, size_t dimensions)
{
    float scale = scale_to(INT8_MAX, values, dimensions);

    for (size_t i = 0; i < dimensions; i++)
        buf_putc(out, (char)lrintf(values[i] * scale));
}

struct vector_query vectors_query(struct arena *arena, const float *values, size_t dimensions)
{
    int16_t *scaled = ARENA_NEW(arena, int16_t, dimensions);
    float scale = scale_to(QUERY_PEAK, values, dimensions), squares = 0;

    for (size_t i = 0; i < dimensions; i++) {
        scaled[i] = (int16_t)lrintf(values[i] * scale);
        squares += (float)(scaled[i] * scaled[i]);
    }
    return (struct vector_query){ scaled, dimensions, fmaxf(sqrtf(squares), 1) };
}

static float length_of(const int8_t *values, size_t dimensions)
{
    int32_t squares = 0;

    for (size_t i = 0; i < dimensions; i++)
        squares += values[i] * values[i];
    return fmaxf(sqrtf((float)squares), 1);
}

static float cosine(const struct vector_query *query, const int8_t *values, float length)
{
    const int16_t *others = query->values;
    size_t left = query->dimensions;
    int32_t sum = 0;

    for (; left >= LANES; left -= LANES, values += LANES, others += LANES) {
        for (size_t i = 0; i < LANES; i++)
            sum += others[i] * values[i];
    }
    for (size_t i = 0; i < left; i++)
        sum += others[i] * values[i];
    return (float)sum / (length * query->length);
}

float vectors_compare(const struct vector_query *query, struct str packed)
{
    const int8_t *values = (const int8_t *)packed.ptr;

    return cosine(query, values, length_of(values, packed.len));
}

float vectors_compare_row(const struct vector_query *query, const struct vector_row *row)
{
    float best = -1;

    for (size_t i = 0; (i + 1) * query->dimensions <= row->size; i++)
        best = fmaxf(best, cosine(query, row->values + i * query->dimensions, row->lengths[i]));
    return best;
}

static void add_row(void *ctx, const struct store_index_row *stored)
{
    struct vector_set *set = ((struct loading *)ctx)->set;
    struct vector_row *row = ARENA_NEW(&set->arena, struct vector_row, 1);
    size_t passages = stored->vectors.len / set->dimensions;
    float *lengths = ARENA_NEW(&set->arena, float, passages);

    *row = (struct vector_row){
        .key = arena_copy(&set->arena, stored->key),
        .number = set->count,
        .size = stored->size,
        .values = (const int8_t *)arena_copy(&set->arena, stored->vectors).ptr,
        .lengths = lengths,
    };
    memcpy(row->digest, stored->digest.ptr, min_size(stored->digest.len, sizeof(row->digest)));
    for (size_t i = 0; i < passages; i++)
        lengths[i] = length_of(row->values + i * set->dimensions, set->dimensions);
    *ARENA_PUSH(&set->arena, set->rows, set->count) = row;
    *map_at(&set->arena, &set->by_key, row->key) = row;
}

static void on_loaded(void *ctx, const struct err *err)
{
    struct loading *loading = ctx;

    loading->done(loading->ctx, err ? NULL : loading->set, err);
    vectors_unref(loading->set);
    free(loading);
}

void vectors_load(struct store *store, const struct store_index *index, bool with_values,
                  vectors_cb done, void *ctx)
{
    struct loading *loading = NEW(struct loading);
    struct vector_set *set = vectors_ref(NEW(struct vector_set));

    set->dimensions = index->probe.len;
    *loading = (struct loading){ set, store_index_copy(&set->arena, index), done, ctx };
    store_read_index(store, &(struct index_reading){ &loading->index, with_values, add_row },
                     on_loaded, loading);
}

struct vector_set *vectors_ref(struct vector_set *set)
{
    set->references++;
    return set;
}

void vectors_unref(struct vector_set *set)
{
    if (!set || --set->references)
        return;
    arena_free(&set->arena);
    free(set);
}
