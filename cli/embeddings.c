#include "cli/embeddings.h"

#include "agent/semantic/meaning.h"
#include "agent/semantic/nearby.h"
#include "catalog/lookup.h"
#include "cli/wiring.h"

struct examination {
    uv_loop_t *loop;
    struct semantic *semantic;
    const struct meaning *meaning;
    embeddings_finding_cb found;
    void *ctx;
};

bool embeddings_wire(struct invocation *invocation, struct store *store, struct semantic **semantic,
                     struct err *err)
{
    const struct llm_vendor_settings *settings = &invocation->settings.embedding;
    struct awaited awaited = { .err = err };

    *semantic = NULL;
    if (!embedder_configured(settings))
        return true;

    struct embedder *embedder = embedder_new(invocation->loop, settings, err);
    if (!embedder)
        return false;
    *semantic = semantic_open(invocation->loop, store, embedder, wire_settle, &awaited);
    command_wait(invocation->loop, &awaited.done, NULL, NULL);
    return awaited.ok;
}

static void on_closed(void *closed)
{
    *(bool *)closed = true;
}

void embeddings_close(uv_loop_t *loop, struct semantic *semantic)
{
    bool closed = false;

    if (!semantic)
        return;
    semantic_close(semantic, on_closed, &closed);
    command_wait(loop, &closed, NULL, NULL);
}

static void examine_index(const struct examination *exam, const struct store_index *index)
{
    struct arena arena = { 0 };
    struct str name = index_subject_name(&arena, &index->subject),
               database = index->subject.database;
    struct err finding;

    if (!index->built_at.len) {
        err_set(&finding, ERR_STALE, "that of %s in %s is unfinished", name.ptr, database.ptr);
        err_hint(&finding, "Run `assay embed %s` to go on with it.", name.ptr);
    } else if (meaning_fits(exam->meaning, index, &finding)) {
        err_set(&finding, ERR_NONE, "%s in %s has %s rows, as of %s", name.ptr, database.ptr,
                index->row_count.ptr, index->built_at.ptr);
    }
    exam->found(exam->ctx, "index", &finding);
    arena_free(&arena);
}

static void on_searched(void *awaited, struct sql_result *result, const struct err *err)
{
    (void)result;
    wire_settle(awaited, err);
}

static void examine_pgvector(const struct examination *exam, struct source *source,
                             struct catalog *catalog, const struct target *target)
{
    struct str column = target->column->name;
    struct buf table = { 0 };
    struct err finding;
    struct awaited awaited = { .err = &finding };
    struct actor nobody = { 0 };

    lookup_write_name(&table, target->table, source_default_schema(source));
    nearby_start(
        exam->semantic,
        &(struct nearby_request){
            source, catalog, &nobody, buf_str(&table), column, STR("a test"), 1, { &column, 1 } },
        on_searched, &awaited);
    command_wait(exam->loop, &awaited.done, NULL, NULL);
    err_set(&finding, awaited.ok ? ERR_NONE : ERR_INVALID, "%s.%s: %s", buf_cstr(&table),
            column.ptr, awaited.ok ? "its pgvector column answers" : finding.message);
    exam->found(exam->ctx, "index", &finding);
    buf_free(&table);
}

static void examine_source(const struct examination *exam, struct source *source)
{
    struct catalog *catalog = catalog_ref(source_catalog(source));
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < tables[i].column_count; j++) {
            struct target target = { source, &tables[i], &tables[i].columns[j] };

            if (target_has_pgvector(&target))
                examine_pgvector(exam, source, catalog, &target);
        }
    }
    catalog_unref(catalog);
}

/* A source that cannot be opened has been reported already. Only a catalog that someone wrote can
 * name a pgvector column. */
static void examine_sources(const struct examination *exam, struct invocation *invocation,
                            struct store *store)
{
    struct err reported;
    struct sources *sources = wire_sources(invocation, store, &reported);
    struct str name;

    for (size_t i = 0; sources && (name = sources_name_at(sources, i)).ptr; i++) {
        struct source *source = sources_find(sources, name, &account_operator, &reported);

        if (source && source_origin(source) != SOURCE_GENERATED &&
            wire_await_source(exam->loop, source, SOURCE_NEEDS_CATALOG, &reported))
            examine_source(exam, source);
    }
    sources_close(sources);
}

static bool examine_endpoint(const struct examination *exam, struct meaning_op *probe,
                             struct err *finding)
{
    struct awaited awaited = { .err = finding };

    meaning_start(probe, semantic_embedder(exam->semantic), STR(""), EMBEDDER_PROMPT, wire_settle,
                  &awaited);
    command_wait(exam->loop, &awaited.done, NULL, NULL);
    if (awaited.ok)
        err_set(finding, ERR_NONE, "%s gives %zu dimensions", probe->meaning.model.ptr,
                probe->meaning.probe.len);
    return awaited.ok;
}

void embeddings_examine(struct invocation *invocation, embeddings_finding_cb found, void *ctx)
{
    struct meaning_op probe = { 0 };
    struct examination exam = { invocation->loop, NULL, &probe.meaning, found, ctx };
    struct err finding;

    if (!embedder_configured(&invocation->settings.embedding))
        return;

    struct store *store = wire_store(invocation, &finding);
    bool ok = store && embeddings_wire(invocation, store, &exam.semantic, &finding) &&
              examine_endpoint(&exam, &probe, &finding);
    found(ctx, "embedding", &finding);
    if (ok) {
        size_t count;
        const struct store_index *indexes = semantic_indexes(exam.semantic, &count);

        /* A catalog's own index is renewed without being asked. */
        for (size_t i = 0; i < count; i++) {
            if (indexes[i].subject.table.len)
                examine_index(&exam, &indexes[i]);
        }
        examine_sources(&exam, invocation, store);
    }
    meaning_free(&probe);
    embeddings_close(exam.loop, exam.semantic);
    store_close(store);
}
