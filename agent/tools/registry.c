#include "agent/tools/tool.h"

static const struct tool *const tools[] = {
    &tool_sql, &tool_command, &tool_search, &tool_values, &tool_nearby, &tool_chart, &tool_question,
};
_Static_assert(ARRAY_LEN(tools) <= TOOLS_MAX_COUNT, "raise TOOLS_MAX_COUNT");

static bool is_offered(const struct tool *tool, unsigned policy)
{
    return (tool->withheld_by & policy) == 0 && (tool->needs & ~policy) == 0;
}

size_t tools_list(unsigned policy, struct llm_tool list[TOOLS_MAX_COUNT])
{
    size_t count = 0;

    for (size_t i = 0; i < ARRAY_LEN(tools); i++) {
        if (is_offered(tools[i], policy))
            list[count++] =
                (struct llm_tool){ tools[i]->name, tools[i]->description, tools[i]->schema };
    }
    return count;
}

const struct tool *tool_find(struct str name, unsigned policy, struct err *err)
{
    struct llm_tool offered[TOOLS_MAX_COUNT];
    struct buf names = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(tools); i++) {
        if (str_is(name, tools[i]->name) && is_offered(tools[i], policy))
            return tools[i];
    }
    for (size_t i = 0, count = tools_list(policy, offered); i < count; i++)
        buf_printf(&names, "%s%s", i ? ", " : "", offered[i].name);
    err_set(err, ERR_INVALID, "there is no tool called \"%.*s\"", STR_ARG(name));
    err_hint(err, "The tools are %s.", buf_cstr(&names));
    buf_free(&names);
    return NULL;
}

bool tool_text_argument(struct tool_call *call, const char *name, struct str *value)
{
    struct err err;

    *value = json_get_str(call->input, name);
    if (str_trim(*value).len)
        return true;
    err_set(&err, ERR_INVALID, "%s needs \"%s\", as a string that is not empty", call->tool->name,
            name);
    err_hint(&err, "Call it again with that argument.");
    tool_finish(call, &err);
    return false;
}
