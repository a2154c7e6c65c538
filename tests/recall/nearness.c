#include "tests/recall/nearness.h"

#include "agent/semantic/meaning.h"
#include "catalog/search.h"

struct nearness {
    struct embedder *embedder;
    struct arena arena;
    struct str *vectors;
    float *values;
    size_t count;
    bool done;
    struct err err;
};

static void settle(void *ctx, const struct err *err)
{
    struct nearness *nearness = ctx;

    nearness->done = true;
    if (err)
        nearness->err = *err;
}

static bool await(struct nearness *nearness, struct err *err)
{
    for (nearness->done = false; !nearness->done;)
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    *err = nearness->err;
    return err->code == ERR_NONE;
}

static void on_embedded(void *ctx, const struct embeddings *gists, const struct err *err)
{
    struct nearness *nearness = ctx;
    struct buf packed = { 0 };

    for (size_t i = 0; i < nearness->count && !err; i++, packed.len = 0) {
        vectors_pack(&packed, gists[i].values, gists[i].dimensions);
        nearness->vectors[i] = arena_copy(&nearness->arena, buf_str(&packed));
    }
    buf_free(&packed);
    settle(nearness, err);
}

bool nearness_open(struct nearness **out, const struct catalog *catalog, struct err *err)
{
    struct llm_vendor_settings settings = { .base_url = getenv("ASSAY_EMBEDDING_URL"),
                                            .model = getenv("ASSAY_EMBEDDING_MODEL"),
                                            .api_key = getenv("ASSAY_EMBEDDING_KEY") };
    struct buf gist = { 0 };

    *out = NULL;
    if (!embedder_configured(&settings))
        return true;

    struct nearness *nearness = *out = NEW(struct nearness);
    const struct catalog_table *tables = catalog_tables(catalog, &nearness->count);
    struct str *gists = ARENA_NEW(&nearness->arena, struct str, nearness->count);
    nearness->vectors = ARENA_NEW(&nearness->arena, struct str, nearness->count);
    nearness->values = ARENA_NEW(&nearness->arena, float, nearness->count);
    nearness->embedder = embedder_new(uv_default_loop(), &settings, err);
    if (!nearness->embedder)
        return false;
    for (size_t i = 0; i < nearness->count; i++, gist.len = 0) {
        search_write_gist(&gist, &tables[i]);
        gists[i] = arena_copy(&nearness->arena, buf_str(&gist));
    }
    buf_free(&gist);
    passages_embed(nearness->embedder, gists, nearness->count, EMBEDDER_PATIENT, on_embedded,
                   nearness);
    return await(nearness, err);
}

const float *nearness_of(struct nearness *nearness, struct str question, struct err *err)
{
    struct meaning_op op = { 0 };

    meaning_start(&op, nearness->embedder, question, EMBEDDER_PATIENT, settle, nearness);
    bool ok = await(nearness, err);
    for (size_t i = 0; i < nearness->count && ok; i++)
        nearness->values[i] = vectors_compare(&op.meaning.query, nearness->vectors[i]);
    meaning_free(&op);
    return ok ? nearness->values : NULL;
}

void nearness_close(struct nearness *nearness)
{
    if (!nearness)
        return;
    embedder_close(nearness->embedder);
    arena_free(&nearness->arena);
    free(nearness);
}
