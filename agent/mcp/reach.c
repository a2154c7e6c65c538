/* The sources that a caller can reach, and what its model is told of them. */
#include "agent/mcp/request.h"

struct str mcp_source_at(const struct mcp_caller *caller, size_t index)
{
    struct str name;

    if (caller->source.len)
        return index == 0 ? caller->source : (struct str){ 0 };
    for (size_t i = 0; (name = sources_name_at(caller->agent->sources, i)).ptr; i++) {
        if (account_may_use(caller->account, name) && index-- == 0)
            break;
    }
    return name;
}

struct source *mcp_find_source(const struct mcp_caller *caller, struct str name, struct err *err)
{
    if (caller->source.len && name.len && !str_eq(name, caller->source)) {
        err_set(err, ERR_NOT_FOUND, "this connection reaches the source \"%.*s\" alone",
                STR_ARG(caller->source));
        return NULL;
    }
    return sources_find(caller->agent->sources, name.len ? name : caller->source, caller->account,
                        err);
}

static void write_sources(struct buf *out, const struct mcp_caller *caller)
{
    struct str name;
    struct err unusable; /* A call that names the source reports that. */

    for (size_t i = 0; (name = mcp_source_at(caller, i)).ptr; i++) {
        struct source *source = mcp_find_source(caller, name, &unusable);

        buf_printf(out, "%s%.*s", i ? ", " : "", STR_ARG(name));
        if (source)
            buf_printf(out, " (%s, at most %zu rows a result)", db_engine_name(source_db(source)),
                       source_limits(source)->max_rows);
    }
}

static void write_searchable(struct buf *out, const struct mcp_caller *caller)
{
    struct buf columns = { 0 };
    struct str name;
    struct err unusable;

    for (size_t i = 0; (name = mcp_source_at(caller, i)).ptr; i++, columns.len = 0) {
        struct source *source = mcp_find_source(caller, name, &unusable);

        if (source)
            semantic_write_columns(&columns, caller->agent->semantic, source,
                                   source_catalog(source));
        if (columns.len)
            buf_printf(out, "%s%s in %.*s", out->len ? "; " : "", buf_cstr(&columns),
                       STR_ARG(name));
    }
    buf_free(&columns);
}

void mcp_put_instructions(struct mcp_request *request)
{
    const struct agent *agent = request->caller->agent;
    struct buf sources = { 0 }, searchable = { 0 }, text = { 0 };

    write_sources(&sources, request->caller);
    if (mcp_may_explore(request->caller) && agent->approval == APPROVAL_NEVER)
        write_searchable(&searchable, request->caller);

    const struct {
        const char *file;
        bool applies;
    } paragraphs[] = {
        { "mcp.md", true },
        { "mcp-explore.md", mcp_may_explore(request->caller) },
        { "semantic.md", searchable.len > 0 },
        { "mcp-ask.md", agent->llm != NULL },
        { "mcp-private.md", agent->is_private },
        { "mcp-approval.md", agent->approval != APPROVAL_NEVER },
    };
    for (size_t i = 0; i < ARRAY_LEN(paragraphs); i++) {
        if (!paragraphs[i].applies)
            continue;
        buf_puts(&text, i ? "\n\n" : "");
        prompts_render(&text, agent->prompts, paragraphs[i].file,
                       (struct prompt_value[]){ { "sources", buf_str(&sources) },
                                                { "columns", buf_str(&searchable) },
                                                { 0 } });
    }
    json_put_str(&request->out, "instructions", buf_str(&text));
    buf_free(&sources);
    buf_free(&searchable);
    buf_free(&text);
}
