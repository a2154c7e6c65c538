#include "agent/llm/written_call.h"

#include <ctype.h>

/* An opening is short, which bounds what is held back and looked at again. */
#define MAX_OPENING 96
#define FENCE "```"

/* The markup of model families, which is never prose. */
static const struct tag {
    const char *open;
    const char *close;
} tags[] = {
    { "<tool_call>", "</tool_call>" },
    { "<function_call>", "</function_call>" },
    { "<function=", "</function>" },
    { "<|python_tag|>", "" },
    { "[TOOL_CALLS]", "" },
    { "<｜tool▁calls▁begin｜>", "" },
};

static const char *const name_keys[] = { "name", "tool", "tool_name", "function", "action" };
static const char *const input_keys[] = { "arguments", "parameters", "input", "args",
                                          "action_input" };
static const char *const wrapper_keys[] = { "tool_calls", "tool_call", "function_call",
                                            "function" };

struct cursor {
    struct str rest;
    bool ran_out; /* More text could have made a match. */
};

struct opening {
    const struct tag *tag;
    bool fenced;
    size_t body; /* The offset of what is inside. */
};

static bool take(struct cursor *cursor, const char *literal)
{
    struct str wanted = str_of(literal);

    if (str_starts(cursor->rest, wanted)) {
        cursor->rest = str_from(cursor->rest, wanted.len);
        return true;
    }
    cursor->ran_out |= str_starts(wanted, cursor->rest);
    return false;
}

static void skip_while(struct cursor *cursor, int (*matches)(int))
{
    while (cursor->rest.len && matches((unsigned char)cursor->rest.ptr[0]))
        cursor->rest = str_from(cursor->rest, 1);
}

static int is_word(int c)
{
    return isalpha(c) || c == '_';
}

/* An object with a key, or a list of such. */
static bool take_json_start(struct cursor *cursor)
{
    take(cursor, "[");
    skip_while(cursor, isspace);
    if (!take(cursor, "{"))
        return false;
    skip_while(cursor, isspace);
    return take(cursor, "\"");
}

static bool take_opening(struct cursor *cursor, struct opening *opening)
{
    size_t length = cursor->rest.len;

    *opening = (struct opening){ .fenced = take(cursor, FENCE) };
    if (opening->fenced) {
        skip_while(cursor, is_word);
        skip_while(cursor, isspace);
    }
    for (size_t i = 0; i < ARRAY_LEN(tags) && !opening->tag; i++) {
        if (take(cursor, tags[i].open))
            opening->tag = &tags[i];
    }
    opening->body = length - cursor->rest.len;
    return opening->tag || take_json_start(cursor);
}

size_t written_call_find(struct str text, bool *certain)
{
    *certain = false;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];

        if (c != '<' && c != '[' && c != '{' && c != '`')
            continue;
        struct cursor cursor = { .rest = str_slice(text, at, at + MAX_OPENING) };
        struct opening opening;

        *certain = take_opening(&cursor, &opening);
        if (*certain || (cursor.ran_out && text.len - at < MAX_OPENING))
            return at;
    }
    return text.len;
}

static const cJSON *first_member(const cJSON *object, const char *const *keys, size_t count)
{
    const cJSON *member = NULL;

    for (size_t i = 0; i < count && !member; i++)
        member = json_get(object, keys[i]);
    return member;
}

/* Models copy the API's own form, which nests the name and input. */
static const cJSON *unwrap(const cJSON *value)
{
    for (;;) {
        const cJSON *inner = first_member(value, wrapper_keys, ARRAY_LEN(wrapper_keys));

        if (!json_first(inner))
            return value;
        value = inner;
    }
}

static struct str name_of(const cJSON *call)
{
    return json_str(first_member(unwrap(call), name_keys, ARRAY_LEN(name_keys)));
}

static bool is_listed(const struct draft *draft, struct str name)
{
    for (size_t i = 0; i < draft->tool_count; i++) {
        if (str_eq(name, draft->tool_names[i]))
            return true;
    }
    return false;
}

static bool quotes_a_tool(struct draft *draft, struct str text)
{
    for (size_t i = 0; i < draft->tool_count; i++) {
        if (str_contains(text, arena_printf(&draft->scratch, "\"%s\"", draft->tool_names[i].ptr)))
            return true;
    }
    return false;
}

static void add_call(struct draft *draft, const cJSON *written)
{
    const cJSON *input = first_member(unwrap(written), input_keys, ARRAY_LEN(input_keys));
    struct part *call = draft_add_part(draft, PART_CALL, NO_INDEX);

    call->name = draft_copy(draft, name_of(written));
    /* Without a key for them, the arguments stand beside the name. */
    draft_add_input(draft, call, input ? input : written);
}

/* In tags any name makes a call, and the model is told if there is no such tool. */
static bool add_calls(struct draft *draft, const cJSON *value, bool tagged)
{
    const cJSON *inner = unwrap(value);
    const cJSON *first = cJSON_IsArray(inner) ? json_first(inner) : value;

    if (!name_of(first).len || !(tagged || is_listed(draft, name_of(first))))
        return false;
    for (const cJSON *written = first; written; written = written->next)
        add_call(draft, written);
    return true;
}

size_t written_call_take(struct draft *draft, struct str text, bool *was_call)
{
    struct cursor cursor = { .rest = text };
    struct opening opening;
    struct nesting nesting = { 0 };

    arena_reset(&draft->scratch);
    take_opening(&cursor, &opening);
    struct str body = str_from(text, opening.body);
    body.len = nesting_scan(&nesting, body);
    const cJSON *value = draft_parse(draft, body);

    *was_call = add_calls(draft, value, opening.tag);
    if (!*was_call && (opening.tag || (!value && quotes_a_tool(draft, body)))) {
        /* A call that the output limit cut is reported as that. */
        if (draft->stop == LLM_STOP_END)
            draft_fail(draft, DRAFT_UNREADABLE_CALL);
        *was_call = true;
        return text.len;
    }
    cursor.rest = str_from(text, opening.body + body.len);
    skip_while(&cursor, isspace);
    if (opening.tag)
        take(&cursor, opening.tag->close);
    skip_while(&cursor, isspace);
    if (opening.fenced)
        take(&cursor, FENCE);
    return text.len - cursor.rest.len;
}
