#include "agent/semantic/meaning.h"

#include "agent/semantic/target.h"

/* Stored indexes hold this text's vector, so it must never change. */
#define PROBE "A table of customer orders."
/* Other hardware or rounding moves a model's vectors less than this; another model, far more. */
#define SAME_MODEL_COSINE 0.97f

static struct vector_query mean_of(struct arena *arena, const struct embeddings *passages)
{
    float *sum = ARENA_NEW(arena, float, passages->dimensions);

    for (size_t i = 0; i < passages->count * passages->dimensions; i++)
        sum[i % passages->dimensions] += passages->values[i];
    return vectors_query(arena, sum, passages->dimensions);
}

static void on_embedded(void *ctx, const struct embeddings *texts, const struct err *err)
{
    struct meaning_op *op = ctx;
    struct buf probe = { 0 };

    op->request = NULL;
    if (!err) {
        vectors_pack(&probe, texts[0].values, texts[0].dimensions);
        op->meaning.probe = arena_copy(&op->arena, buf_str(&probe));
        op->meaning.probe_query = mean_of(&op->arena, &texts[0]);
        if (op->has_text)
            op->meaning.query = mean_of(&op->arena, &texts[1]);
    }
    buf_free(&probe);
    op->done(op->ctx, err);
}

void meaning_start(struct meaning_op *op, struct embedder *embedder, struct str text,
                   enum embedder_pace pace, store_cb done, void *ctx)
{
    op->meaning.model = embedder_model(embedder);
    op->has_text = str_trim(text).len > 0;
    op->done = done;
    op->ctx = ctx;
    op->request = passages_embed(embedder, (struct str[]){ STR(PROBE), text }, op->has_text ? 2 : 1,
                                 pace, on_embedded, op);
}

void meaning_cancel(struct meaning_op *op)
{
    if (op->request)
        passages_cancel(op->request);
}

void meaning_free(struct meaning_op *op)
{
    arena_free(&op->arena);
    *op = (struct meaning_op){ 0 };
}

bool meaning_fits(const struct meaning *meaning, const struct store_index *index, struct err *err)
{
    if (!str_eq(meaning->model, index->model))
        err_set(err, ERR_CONFLICT, "was built with the model %s, but ASSAY_EMBEDDING_MODEL is %s",
                index->model.ptr, meaning->model.ptr);
    else if (meaning->probe.len != index->probe.len)
        err_set(err, ERR_CONFLICT, "has %zu dimensions, but the embeddings server now gives %zu",
                index->probe.len, meaning->probe.len);
    else if (vectors_compare(&meaning->probe_query, index->probe) < SAME_MODEL_COSINE)
        err_set(err, ERR_CONFLICT, "was built with another model than the server now has as %s",
                index->model.ptr);
    else
        return true;
    return target_reject_index(index, err);
}
