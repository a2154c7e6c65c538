/* Lists the registry's tools, recast for a client that has no page and no earlier results. */
#include "agent/mcp/offers.h"

#define TEXT "{\"type\":\"string\"}"
#define FLAG "{\"type\":\"boolean\"}"
#define WHOLE_NUMBER "{\"type\":\"integer\"}"
#define LIST(item) "{\"type\":\"array\",\"items\":" item "}"
#define OBJECT(properties, required) \
    "{\"type\":\"object\",\"properties\":{" properties "},\"required\":[" required "]}"

// clang-format off
#define WARNINGS LIST(OBJECT("\"code\":" TEXT ",\"message\":" TEXT, "\"code\",\"message\""))
#define RESULT OBJECT(                                                                         \
    "\"id\":" TEXT ",\"sql\":" TEXT ","                                                        \
    "\"columns\":" LIST(OBJECT("\"name\":" TEXT ",\"type\":" TEXT ",\"kind\":" TEXT, "\"name\"")) "," \
    "\"rows\":" LIST(LIST("{\"anyOf\":[" TEXT ",{\"type\":\"null\"}]}")) ","                   \
    "\"rowsFound\":" TEXT ",\"private\":" FLAG ",\"truncated\":" FLAG ","                      \
    "\"ms\":{\"type\":\"number\"},\"warnings\":" WARNINGS,                                     \
    "\"sql\",\"columns\",\"truncated\",\"warnings\"")
#define CHART OBJECT(                                                                          \
    "\"chartType\":" TEXT ",\"title\":" TEXT ",\"x\":" TEXT ",\"y\":" LIST(TEXT) ","           \
    "\"series\":" TEXT ",\"stacked\":" FLAG,                                                   \
    "\"chartType\",\"title\",\"y\"")

/* What MCP adds to a tool of the registry. A tool needs no entry. */
static const struct offer {
    const char *name;
    const char *title;
    const char *output_schema;
    const char *description; /* In place of the registry's, where that speaks of the page. */
} offers[] = {
    { TOOL_SQL, "Run a query", RESULT,
      "Runs one read-only SQL SELECT. Each cell is the engine's exact text, or null. Heed the "
      "warnings: they say when a result is cut, or a join may inflate a sum." },
    { "executeCommand", "Read the catalog",
      OBJECT("\"stdout\":" TEXT ",\"stderr\":" TEXT ",\"exitCode\":" WHOLE_NUMBER ","
             "\"truncated\":" FLAG,
             "\"stdout\",\"stderr\",\"exitCode\",\"truncated\"") },
    { MCP_SEARCH, "Search the catalog",
      OBJECT("\"tables\":" LIST(OBJECT("\"name\":" TEXT ",\"path\":" TEXT ","
                                       "\"score\":{\"type\":\"number\"}", "\"name\"")) ","
             "\"details\":" TEXT,
             "\"tables\",\"details\""),
      "Finds the tables that fit some words, with their columns, joins, glossary terms and "
      "verified queries. Call it before you write SQL." },
    { "findValues", "Find a value's spelling",
      OBJECT("\"values\":" LIST(OBJECT("\"value\":" TEXT ",\"rows\":" TEXT, "\"value\"")) ","
             "\"close\":" FLAG ",\"truncated\":" FLAG,
             "\"values\",\"close\",\"truncated\"") },
    { "semanticSearch", "Search by meaning", RESULT },
    { MCP_CHART, "Specify a chart",
      OBJECT("\"chart\":" CHART ",\"result\":" RESULT, "\"chart\",\"result\""),
      "Runs a query, checks that a chart fits its columns, and returns the chart's specification "
      "with the result. It draws nothing: that is left to you." },
    { MCP_ASK, "Ask a question",
      OBJECT("\"chatId\":" TEXT ",\"url\":" TEXT ",\"status\":" TEXT ",\"answer\":" TEXT ","
             "\"confidence\":" TEXT ",\"results\":" LIST(RESULT) ",\"charts\":" LIST(CHART) ","
             "\"figures\":" LIST(OBJECT("\"text\":" TEXT ",\"status\":" TEXT, "\"text\",\"status\"")) ","
             "\"warnings\":" WARNINGS ",\"private\":" FLAG ",\"notice\":" TEXT,
             "\"chatId\",\"url\",\"status\",\"answer\",\"results\"") },
};

static const struct llm_tool ask_tool = {
    MCP_ASK,
    "Has Assay's own analyst answer a question in plain language. Returns the answer with its "
    "SQL, results and checked figures, and the address of the chat.",
    OBJECT("\"question\":" TEXT ","
           "\"chatId\":{\"type\":\"string\",\"description\":\"Optional: a chat to follow up in\"}",
           "\"question\""),
};
// clang-format on

/* These only feed the page, or name a result of an earlier call. */
#define UNUSED_INPUTS " assumptions caveats result "

static bool can_search_by_meaning(const struct mcp_caller *caller)
{
    const struct semantic *semantic = caller->agent->semantic;
    struct str name;
    struct err unusable;

    for (size_t i = 0; semantic && (name = mcp_source_at(caller, i)).ptr; i++) {
        struct source *source = mcp_find_source(caller, name, &unusable);

        if (source && semantic_write_columns(NULL, semantic, source, source_catalog(source)))
            return true;
    }
    return false;
}

unsigned mcp_tool_policy(const struct mcp_caller *caller)
{
    return agent_tool_policy(caller->agent) | TOOLS_OUTSIDE |
           (can_search_by_meaning(caller) ? TOOLS_INDEXED : 0);
}

static size_t list_all(const struct mcp_caller *caller, struct llm_tool list[TOOLS_MAX_COUNT + 1])
{
    size_t count = tools_list(mcp_tool_policy(caller), list);

    if (caller->agent->llm)
        list[count++] = ask_tool;
    return count;
}

static bool role_allows(const struct mcp_caller *caller, const char *name)
{
    return mcp_may_explore(caller) || strcmp(name, MCP_ASK) == 0;
}

bool mcp_check_tool(const struct mcp_caller *caller, struct str name, struct err *err)
{
    struct llm_tool tools[TOOLS_MAX_COUNT + 1];

    for (size_t i = 0, count = list_all(caller, tools); i < count; i++) {
        if (!str_is(name, tools[i].name))
            continue;
        if (role_allows(caller, tools[i].name))
            return true;
        err_set(err, ERR_FORBIDDEN, "%s is for editors, and this account is a viewer",
                tools[i].name);
        return err_hint(err, "A viewer may only call " MCP_ASK ", which needs a model.");
    }
    err_set(err, ERR_NOT_FOUND, "no tool called \"%.*s\" is offered", STR_ARG(name));
    return err_hint(err, "Use one that tools/list gives.");
}

static void put_source_input(struct buf *out, const struct mcp_caller *caller)
{
    struct str name;

    json_put_raw(out, "source", STR("{\"type\":\"string\""));
    json_put_text(out, "description", "Optional: the database to use. The default is the first");
    json_put_raw(out, "enum", STR("["));
    for (size_t i = 0; (name = mcp_source_at(caller, i)).ptr; i++) {
        json_comma(out);
        json_write_str(out, name);
    }
    buf_puts(out, "]}");
}

static void put_input_schema(struct mcp_request *request, const struct llm_tool *tool)
{
    struct buf *out = &request->out;
    struct err impossible;
    const cJSON *schema = json_parse(request->arena, str_of(tool->schema), &impossible);
    bool brings_query = strcmp(tool->name, MCP_CHART) == 0;

    json_put_raw(out, "inputSchema", STR("{\"type\":\"object\",\"properties\":{"));
    if (brings_query)
        json_put_raw(out, "sql", STR(TEXT));
    JSON_EACH(property, json_get(schema, "properties")) {
        if (!str_in_list(UNUSED_INPUTS, str_of(property->string))) {
            json_key(out, property->string);
            json_write_node(out, property);
        }
    }
    if (mcp_source_at(request->caller, 1).ptr)
        put_source_input(out, request->caller);
    buf_puts(out, brings_query ? "},\"required\":[\"sql\"" : "},\"required\":[");
    JSON_EACH(name, json_get(schema, "required")) {
        if (!str_is(json_str(name), "explanation")) {
            json_comma(out);
            json_write_str(out, json_str(name));
        }
    }
    buf_puts(out, "]}");
}

static struct offer offer_of(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(offers); i++) {
        if (strcmp(offers[i].name, name) == 0)
            return offers[i];
    }
    return (struct offer){ name };
}

static void write_tool(struct mcp_request *request, const struct llm_tool *tool)
{
    struct buf *out = &request->out;
    struct offer offer = offer_of(tool->name);

    json_comma(out);
    buf_putc(out, '{');
    json_put_text(out, "name", tool->name);
    if (offer.title)
        json_put_text(out, "title", offer.title);
    json_put_text(out, "description", offer.description ? offer.description : tool->description);
    put_input_schema(request, tool);
    if (offer.output_schema)
        json_put_raw(out, "outputSchema", str_of(offer.output_schema));
    json_put_raw(out, "annotations", STR("{"));
    /* Asking leaves the database alone, but stores a chat and spends the model's budget. */
    json_put_bool(out, "readOnlyHint", strcmp(tool->name, MCP_ASK) != 0);
    json_put_bool(out, "destructiveHint", false);
    json_put_bool(out, "openWorldHint", false);
    buf_puts(out, "}}");
}

void mcp_list_tools(struct mcp_request *request)
{
    struct llm_tool tools[TOOLS_MAX_COUNT + 1];

    json_put_raw(&request->out, "tools", STR("["));
    for (size_t i = 0, count = list_all(request->caller, tools); i < count; i++) {
        if (role_allows(request->caller, tools[i].name))
            write_tool(request, &tools[i]);
    }
    buf_putc(&request->out, ']');
    mcp_succeed(request);
}
