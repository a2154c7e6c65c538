#include "agent/semantic/state.h"
#include "agent/store/topics.h"
#include "base/log.h"

#define RETRY_MS 5000

struct waiter {
    vectors_cb done;
    void *ctx;
};

/* One state of an index, in memory or on its way there. */
struct resident {
    struct semantic *semantic;
    struct arena arena;
    struct store_index index;
    struct vector_set *set; /* NULL while it loads. */
    struct waiter *waiters;
    size_t waiter_count;
    LIST_ENTRY(resident) link;
};

struct delivery {
    struct waiter waiter;
    struct vector_set *set;
};

static bool same_state(const struct store_index *a, const struct store_index *b)
{
    return b && str_eq(a->id, b->id) && str_eq(a->built_at, b->built_at);
}

static void free_resident(struct resident *resident)
{
    vectors_unref(resident->set);
    arena_free(&resident->arena);
    free(resident);
}

static void evict_outdated(struct semantic *semantic)
{
    for (struct resident *r = LIST_FIRST(&semantic->residents), *next; r; r = next) {
        next = LIST_NEXT(r, link);
        if (r->set && !same_state(&r->index, semantic_find_index(semantic, &r->index.subject))) {
            LIST_REMOVE(r, link);
            free_resident(r);
        }
    }
}

static void free_semantic(void *ctx)
{
    struct semantic *semantic = ctx;

    semantic->index_count = 0;
    evict_outdated(semantic);
    gists_free_all(semantic);
    timer_free(semantic->retry);
    embedder_close(semantic->embedder);
    arena_free(&semantic->arena);
    semantic->closed(semantic->ctx);
    free(semantic);
}

void semantic_release(struct semantic *semantic)
{
    if (--semantic->busy == 0 && semantic->closed)
        loop_defer(semantic->loop, free_semantic, semantic);
}

static void on_listed(void *ctx, const struct store_index *indexes, size_t count,
                      const struct err *err)
{
    struct semantic *semantic = ctx;
    store_cb ready = semantic->ready;

    if (!err) {
        arena_reset(&semantic->arena);
        semantic->indexes = ARENA_NEW(&semantic->arena, struct store_index, count);
        semantic->index_count = count;
        for (size_t i = 0; i < count; i++)
            semantic->indexes[i] = store_index_copy(&semantic->arena, &indexes[i]);
        evict_outdated(semantic);
    } else if (!ready && !semantic->closed) {
        log_line("cannot list the semantic indexes: %s", err->message);
        timer_start(semantic->retry, RETRY_MS);
    }
    semantic->ready = NULL;
    semantic_release(semantic);
    if (ready)
        ready(semantic->ctx, err);
}

static void refresh(void *ctx)
{
    struct semantic *semantic = ctx;

    semantic->busy++;
    store_list_indexes(semantic->store, on_listed, semantic);
}

struct semantic *semantic_open(uv_loop_t *loop, struct store *store, struct embedder *embedder,
                               store_cb ready, void *ctx)
{
    struct semantic *semantic = NEW(struct semantic);

    *semantic = (struct semantic){ loop, store, embedder, .ready = ready, .ctx = ctx };
    semantic->watch = store_watch_indexes(store, refresh, semantic);
    semantic->retry = timer_new(loop, refresh, semantic);
    refresh(semantic);
    return semantic;
}

void semantic_close(struct semantic *semantic, loop_cb closed, void *ctx)
{
    semantic->closed = closed;
    semantic->ctx = ctx;
    semantic->busy++;
    store_unwatch(semantic->watch);
    timer_stop(semantic->retry);
    gists_cancel_all(semantic);
    semantic_release(semantic);
}

struct embedder *semantic_embedder(const struct semantic *semantic)
{
    return semantic->embedder;
}

const struct store_index *semantic_indexes(const struct semantic *semantic, size_t *count)
{
    *count = semantic->index_count;
    return semantic->indexes;
}

const struct store_index *semantic_find_index(const struct semantic *semantic,
                                              const struct index_subject *subject)
{
    for (size_t i = 0; i < semantic->index_count; i++) {
        const struct store_index *index = &semantic->indexes[i];

        if (index->built_at.len && index_subject_eq(&index->subject, subject))
            return index;
    }
    return NULL;
}

static void add_column(struct buf *out, const struct target *target, size_t *count)
{
    if (out) {
        buf_puts(out, *count ? ", " : "");
        target_write_name(out, target);
    }
    ++*count;
}

static bool has_index(const struct semantic *semantic, const struct source *source)
{
    struct index_subject own = target_subject(&(struct target){ source });

    for (size_t i = 0; i < semantic->index_count; i++) {
        const struct index_subject *subject = &semantic->indexes[i].subject;

        if (semantic->indexes[i].built_at.len && subject->table.len &&
            str_eq(subject->source, own.source) && str_eq(subject->database, own.database))
            return true;
    }
    return false;
}

bool semantic_write_columns(struct buf *out, const struct semantic *semantic,
                            const struct source *source, const struct catalog *catalog)
{
    size_t table_count, found = 0;
    struct target target;

    if (!semantic)
        return false;
    if (!catalog)
        return has_index(semantic, source);
    for (size_t i = 0; i < semantic->index_count; i++) {
        const struct store_index *index = &semantic->indexes[i];

        if (index->built_at.len && target_of_index(&target, source, catalog, index) &&
            !target_has_pgvector(&target))
            add_column(out, &target, &found);
    }

    const struct catalog_table *tables = catalog_tables(catalog, &table_count);
    for (size_t i = 0; i < table_count; i++) {
        for (size_t j = 0; j < tables[i].column_count; j++) {
            target = (struct target){ source, &tables[i], &tables[i].columns[j] };
            if (target_has_pgvector(&target))
                add_column(out, &target, &found);
        }
    }
    return found > 0;
}

static void on_loaded(void *ctx, struct vector_set *set, const struct err *err)
{
    struct resident *resident = ctx;
    struct semantic *semantic = resident->semantic;

    if (err)
        LIST_REMOVE(resident, link);
    else
        resident->set = vectors_ref(set);
    for (size_t i = 0; i < resident->waiter_count; i++)
        resident->waiters[i].done(resident->waiters[i].ctx, set, err);
    if (err)
        free_resident(resident);
    evict_outdated(semantic);
    semantic_release(semantic);
}

static void deliver(void *ctx)
{
    struct delivery *delivery = ctx;

    delivery->waiter.done(delivery->waiter.ctx, delivery->set, NULL);
    vectors_unref(delivery->set);
    free(delivery);
}

void semantic_load(struct semantic *semantic, const struct store_index *index, vectors_cb done,
                   void *ctx)
{
    struct resident *resident = LIST_FIRST(&semantic->residents);

    while (resident && !same_state(&resident->index, index))
        resident = LIST_NEXT(resident, link);
    if (resident && resident->set) {
        struct delivery *delivery = NEW(struct delivery);

        *delivery = (struct delivery){ { done, ctx }, vectors_ref(resident->set) };
        loop_defer(semantic->loop, deliver, delivery);
        return;
    }
    if (!resident) {
        resident = NEW(struct resident);
        resident->semantic = semantic;
        resident->index = store_index_copy(&resident->arena, index);
        LIST_INSERT_HEAD(&semantic->residents, resident, link);
        semantic->busy++;
        vectors_load(semantic->store, index, true, on_loaded, resident);
    }
    *ARENA_PUSH(&resident->arena, resident->waiters, resident->waiter_count) =
        (struct waiter){ done, ctx };
}
