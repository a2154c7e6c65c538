#include "agent/tools/tool.h"

static const struct tool *const tools[] = { &tool_command, &tool_search, &tool_values, &tool_sql,
                                            &tool_chart };

const struct llm_tool *tools_list(size_t *count)
{
    static struct llm_tool list[ARRAY_LEN(tools)];

    for (size_t i = 0; i < ARRAY_LEN(tools); i++)
        list[i] = (struct llm_tool){ tools[i]->name, tools[i]->description, tools[i]->schema };
    *count = ARRAY_LEN(tools);
    return list;
}

const struct tool *tool_find(struct str name, struct err *err)
{
    struct buf names = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(tools); i++) {
        if (str_is(name, tools[i]->name))
            return tools[i];
    }
    for (size_t i = 0; i < ARRAY_LEN(tools); i++)
        buf_printf(&names, "%s%s", i ? ", " : "", tools[i]->name);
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
