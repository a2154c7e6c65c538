/* searchCatalog: the tables, joins, terms and verified queries that fit some words. */
#include "catalog/search.h"
#include "agent/semantic/gists.h"
#include "agent/tools/search.h"
#include "agent/tools/tool.h"
#include "base/json_write.h"
#include "catalog/lookup.h"

#define MATCH_TOKENS 2500

bool search_check_query(struct str query, struct err *err)
{
    if (str_trim(query).len == 0)
        return err_set(err, ERR_INVALID, "there are no words to search for");
    return query.len <= SEARCH_MAX_QUESTION_BYTES ||
           err_set(err, ERR_TOO_LARGE, "the search is longer than the limit of %zu KiB",
                   SEARCH_MAX_QUESTION_BYTES / KIB);
}

void search_write_json(struct buf *out, const struct catalog *catalog, struct str default_schema,
                       struct search_question query, size_t limit)
{
    struct search_hit *hits = mem_zalloc(limit * sizeof(*hits));
    size_t count = limit ? search_tables(catalog, query, hits, limit) : 0;
    struct buf name = { 0 };

    buf_puts(out, "{\"tables\":[");
    for (size_t i = 0; i < count; i++, name.len = 0) {
        lookup_write_name(&name, hits[i].table, default_schema);
        json_comma(out);
        buf_putc(out, '{');
        json_put_str(out, "name", buf_str(&name));
        json_put_str(out, "path", hits[i].table->path);
        buf_printf(out, ",\"score\":%.4g}", hits[i].score);
    }
    buf_puts(out, "]}");
    buf_free(&name);
    free(hits);
}

static void search(void *ctx, const float *nearness)
{
    struct tool_call *call = ctx;
    const struct tool_context *context = call->context;
    struct search_question query = { json_get_str(call->input, "query"), nearness };

    search_write_json(&call->output, context->catalog, source_default_schema(context->source),
                      query, SEARCH_USUAL_LIMIT);
    search_write_matches(&call->for_model, context->catalog, query, MATCH_TOKENS);
    if (str_trim(buf_str(&call->for_model)).len == 0)
        buf_puts(&call->for_model, "Nothing matches. Try other words, or grep the files.");
    tool_finish(call, NULL);
}

static void start(struct tool_call *call)
{
    const struct tool_context *context = call->context;
    struct gists_request request = { context->source, context->catalog };
    struct err err;

    if (!tool_text_argument(call, "query", &request.question))
        return;
    if (!search_check_query(request.question, &err))
        tool_finish(call, &err);
    else if (context->semantic)
        call->op = gists_compare(context->semantic, &request, search, call);
    else
        search(call, NULL);
}

static void cancel(struct tool_call *call)
{
    gists_cancel(call->op);
}

const struct tool tool_search = {
    .name = "searchCatalog",
    .description = "Finds the tables that fit some words, with their columns and joins, when those "
                   "that you were shown are not enough.",
    .withheld_by = TOOLS_PLAIN | TOOLS_SEES_ALL,
    .schema = TOOL_SCHEMA("\"query\":{\"type\":\"string\"}", "\"query\""),
    .start = start,
    .cancel = cancel,
};
