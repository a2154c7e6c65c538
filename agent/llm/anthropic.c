/* Anthropic's Messages API. */
#include "agent/llm/models.h"
#include "agent/llm/protocol.h"

#define BREAKPOINT STR("{\"type\":\"ephemeral\"}")

/* Thinking is bound to the prompt, whose date or catalog can change during a chat. Stale thinking
 * is then dropped, where the default is to refuse the request. */
#define THINKING                                             \
    STR("{\"type\":\"adaptive\",\"display\":\"summarized\"," \
        "\"block_binding\":{\"prefix_mismatch_behavior\":\"drop_block\"}}")

static void open_message(struct buf *out, const char *role)
{
    protocol_open(out, "role", role);
    json_put_raw(out, "content", STR("["));
}

static void add_text_block(struct buf *out, struct str text)
{
    protocol_open(out, "type", "text");
    json_put_str(out, "text", text);
    buf_putc(out, '}');
}

/* The API joins neighbouring user messages, so one may follow results or another. */
static void add_user(struct buf *out, struct str text)
{
    open_message(out, "user");
    add_text_block(out, text);
    buf_puts(out, "]}");
}

static void add_assistant(struct buf *out, const struct endpoint *endpoint, struct str text)
{
    (void)endpoint;
    open_message(out, "assistant");
    add_text_block(out, text);
    buf_puts(out, "]}");
}

static void add_results(struct buf *out, const struct llm_tool_result *results, size_t count)
{
    open_message(out, "user");
    for (size_t i = 0; i < count; i++) {
        protocol_open(out, "type", "tool_result");
        json_put_str(out, "tool_use_id", results[i].call_id);
        json_put_str(out, "content", protocol_not_blank(results[i].text));
        if (results[i].failed)
            json_put_bool(out, "is_error", true);
        buf_putc(out, '}');
    }
    buf_puts(out, "]}");
}

static void write_tools(struct buf *out, const struct llm_request *request)
{
    json_put_raw(out, "tools", STR("["));
    for (size_t i = 0; i < request->tool_count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        protocol_put_tool(out, &request->tools[i], "input_schema");
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
    if (request->must_answer)
        json_put_raw(out, "tool_choice", STR("{\"type\":\"none\"}"));
}

static void write_request(struct buf *out, const struct endpoint *endpoint,
                          const struct llm_request *request, struct str system_json)
{
    unsigned limit = endpoint->max_output_tokens;

    json_put_int(out, "max_tokens", limit ? limit : model_default_max_tokens(endpoint->model));
    if (model_binds_thinking(endpoint->model))
        json_put_raw(out, "thinking", THINKING);
    if (request->tool_count)
        write_tools(out, request);
    /* Every chat shares the first breakpoint. The second, at the top level, marks the last block
     * without touching the transcript. */
    if (str_trim(request->system).len) {
        json_put_raw(out, "system", STR("["));
        protocol_open(out, "type", "text");
        json_put_raw(out, "text", system_json);
        json_put_raw(out, "cache_control", BREAKPOINT);
        buf_puts(out, "}]");
    }
    json_put_raw(out, "cache_control", BREAKPOINT);
    json_put_raw(out, "messages", STR("["));
    buf_add(out, request->transcript);
    buf_putc(out, ']');
}

/* Counts are cumulative, and an event may give only some of them. */
static void read_usage(struct draft *draft, const cJSON *usage)
{
    draft_read_count(&draft->anthropic_input.fresh, usage, "input_tokens");
    draft_read_count(&draft->anthropic_input.written, usage, "cache_creation_input_tokens");
    draft_read_count(&draft->anthropic_input.read, usage, "cache_read_input_tokens");
    draft_read_count(&draft->usage.output_tokens, usage, "output_tokens");
    draft->usage.cached_input_tokens = draft->anthropic_input.read;
    draft->usage.input_tokens =
        draft->anthropic_input.fresh + draft->anthropic_input.written + draft->anthropic_input.read;
}

/* A block's start and its deltas use the same keys. */
static void extend_block(struct draft *draft, struct part *part, const cJSON *piece)
{
    if (part->kind == PART_TEXT) {
        struct str text = json_get_str(piece, "text");

        draft_append(draft, &part->body, text);
        draft_say(draft, text);
    } else if (part->kind == PART_THINKING) {
        struct str thinking = json_get_str(piece, "thinking");

        draft_append(draft, &part->body, thinking);
        draft_append(draft, &part->signature, json_get_str(piece, "signature"));
        draft_think(draft, thinking);
    } else if (part->kind == PART_CALL) {
        draft_add_input(draft, part, json_get(piece, "partial_json"));
    }
}

static void start_block(struct draft *draft, int64_t index, const cJSON *block)
{
    struct str type = json_get_str(block, "type");

    if (str_is(type, "text")) {
        extend_block(draft, draft_add_part(draft, PART_TEXT, index), block);
    } else if (str_is(type, "thinking")) {
        extend_block(draft, draft_add_part(draft, PART_THINKING, index), block);
    } else if (str_is(type, "tool_use")) {
        struct part *call = draft_add_part(draft, PART_CALL, index);

        call->id = draft_copy(draft, json_get_str(block, "id"));
        call->name = draft_copy(draft, json_get_str(block, "name"));
        draft_add_input(draft, call, json_get(block, "input"));
    } else if (type.len) {
        draft_set_json(draft, &draft_add_part(draft, PART_OPAQUE, index)->opaque, block);
    }
}

static void read_stop(struct draft *draft, const cJSON *delta)
{
    const cJSON *given = json_get(delta, "stop_reason");
    struct str reason = json_str(given);

    if (str_is(reason, "max_tokens") || str_is(reason, "model_context_window_exceeded")) {
        draft->stop = LLM_STOP_LENGTH;
    } else if (str_is(reason, "pause_turn")) {
        draft->stop = LLM_STOP_PAUSE;
    } else if (str_is(reason, "refusal")) {
        draft->stop = LLM_STOP_REFUSAL;
        draft_append(draft, &draft->stop_detail,
                     json_get_str(json_get(delta, "stop_details"), "explanation"));
    } else if (str_is(reason, "schema_enforcement_failed")) {
        draft_report(draft, given);
    }
}

static void read_event(struct draft *draft, const cJSON *event)
{
    struct str type = json_get_str(event, "type");
    int64_t index = json_get_int(event, "index", NO_INDEX);

    if (str_is(type, "content_block_delta")) {
        struct part *part = draft_find(draft, index);

        if (part)
            extend_block(draft, part, json_get(event, "delta"));
        else
            draft_fail(draft, DRAFT_MALFORMED);
    } else if (str_is(type, "content_block_start")) {
        start_block(draft, index, json_get(event, "content_block"));
    } else if (str_is(type, "message_start")) {
        read_usage(draft, json_get(json_get(event, "message"), "usage"));
    } else if (str_is(type, "message_delta")) {
        read_usage(draft, json_get(event, "usage"));
        read_stop(draft, json_get(event, "delta"));
    } else if (str_is(type, "message_stop")) {
        draft->complete = draft->ended = true;
    }
}

static void write_block(struct buf *out, const struct part *part)
{
    switch (part->kind) {
    case PART_TEXT:
        if (str_trim(buf_str(&part->body)).len)
            add_text_block(out, buf_str(&part->body));
        break;
    case PART_THINKING:
        protocol_open(out, "type", "thinking");
        json_put_str(out, "thinking", buf_str(&part->body));
        json_put_str(out, "signature", buf_str(&part->signature));
        buf_putc(out, '}');
        break;
    case PART_CALL:
        protocol_open(out, "type", "tool_use");
        json_put_str(out, "id", part->id);
        json_put_str(out, "name", part->name);
        json_put_raw(out, "input", part->valid_input);
        buf_putc(out, '}');
        break;
    case PART_OPAQUE:
        json_comma(out);
        buf_add(out, buf_str(&part->opaque));
        break;
    }
}

static void write_reply(struct buf *out, const struct endpoint *endpoint, const struct draft *draft)
{
    size_t count = draft_parts_to_echo(draft);

    (void)endpoint;
    if (!count)
        return;
    open_message(out, "assistant");
    for (size_t i = 0; i < count; i++)
        write_block(out, draft->parts[i]);
    buf_puts(out, "]}");
}

const struct protocol anthropic_protocol = {
    .provider = "anthropic",
    .path = "/messages",
    .add_user = add_user,
    .add_assistant = add_assistant,
    .add_results = add_results,
    .write_request = write_request,
    .read_event = read_event,
    .write_reply = write_reply,
};
