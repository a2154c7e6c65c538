#include "agent/semantic/gists.h"

#include "agent/semantic/meaning.h"
#include "agent/semantic/state.h"
#include "agent/semantic/writer.h"
#include "base/log.h"
#include "base/utf8.h"
#include "catalog/search.h"

/* From when a catalog's preparation begins: enough to read vectors that are stored already. */
#define WAIT_MS 1500
#define REST_MS 30000

/* The vectors of one source's tables. */
struct gists {
    struct semantic *semantic;
    const struct source *source;
    LIST_ENTRY(gists) link;
    LIST_HEAD(, gists_op) waiting;
    uint64_t rests_until_ms; /* After a failure. */

    /* Of one catalog. */
    struct catalog *catalog;
    struct arena arena;
    struct store_index index;
    struct vector_set *set; /* Set once it is ready. */
    struct str *keys;       /* For each table; empty if it has no vector. */

    /* While that is prepared. */
    struct writer *writer;
    uint64_t began_ms;
    size_t next_table;
    bool is_finishing;
    struct arena batch;
};

struct gists_op {
    struct gists *gists;
    struct gists_request request;
    struct timer *timer; /* Gives up. */
    bool is_waiting;
    LIST_ENTRY(gists_op) link;
    struct meaning_op meaning;
    gists_cb done;
    void *ctx;
};

static uint64_t now_ms(const struct gists *gists)
{
    return uv_now(gists->semantic->loop);
}

static bool is_ready_for(const struct gists_op *op)
{
    return op->gists->set && op->gists->catalog == op->request.catalog;
}

static void forget(struct gists *gists)
{
    catalog_unref(gists->catalog);
    vectors_unref(gists->set);
    arena_free(&gists->arena);
    gists->catalog = NULL;
    gists->set = NULL;
}

static void rest(struct gists *gists, const struct err *err)
{
    if (err->code == ERR_CANCELLED || now_ms(gists) < gists->rests_until_ms)
        return;
    gists->rests_until_ms = now_ms(gists) + REST_MS;
    log_line("catalog search goes by words alone for now: %s", err->message);
}

static void stop_waiting(struct gists_op *op)
{
    if (op->is_waiting)
        LIST_REMOVE(op, link);
    op->is_waiting = false;
}

static void finish(struct gists_op *op, const float *nearness)
{
    stop_waiting(op);
    timer_free(op->timer);
    op->done(op->ctx, nearness);
    meaning_free(&op->meaning);
    free(op);
}

static void give_up(void *op)
{
    finish(op, NULL);
}

static const float *compare_tables(struct gists_op *op)
{
    const struct gists *gists = op->gists;
    size_t count;

    catalog_tables(gists->catalog, &count);
    float *nearness = ARENA_NEW(&op->meaning.arena, float, count);
    for (size_t i = 0; i < count; i++) {
        const struct vector_row *row = map_get(&gists->set->by_key, gists->keys[i]);

        nearness[i] = row ? vectors_compare_row(&op->meaning.meaning.query, row) : 0;
    }
    return nearness;
}

static void on_question_embedded(void *ctx, const struct err *err)
{
    struct gists_op *op = ctx;
    struct err misfit;

    if (err)
        rest(op->gists, err);
    else if (is_ready_for(op) && !meaning_fits(&op->meaning.meaning, &op->gists->index, &misfit))
        forget(op->gists);
    finish(op, !err && is_ready_for(op) ? compare_tables(op) : NULL);
}

static void embed_question(struct gists_op *op)
{
    struct str question = utf8_prefix(op->request.question, SEARCH_MAX_QUESTION_BYTES);

    stop_waiting(op);
    timer_stop(op->timer);
    if (is_ready_for(op) && str_trim(question).len)
        meaning_start(&op->meaning, op->gists->semantic->embedder, question,
                      op->request.is_patient ? EMBEDDER_PROMPT : EMBEDDER_HURRIED,
                      on_question_embedded, op);
    else
        timer_start(op->timer, 0);
}

static void on_prepared(void *ctx, struct vector_set *set, const struct err *err)
{
    struct gists *gists = ctx;

    if (err) {
        rest(gists, err);
        forget(gists);
    } else {
        gists->set = vectors_ref(set);
        gists->index = store_index_copy(&gists->arena, writer_index(gists->writer));
    }
    writer_free(gists->writer);
    gists->writer = NULL;
    arena_free(&gists->batch);
    while (!LIST_EMPTY(&gists->waiting))
        embed_question(LIST_FIRST(&gists->waiting));
    semantic_release(gists->semantic);
}

/* A gist's digest is its key, so a table that is as it was is never embedded again. */
static void add_batch(struct gists *gists, const struct catalog_table *tables, size_t table_count)
{
    struct buf gist = { 0 };
    size_t count = 0;

    arena_reset(&gists->batch);
    struct writer_text *texts = ARENA_NEW(&gists->batch, struct writer_text, WRITER_BATCH);
    for (; gists->next_table < table_count && count < WRITER_BATCH; gists->next_table++) {
        struct str *key = &gists->keys[gists->next_table];

        if (tables[gists->next_table].hidden)
            continue;
        gist.len = 0;
        search_write_gist(&gist, &tables[gists->next_table]);
        *key = vectors_digest(&gists->arena, buf_str(&gist));
        texts[count++] = (struct writer_text){ *key, arena_copy(&gists->batch, buf_str(&gist)) };
    }
    buf_free(&gist);
    writer_add(gists->writer, texts, count);
}

static void on_written(void *ctx, const struct err *err)
{
    struct gists *gists = ctx;
    size_t count;
    const struct catalog_table *tables = catalog_tables(gists->catalog, &count);

    if (err) {
        on_prepared(gists, NULL, err);
    } else if (gists->next_table < count) {
        add_batch(gists, tables, count);
    } else if (!gists->is_finishing) {
        gists->is_finishing = true;
        writer_finish(gists->writer);
    } else {
        vectors_load(gists->semantic->store, writer_index(gists->writer), true, on_prepared, gists);
    }
}

static void prepare(struct gists *gists, struct catalog *catalog)
{
    struct semantic *semantic = gists->semantic;
    size_t count;

    forget(gists);
    catalog_tables(catalog, &count);
    gists->catalog = catalog_ref(catalog);
    gists->keys = ARENA_NEW(&gists->arena, struct str, count);
    gists->began_ms = now_ms(gists);
    gists->next_table = 0;
    gists->is_finishing = false;
    semantic->busy++;
    gists->writer = writer_open(
        &(struct writer_config){ semantic->loop, semantic->store, semantic->embedder,
                                 target_subject(&(struct target){ gists->source }),
                                 .mode = WRITER_RENEW, .done = on_written, .ctx = gists });
}

static struct gists *gists_of(struct semantic *semantic, const struct source *source)
{
    struct gists *gists = LIST_FIRST(&semantic->gists);

    while (gists && gists->source != source)
        gists = LIST_NEXT(gists, link);
    if (!gists) {
        gists = NEW(struct gists);
        *gists = (struct gists){ semantic, source };
        LIST_INSERT_HEAD(&semantic->gists, gists, link);
    }
    return gists;
}

struct gists_op *gists_compare(struct semantic *semantic, const struct gists_request *request,
                               gists_cb done, void *ctx)
{
    struct gists *gists = gists_of(semantic, request->source);
    struct gists_op *op = NEW(struct gists_op);
    uint64_t now = now_ms(gists);

    *op = (struct gists_op){ gists, *request, timer_new(semantic->loop, give_up, op), .done = done,
                             .ctx = ctx };
    if (now < gists->rests_until_ms) {
        timer_start(op->timer, 0);
        return op;
    }
    if (!gists->writer && !is_ready_for(op) && request->catalog == source_catalog(request->source))
        prepare(gists, request->catalog);
    if (!gists->writer) {
        embed_question(op);
        return op;
    }
    op->is_waiting = true;
    LIST_INSERT_HEAD(&gists->waiting, op, link);
    if (!request->is_patient)
        timer_start(op->timer, WAIT_MS - min_size(now - gists->began_ms, WAIT_MS));
    return op;
}

void gists_cancel(void *handle)
{
    struct gists_op *op = handle;

    if (op->is_waiting)
        timer_start(op->timer, 0);
    stop_waiting(op);
    meaning_cancel(&op->meaning);
}

void gists_cancel_all(struct semantic *semantic)
{
    for (struct gists *gists = LIST_FIRST(&semantic->gists); gists;
         gists = LIST_NEXT(gists, link)) {
        if (gists->writer)
            writer_cancel(gists->writer);
    }
}

void gists_free_all(struct semantic *semantic)
{
    for (struct gists *gists = LIST_FIRST(&semantic->gists), *next; gists; gists = next) {
        next = LIST_NEXT(gists, link);
        forget(gists);
        free(gists);
    }
}
