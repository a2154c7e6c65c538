#include "agent/db/remote/tools.h"

#include <ctype.h>

#include "agent/db/remote/payload.h"
#include "base/json_write.h"

#define MAX_NAMES_LEN 400

static const char *const role_names[REMOTE_ROLE_COUNT] = {
    [REMOTE_SQL] = "sql query statement sql_query sql_statement",
    [REMOTE_TABLE] = "table table_name object_name name",
    [REMOTE_SCHEMA] = "schema schema_name",
    [REMOTE_OBJECT_TYPE] = "object_type",
    [REMOTE_DETAIL] = "detail_level",
    [REMOTE_CURSOR] = "cursor page_token",
    [REMOTE_LIMIT] = "max_rows row_limit limit max_results page_size",
};

/* A tool's name must have one of the subjects, and each verb in it speaks for it further. */
static const struct {
    const char *purpose;
    const char *setting;
    const char *subjects;
    const char *verbs;
    enum remote_role input;
} jobs[REMOTE_JOB_COUNT] = {
    [REMOTE_LIST] = { "lists tables", "ASSAY_MCP_LIST_TOOL", " tables objects ", " list show ",
                      REMOTE_LIMIT },
    [REMOTE_DESCRIBE] = { "describes a table", "ASSAY_MCP_DESCRIBE_TOOL",
                          " describe schema columns structure details info ", " describe table ",
                          REMOTE_TABLE },
    [REMOTE_QUERY] = { "runs a query", "ASSAY_MCP_QUERY_TOOL", " sql query select ",
                       " read readonly select ", REMOTE_SQL },
};

/* A tool with one of these in its name is never called unless the settings name it. */
static const char other_work[] = " write insert update delete create drop alter truncate install"
                                 " import export save explain analyze validate semantic vector"
                                 " generate optimize cancel kill ";

/* Words are parted by anything but letters, and by a capital after a small letter. */
static unsigned count_words(struct str name, const char *list)
{
    struct buf word = { 0 };
    unsigned count = 0;

    for (size_t i = 0; i <= name.len; i++) {
        unsigned char c = i < name.len ? (unsigned char)name.ptr[i] : 0;

        if (word.len && (!isalpha(c) || (isupper(c) && islower((unsigned char)name.ptr[i - 1])))) {
            count += str_in_list(list, buf_str(&word));
            word.len = 0;
        }
        if (isalpha(c))
            buf_putc(&word, (char)tolower(c));
    }
    buf_free(&word);
    return count;
}

static bool is_token(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.ptr[i]) && !strchr("!#$%&'*+-.^_`|~", text.ptr[i]))
            return false;
    }
    return text.len;
}

bool remote_tool_offers(const struct remote_tool *tool, enum remote_role role, const char *value)
{
    JSON_EACH(offered, json_get(tool->parameters[role], "enum")) {
        if (str_is(json_str(offered), value))
            return true;
    }
    return false;
}

static bool is_filled(const struct remote_tool *tool, enum remote_job job, const cJSON *parameter)
{
    for (enum remote_role role = 0; parameter && role < REMOTE_ROLE_COUNT; role++) {
        if (tool->parameters[role] == parameter && role != REMOTE_CURSOR)
            return role == jobs[job].input || role > REMOTE_TABLE;
    }
    return false;
}

/* False if it lacks the job's input, or requires something that Assay has no value for. */
static bool read_tool(const cJSON *definition, enum remote_job job, bool is_named,
                      struct remote_tool *tool)
{
    const cJSON *schema = json_get(definition, "inputSchema");
    const cJSON *properties = json_get(schema, "properties");
    const cJSON **input = &tool->parameters[jobs[job].input];

    *tool = (struct remote_tool){ json_get_str(definition, "name") };
    for (enum remote_role role = 0; role < REMOTE_ROLE_COUNT; role++)
        tool->parameters[role] = remote_member(properties, role_names[role]);
    JSON_EACH(parameter, properties) {
        const cJSON *header = json_get(parameter, "x-mcp-header");

        if (header && !is_token(json_str(header)))
            return false;
    }
    JSON_EACH(name, json_get(schema, "required")) {
        const cJSON *parameter =
            json_str(name).ptr ? json_get(properties, name->valuestring) : NULL;

        if (is_named && job != REMOTE_LIST && !*input && !is_filled(tool, job, parameter))
            *input = parameter;
        if (!is_filled(tool, job, parameter))
            return false;
        tool->needs_schema |= parameter == tool->parameters[REMOTE_SCHEMA];
    }
    return tool->name.len && (job == REMOTE_LIST || *input);
}

/* 0 if it is not for this job. */
static unsigned rate(const struct remote_tool *tool, enum remote_job job)
{
    if (count_words(tool->name, other_work))
        return 0;
    if (count_words(tool->name, jobs[job].subjects))
        return 2 + count_words(tool->name, jobs[job].verbs);
    return job == REMOTE_DESCRIBE && remote_tool_offers(tool, REMOTE_OBJECT_TYPE, "column");
}

static bool choose(const cJSON *const *definitions, size_t count, enum remote_job job,
                   const char *named, struct remote_tool *chosen, struct err *err)
{
    struct buf names = { 0 };
    unsigned best = 0;
    bool tied = false;

    for (size_t i = 0; i < count; i++) {
        struct remote_tool tool;
        unsigned rating = 0;

        if (read_tool(definitions[i], job, named, &tool))
            rating = named ? str_is(tool.name, named) : rate(&tool, job);
        if (names.len < MAX_NAMES_LEN)
            buf_printf(&names, "%s%.*s", i ? ", " : "", STR_ARG(tool.name));
        else if (i == count - 1)
            buf_puts(&names, " and more");
        if (!rating || rating < best)
            continue;
        tied = rating == best;
        best = rating;
        *chosen = tool;
    }
    if (named && !best)
        err_set(err, ERR_UNAVAILABLE,
                "the MCP server has no tool \"%s\" that %s with arguments that Assay can give",
                named, jobs[job].purpose);
    else if (!best || tied)
        err_set(err, ERR_UNAVAILABLE, "cannot tell which tool of the MCP server %s",
                jobs[job].purpose);
    if (!best || tied)
        err_hint(err, "Name it in %s. The server offers: %s.", jobs[job].setting,
                 count ? buf_cstr(&names) : "no tools");
    buf_free(&names);
    return best && !tied;
}

bool remote_tools_choose(const cJSON *const *definitions, size_t count,
                         const struct db_remote_config *settings,
                         struct remote_tool tools[REMOTE_JOB_COUNT], struct err *err)
{
    return choose(definitions, count, REMOTE_QUERY, settings->query_tool, &tools[REMOTE_QUERY],
                  err) &&
           choose(definitions, count, REMOTE_LIST, settings->list_tool, &tools[REMOTE_LIST], err) &&
           choose(definitions, count, REMOTE_DESCRIBE, settings->describe_tool,
                  &tools[REMOTE_DESCRIBE], err);
}

static size_t lower_limit(const struct remote_tool *tool, size_t wanted)
{
    const cJSON *maximum = json_get(tool->parameters[REMOTE_LIMIT], "maximum");

    return cJSON_IsRaw(maximum) && maximum->valuedouble >= 1 &&
                   maximum->valuedouble < (double)wanted
               ? (size_t)maximum->valuedouble
               : wanted;
}

bool remote_tool_may_have_cut(const struct remote_tool *tool, size_t limit, const cJSON *items)
{
    size_t sent = lower_limit(tool, limit);

    return sent < limit && !tool->parameters[REMOTE_CURSOR] &&
           (size_t)cJSON_GetArraySize(items) == sent;
}

struct mcp_client_request remote_tool_call(struct arena *arena, const struct remote_tool *tool,
                                           const struct str values[REMOTE_ROLE_COUNT], size_t limit)
{
    struct mcp_client_request request = { .method = "tools/call", .tool = tool->name };
    struct mcp_client_header *headers =
        ARENA_NEW(arena, struct mcp_client_header, REMOTE_ROLE_COUNT);
    struct buf members = { 0 };

    buf_puts(&members, "\"arguments\":{");
    for (enum remote_role role = 0; role < REMOTE_ROLE_COUNT; role++) {
        const cJSON *parameter = tool->parameters[role];
        struct str value = role == REMOTE_LIMIT
                               ? arena_printf(arena, "%zu", lower_limit(tool, limit))
                               : values[role];
        struct str header = json_get_str(parameter, "x-mcp-header");

        if (!parameter || !value.len)
            continue;
        json_comma(&members);
        json_write_str(&members, str_of(parameter->string));
        buf_putc(&members, ':');
        if (role == REMOTE_LIMIT)
            buf_add(&members, value);
        else
            json_write_str(&members, value);
        if (header.len)
            headers[request.header_count++] = (struct mcp_client_header){ header, value };
    }
    buf_putc(&members, '}');
    request.members = arena_copy(arena, buf_str(&members));
    request.headers = headers;
    buf_free(&members);
    return request;
}
