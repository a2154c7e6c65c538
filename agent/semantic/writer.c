#include "agent/semantic/writer.h"

#include "agent/semantic/meaning.h"
#include "agent/semantic/target.h"

#define REMOVALS_PER_JOB 1000

struct writer {
    struct writer_config config;
    struct arena arena;
    struct store_index index;
    struct meaning_op probe;
    struct vector_set *known; /* The index as it was found, without its vectors. */
    bool *seen;               /* For each of those rows. */
    size_t swept;             /* How many of them have been checked for removal. */
    size_t bytes;             /* Of the vectors of the texts so far. */
    struct writer_tally tally;
    bool cancelled;

    /* Of the running step. */
    struct arena step;
    struct store_index_row *rows;
    size_t row_count;
    struct passages_op *embedding;
};

static void report(void *ctx, const struct err *err)
{
    static const struct err cancelled = { ERR_CANCELLED, .message = "embedding was stopped" };
    struct writer *writer = ctx;

    writer->config.done(writer->config.ctx, writer->cancelled ? &cancelled : err);
}

static bool may_go_on(struct writer *writer, const struct err *err)
{
    if (!err && !writer->cancelled)
        return true;
    report(writer, err);
    return false;
}

static void on_loaded(void *ctx, struct vector_set *set, const struct err *err)
{
    struct writer *writer = ctx;

    if (!err) {
        writer->known = vectors_ref(set);
        writer->seen = ARENA_NEW(&writer->arena, bool, set->count);
    }
    report(writer, err);
}

static void load(void *ctx, const struct err *err)
{
    struct writer *writer = ctx;

    if (may_go_on(writer, err))
        vectors_load(writer->config.store, &writer->index, false, on_loaded, writer);
}

static void begin_index(struct writer *writer)
{
    unsigned random[2];

    arc4random_buf(random, sizeof(random));
    writer->index.id = arena_printf(&writer->arena, "%08x%08x", random[0], random[1]);
    writer->index.model = writer->probe.meaning.model;
    writer->index.probe = writer->probe.meaning.probe;
    store_add_index(writer->config.store, &writer->index, load, writer);
}

/* An unfinished index comes before the finished one of its subject. */
static void on_listed(void *ctx, const struct store_index *indexes, size_t count,
                      const struct err *err)
{
    struct writer *writer = ctx;
    enum writer_mode mode = writer->config.mode;
    struct err misfit;

    if (!may_go_on(writer, err))
        return;
    for (const struct store_index *index = indexes; count; index++, count--) {
        if (!index_subject_eq(&index->subject, &writer->index.subject) ||
            (index->built_at.len && mode == WRITER_REBUILD))
            continue;
        if (meaning_fits(&writer->probe.meaning, index, &misfit) &&
            target_key_fits(writer->index.key, index, &misfit)) {
            writer->index = store_index_copy(&writer->arena, index);
            load(writer, NULL);
            return;
        }
        if (index->built_at.len && mode == WRITER_UPDATE) {
            report(writer, &misfit);
            return;
        }
    }
    begin_index(writer);
}

static void on_probed(void *ctx, const struct err *err)
{
    struct writer *writer = ctx;

    writer->tally.dimensions = writer->probe.meaning.probe.len;
    if (may_go_on(writer, err))
        store_list_indexes(writer->config.store, on_listed, writer);
}

struct writer *writer_open(const struct writer_config *config)
{
    struct writer *writer = NEW(struct writer);

    writer->config = *config;
    writer->index = store_index_copy(
        &writer->arena, &(struct store_index){ .subject = config->subject, .key = config->key });
    meaning_start(&writer->probe, config->embedder, STR(""), EMBEDDER_PROMPT, on_probed, writer);
    return writer;
}

static bool check_size(const struct writer *writer, struct err *err)
{
    if (writer->tally.embedded + writer->tally.unchanged <= WRITER_MAX_ROWS &&
        writer->bytes <= WRITER_MAX_BYTES)
        return true;
    err_set(err, ERR_TOO_LARGE, "an index holds at most %d rows and %zu MiB of vectors",
            WRITER_MAX_ROWS, WRITER_MAX_BYTES / MIB);
    return err_hint(err, "Embed a view of fewer rows, or keep the vectors in a pgvector column.");
}

static void store_rows(void *ctx)
{
    struct writer *writer = ctx;
    struct err err;

    if (!check_size(writer, &err))
        report(writer, &err);
    else if (!writer->row_count)
        report(writer, NULL);
    else
        store_put_index_rows(writer->config.store, &writer->index, writer->rows, writer->row_count,
                             report, writer);
}

static void on_embedded(void *ctx, const struct embeddings *texts, const struct err *err)
{
    struct writer *writer = ctx;
    size_t dimensions = writer->tally.dimensions;
    struct buf packed = { 0 };
    struct err changed;

    writer->embedding = NULL;
    if (!err && texts[0].dimensions != dimensions) {
        err_set(&changed, ERR_MODEL, "the embeddings server went from %zu dimensions to %zu",
                dimensions, texts[0].dimensions);
        err = &changed;
    }
    if (!may_go_on(writer, err))
        return;
    for (size_t i = 0; i < writer->row_count; i++, packed.len = 0) {
        for (size_t j = 0; j < texts[i].count; j++)
            vectors_pack(&packed, texts[i].values + j * dimensions, dimensions);
        writer->rows[i].vectors = arena_copy(&writer->step, buf_str(&packed));
        writer->bytes += packed.len;
        writer->tally.embedded++;
        writer->tally.split += texts[i].count > 1;
    }
    buf_free(&packed);
    store_rows(writer);
}

static void begin_step(struct writer *writer, size_t most_rows)
{
    arena_reset(&writer->step);
    writer->rows = ARENA_NEW(&writer->step, struct store_index_row, most_rows);
    writer->row_count = 0;
}

void writer_add(struct writer *writer, const struct writer_text *texts, size_t count)
{
    begin_step(writer, count);

    struct str *changed = ARENA_NEW(&writer->step, struct str, count);
    for (size_t i = 0; i < count; i++) {
        const struct vector_row *known = map_get(&writer->known->by_key, texts[i].key);
        struct str digest = vectors_digest(&writer->step, texts[i].text);

        if (!str_trim(texts[i].text).len) {
            writer->tally.blank++;
            continue;
        }
        if (known)
            writer->seen[known->number] = true;
        if (known && !memcmp(known->digest, digest.ptr, digest.len)) {
            writer->tally.unchanged++;
            writer->bytes += known->size;
        } else {
            changed[writer->row_count] = texts[i].text;
            writer->rows[writer->row_count++] = (struct store_index_row){ texts[i].key, digest };
        }
    }
    if (writer->row_count)
        writer->embedding = passages_embed(writer->config.embedder, changed, writer->row_count,
                                           EMBEDDER_PATIENT, on_embedded, writer);
    else
        loop_defer(writer->config.loop, store_rows, writer);
}

static void on_removed(void *ctx, const struct err *err)
{
    if (may_go_on(ctx, err))
        writer_finish(ctx);
}

void writer_finish(struct writer *writer)
{
    const struct vector_set *known = writer->known;

    begin_step(writer, REMOVALS_PER_JOB);
    for (; writer->swept < known->count && writer->row_count < REMOVALS_PER_JOB; writer->swept++) {
        if (!writer->seen[writer->swept])
            writer->rows[writer->row_count++].key = known->rows[writer->swept]->key;
    }
    writer->tally.removed += writer->row_count;
    if (writer->row_count)
        store_put_index_rows(writer->config.store, &writer->index, writer->rows, writer->row_count,
                             on_removed, writer);
    else
        store_finish_index(writer->config.store, &writer->index, report, writer);
}

void writer_cancel(struct writer *writer)
{
    writer->cancelled = true;
    meaning_cancel(&writer->probe);
    if (writer->embedding)
        passages_cancel(writer->embedding);
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    meaning_free(&writer->probe);
    vectors_unref(writer->known);
    arena_free(&writer->step);
    arena_free(&writer->arena);
    free(writer);
}

const struct writer_tally *writer_tally(const struct writer *writer)
{
    return &writer->tally;
}

const struct store_index *writer_index(const struct writer *writer)
{
    return &writer->index;
}
