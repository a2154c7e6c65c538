/* assay catalog search */
#include "agent/semantic/gists.h"
#include "agent/tools/search.h"
#include "catalog/lookup.h"
#include "cli/embeddings.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

struct search {
    struct invocation *invocation;
    struct gists_request request;
    size_t limit;
    bool done;
};

static void write_ranking(struct buf *out, const struct source *source,
                          struct search_question question, size_t limit)
{
    struct search_hit *hits = mem_zalloc(limit * sizeof(*hits));
    size_t count = search_tables(source_catalog(source), question, hits, limit);
    struct buf line = { 0 };

    for (size_t i = 0; i < count; i++, line.len = 0) {
        buf_printf(&line, "%.2f  ", hits[i].score);
        lookup_write_name(&line, hits[i].table, source_default_schema(source));
        buf_printf(&line, "  %.*s", STR_ARG(hits[i].table->path));
        terminal_add_text(out, str_trim(buf_str(&line)), false);
        buf_putc(out, '\n');
    }
    if (count == 0)
        buf_puts(out, "No table matches.\n");
    buf_free(&line);
    free(hits);
}

static void print(void *ctx, const float *nearness)
{
    struct search *search = ctx;
    const struct source *source = search->request.source;
    struct search_question question = { search->request.question, nearness };
    struct buf out = { 0 };

    if (search->invocation->json) {
        search_write_json(&out, source_catalog(source), source_default_schema(source), question,
                          search->limit);
        buf_putc(&out, '\n');
    } else {
        write_ranking(&out, source, question, search->limit);
    }
    command_print(&out);
    search->done = true;
}

static bool search_and_print(struct search *search, struct err *err)
{
    struct invocation *invocation = search->invocation;
    struct semantic *semantic = NULL;

    if (!embedder_configured(&invocation->settings.embedding)) {
        print(search, NULL);
        return true;
    }

    struct store *store = wire_store(invocation, err);
    bool ok = store && embeddings_wire(invocation, store, &semantic, err);
    if (ok)
        command_wait(invocation->loop, &search->done, gists_cancel,
                     gists_compare(semantic, &search->request, print, search));
    embeddings_close(invocation->loop, semantic);
    store_close(store);
    return ok;
}

static int run(struct invocation *invocation)
{
    const char *limit_text = command_option(invocation, "limit");
    uint64_t limit = SEARCH_USUAL_LIMIT;
    struct buf question = { 0 };
    struct source *source = NULL;
    struct err err;

    if (limit_text &&
        (!str_to_u64(str_of(limit_text), &limit) || limit == 0 || limit > SEARCH_LARGEST_LIMIT)) {
        err_set(&err, ERR_INVALID, "--limit must be a whole number from 1 to %d",
                SEARCH_LARGEST_LIMIT);
        return command_misused(invocation, &err);
    }
    bool ok = command_read_operand(invocation, &question, &err) &&
              search_check_query(buf_str(&question), &err) &&
              (source = wire_source(invocation, &err)) &&
              wire_await_source(invocation->loop, source, SOURCE_NEEDS_CATALOG, &err);
    if (ok) {
        struct gists_request request = { source, source_catalog(source), buf_str(&question), true };

        ok = search_and_print(&(struct search){ invocation, request, limit }, &err);
    }
    source_close(source);
    buf_free(&question);
    return ok ? EXIT_SUCCESS : command_fail(invocation, &err);
}

const struct command command_catalog_search = {
    .name = "catalog search",
    .operand = "QUESTION",
    .summary = "Ranks the tables that fit a question",
    .has_json = true,
    .options = { { "limit", "N", "How many tables; 10 by default" } },
    .run = run,
};
