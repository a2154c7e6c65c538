#include "agent/llm/completions_stream.h"

#include "agent/llm/content.h"
#include "base/json_write.h"

/* The reasons to finish that leave a reply short: OpenAI's, and those of Mistral, DeepSeek, vLLM,
 * GLM, and gateways that pass on Anthropic's or Gemini's own. */
#define CUT_REASONS " length model_length max_tokens model_context_window_exceeded repetition "
#define REFUSED_REASONS " refusal sensitive safety recitation prohibited_content "
#define FAILED_REASONS " error abort insufficient_system_resource network_error "

static void think(struct draft *draft, enum reasoning_form form, struct str text)
{
    if (!text.len)
        return;
    draft->chat.reasoning_form = form;
    draft_append(draft, &draft->chat.reasoning, text);
    draft_think(draft, text);
}

/* Mistral sends an array of parts where others send a string. */
static void read_content(struct draft *draft, const cJSON *content)
{
    content_add(draft, json_str(content));
    JSON_EACH(part, content) {
        const cJSON *thinking = json_get(part, "thinking");

        think(draft, REASONING_PARTS, json_str(thinking));
        JSON_EACH(thought, thinking)
            think(draft, REASONING_PARTS, json_get_str(thought, "text"));
        content_add(draft, json_get_str(part, "text"));
    }
}

/* Keeps the members that are not joined, from the fragment that has most to say in them. */
static void keep_other_members(struct draft *draft, struct part *part, const cJSON *detail)
{
    struct buf members = { 0 };

    JSON_EACH(member, detail) {
        struct str key = str_of(member->string);

        if (str_eq(key, part->name) || str_is(key, "signature"))
            continue;
        json_comma(&members);
        json_write_str(&members, key);
        buf_putc(&members, ':');
        json_write_node(&members, member);
    }
    if (members.len > part->opaque.len) {
        part->opaque.len = 0;
        draft_append(draft, &part->opaque, buf_str(&members));
    }
    buf_free(&members);
}

static void read_reasoning_detail(struct draft *draft, const cJSON *detail)
{
    struct str type = json_get_str(detail, "type");
    int64_t index = json_get_int(detail, "index", NO_INDEX);
    struct part *part = draft->part_count ? draft->parts[draft->part_count - 1] : NULL;

    if (!str_is(type, "reasoning.text") && !str_is(type, "reasoning.summary")) {
        draft_set_json(draft, &draft_add_part(draft, PART_OPAQUE, index)->opaque, detail);
        return;
    }
    struct str key = str_is(type, "reasoning.text") ? STR("text") : STR("summary");
    if (!part || part->kind != PART_THINKING || part->index != index || !str_eq(part->name, key))
        part = draft_add_part(draft, PART_THINKING, index);
    part->name = key;
    draft_append(draft, &part->body, json_get_str(detail, key.ptr));
    if (!part->signature.len)
        draft_append(draft, &part->signature, json_get_str(detail, "signature"));
    keep_other_members(draft, part, detail);
}

/* The call that a fragment may continue: the newest at its index, preferring one with its id. */
static struct part *find_call(const struct draft *draft, int64_t index, struct str id)
{
    struct part *newest = NULL;

    for (size_t i = draft->part_count; i-- > 0;) {
        struct part *call = draft->parts[i];

        if (call->kind != PART_CALL || (index != NO_INDEX && call->index != index))
            continue;
        if (!id.len || str_eq(call->id, id))
            return call;
        if (!newest)
            newest = call;
    }
    return newest;
}

/* Neither index nor id can be trusted to tell calls apart: servers omit them, give two calls the
 * same, and give each fragment of one call a new id. */
static bool starts_another(const struct part *call, struct str id, struct str name,
                           const cJSON *input)
{
    struct str piece = str_trim(json_str(input));
    bool opens_input = cJSON_IsObject(input) || str_starts(piece, STR("{"));

    if (id.len && call->id.len && !str_eq(id, call->id) && (name.len || call->nesting.closed))
        return true;
    if (name.len && call->name.len && !str_eq(name, call->name))
        return true;
    return call->nesting.closed && opens_input;
}

static void read_call(struct draft *draft, const cJSON *fragment)
{
    const cJSON *function = json_get(fragment, "function");
    const cJSON *input = json_get(function, "arguments");
    const cJSON *extra = json_get(fragment, "extra_content");
    int64_t index = json_get_int(fragment, "index", NO_INDEX);
    struct str id = json_get_str(fragment, "id");
    struct str name = json_get_str(function, "name");
    struct part *call = find_call(draft, index, id);

    if (!call || starts_another(call, id, name, input)) {
        /* A second call of the same tool may have been named before its input began. */
        if (call && !name.len && (!id.len || str_eq(id, call->id)))
            name = call->name;
        call = draft_add_part(draft, PART_CALL, index);
    }
    if (!call->id.len && id.len)
        call->id = draft_copy(draft, id);
    if (!call->name.len && name.len)
        call->name = draft_copy(draft, name);
    draft_add_input(draft, call, input);
    if (cJSON_IsObject(extra))
        draft_set_json(draft, &call->opaque, extra);
}

static void read_delta(struct draft *draft, const cJSON *delta)
{
    struct str reasoning = json_get_str(delta, "reasoning_content");
    struct str refusal = json_get_str(delta, "refusal");
    const cJSON *extra = json_get(delta, "extra_content");

    /* vLLM can send the same words under both names. */
    if (reasoning.len)
        think(draft, REASONING_CONTENT_FIELD, reasoning);
    else
        think(draft, REASONING_FIELD, json_get_str(delta, "reasoning"));
    JSON_EACH(detail, json_get(delta, "reasoning_details"))
        read_reasoning_detail(draft, detail);
    read_content(draft, json_get(delta, "content"));
    JSON_EACH(fragment, json_get(delta, "tool_calls"))
        read_call(draft, fragment);
    if (cJSON_IsObject(extra))
        draft_set_json(draft, &draft->chat.extra_content, extra);
    if (refusal.len) {
        draft->stop = LLM_STOP_REFUSAL;
        draft_append(draft, &draft->stop_detail, refusal);
    }
}

static void read_finish(struct draft *draft, const cJSON *given)
{
    struct str reason = json_str(given);

    if (!reason.len)
        return;
    /* Usage or an error may still follow, but some servers send no [DONE]. */
    draft->complete = true;
    if (str_in_list_nocase(CUT_REASONS, reason))
        draft->stop = LLM_STOP_LENGTH;
    else if (str_starts(reason, STR("content_filter")) ||
             str_in_list_nocase(REFUSED_REASONS, reason))
        draft->stop = LLM_STOP_REFUSAL;
    else if (str_contains(reason, STR("MALFORMED_FUNCTION_CALL")))
        draft_fail(draft, DRAFT_UNREADABLE_CALL);
    else if (str_in_list_nocase(FAILED_REASONS, reason))
        draft_report(draft, given);
}

static void read_usage(struct draft *draft, const cJSON *usage)
{
    uint64_t total = 0;

    if (!cJSON_IsObject(usage))
        return;
    draft_read_count(&draft->usage.input_tokens, usage, "prompt_tokens");
    draft_read_count(&draft->usage.output_tokens, usage, "completion_tokens");
    draft_read_count(&draft->usage.cached_input_tokens, usage, "prompt_cache_hit_tokens");
    draft_read_count(&draft->usage.cached_input_tokens, json_get(usage, "prompt_tokens_details"),
                     "cached_tokens");
    /* Gemini counts its thinking in the total alone. */
    draft_read_count(&total, usage, "total_tokens");
    if (draft->usage.input_tokens && total > draft->usage.input_tokens + draft->usage.output_tokens)
        draft->usage.output_tokens = total - draft->usage.input_tokens;
}

void completions_read_event(struct draft *draft, const cJSON *event)
{
    const cJSON *choice = json_first(json_get(event, "choices"));

    if (cJSON_IsObject(json_get(choice, "error")))
        draft_report(draft, json_get(choice, "error"));
    read_delta(draft, json_get(choice, "delta"));
    read_finish(draft, json_get(choice, "finish_reason"));
    read_usage(draft, json_get(json_get(event, "x_groq"), "usage"));
    read_usage(draft, json_get(event, "usage"));
}

void completions_note_request(struct draft *draft, struct str body)
{
    const struct str key = STR("\"tool_call_id\":\"");
    const char *found;
    struct str id;

    while ((found = memmem(body.ptr, body.len, key.ptr, key.len))) {
        str_cut(str_from(body, (size_t)(found - body.ptr) + key.len), '"', &id, &body);
        *map_at(&draft->arena, &draft->chat.earlier_ids, arena_copy(&draft->arena, id)) = draft;
    }
}

void completions_read_end(struct draft *draft)
{
    struct buf escaped = { 0 };

    content_finish(draft);
    /* Some servers number their calls afresh in every reply. An id that is cleared here is
     * replaced when the calls are settled; so is one with a quote, which would be noted in part. */
    for (size_t i = 0; i < draft->part_count; i++) {
        struct part *part = draft->parts[i];

        escaped.len = 0;
        json_write_escaped(&escaped, part->id);
        if (str_contains(part->id, STR("\"")) ||
            map_get(&draft->chat.earlier_ids, buf_str(&escaped)))
            part->id.len = 0;
    }
    buf_free(&escaped);
}
