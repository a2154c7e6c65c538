/* OpenAI's Responses API, with nothing stored at the provider. */
#include "agent/llm/models.h"
#include "agent/llm/protocol.h"

static void add_user(struct buf *out, struct str text)
{
    protocol_add_message(out, "user", text);
}

static void add_assistant(struct buf *out, const struct endpoint *endpoint, struct str text)
{
    (void)endpoint;
    protocol_add_message(out, "assistant", text);
}

static void add_results(struct buf *out, const struct llm_tool_result *results, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        protocol_open(out, "type", "function_call_output");
        json_put_str(out, "call_id", results[i].call_id);
        json_put_str(out, "output", protocol_not_blank(results[i].text));
        buf_putc(out, '}');
    }
}

static void write_tools(struct buf *out, const struct llm_request *request)
{
    json_put_raw(out, "tools", STR("["));
    for (size_t i = 0; i < request->tool_count; i++) {
        protocol_open(out, "type", "function");
        protocol_put_tool(out, &request->tools[i], "parameters");
        /* The default is strict, which makes every optional argument required. */
        json_put_bool(out, "strict", false);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
    if (request->must_answer)
        json_put_text(out, "tool_choice", "none");
}

static void write_request(struct buf *out, const struct endpoint *endpoint,
                          const struct llm_request *request, struct str system_json)
{
    json_put_bool(out, "store", false);
    if (!model_lacks_reasoning(endpoint->model))
        json_put_raw(out, "include", STR("[\"reasoning.encrypted_content\"]"));
    if (endpoint->max_output_tokens)
        json_put_int(out, "max_output_tokens", endpoint->max_output_tokens);
    if (request->tool_count)
        write_tools(out, request);
    if (request->system.len)
        json_put_raw(out, "instructions", system_json);
    json_put_raw(out, "input", STR("["));
    buf_add(out, request->transcript);
    buf_putc(out, ']');
}

static struct part *part_at(struct draft *draft, int64_t index, enum part_kind kind)
{
    struct part *part = draft_find(draft, index);

    /* A part that has its finished item takes nothing more. */
    if (part && part->kind == kind && !part->opaque.len)
        return part;
    return draft_add_part(draft, kind, index);
}

static void say(struct draft *draft, struct part *message, struct str text)
{
    /* A reply can hold several messages, such as commentary and then the answer. */
    if (text.len && !message->body.len && draft->text.len)
        draft_say(draft, STR("\n\n"));
    draft_append(draft, &message->body, text);
    draft_say(draft, text);
}

static void finish_message(struct draft *draft, struct part *message, const cJSON *item)
{
    bool streamed = message->body.len > 0;

    JSON_EACH(content, json_get(item, "content")) {
        struct str refusal = json_get_str(content, "refusal");

        if (refusal.len) {
            draft->stop = LLM_STOP_REFUSAL;
            draft_append(draft, &draft->stop_detail, refusal);
        } else if (!streamed) {
            say(draft, message, json_get_str(content, "text"));
        }
    }
}

static void read_item(struct draft *draft, int64_t index, const cJSON *item, bool done)
{
    struct str type = json_get_str(item, "type");
    struct part *part;

    if (str_is(type, "function_call")) {
        part = part_at(draft, index, PART_CALL);
        part->id = draft_copy(draft, json_get_str(item, "call_id"));
        part->name = draft_copy(draft, json_get_str(item, "name"));
        if (done && json_get_str(item, "arguments").len)
            part->body.len = 0;
        else if (done)
            part->mended = true;
        if (done)
            draft_add_input(draft, part, json_get(item, "arguments"));
    } else if (str_is(type, "message")) {
        part = part_at(draft, index, PART_TEXT);
        if (done)
            finish_message(draft, part, item);
    } else if (type.len) {
        part = part_at(draft, index, PART_OPAQUE);
    } else {
        return;
    }
    part->item_id = draft_copy(draft, json_get_str(item, "id"));
    if (done)
        draft_set_json(draft, &part->opaque, item);
}

static void read_outcome(struct draft *draft, const cJSON *response, bool incomplete)
{
    const cJSON *usage = json_get(response, "usage");
    struct str reason = json_get_str(json_get(response, "incomplete_details"), "reason");

    /* Some gateways stream no items, and list them only here. */
    if (!draft->part_count) {
        JSON_EACH(item, json_get(response, "output"))
            read_item(draft, NO_INDEX, item, true);
    }
    draft_read_count(&draft->usage.input_tokens, usage, "input_tokens");
    draft_read_count(&draft->usage.cached_input_tokens, json_get(usage, "input_tokens_details"),
                     "cached_tokens");
    draft_read_count(&draft->usage.output_tokens, usage, "output_tokens");
    if (incomplete || reason.len)
        draft->stop = str_is(reason, "content_filter") ? LLM_STOP_REFUSAL : LLM_STOP_LENGTH;
    draft->complete = draft->ended = true;
}

static void read_event(struct draft *draft, const cJSON *event)
{
    struct str type = json_get_str(event, "type");
    int64_t index = json_get_int(event, "output_index", NO_INDEX);
    const cJSON *delta = json_get(event, "delta");

    if (str_is(type, "response.output_text.delta")) {
        say(draft, part_at(draft, index, PART_TEXT), json_str(delta));
    } else if (str_is(type, "response.function_call_arguments.delta")) {
        draft_add_input(draft, part_at(draft, index, PART_CALL), delta);
    } else if (str_is(type, "response.reasoning_summary_text.delta") ||
               str_is(type, "response.reasoning_text.delta")) {
        draft_append(draft, &part_at(draft, index, PART_OPAQUE)->body, json_str(delta));
        draft_think(draft, json_str(delta));
    } else if (str_is(type, "response.output_item.added")) {
        read_item(draft, index, json_get(event, "item"), false);
    } else if (str_is(type, "response.output_item.done")) {
        read_item(draft, index, json_get(event, "item"), true);
    } else if (str_is(type, "response.completed")) {
        read_outcome(draft, json_get(event, "response"), false);
    } else if (str_is(type, "response.incomplete")) {
        read_outcome(draft, json_get(event, "response"), true);
    } else if (str_is(type, "response.failed")) {
        draft_report(draft, json_get(json_get(event, "response"), "error"));
    }
}

/* An item that is written anew keeps its id, which ties it to the reasoning before it. */
static void open_item(struct buf *out, const char *type, const struct part *part)
{
    protocol_open(out, "type", type);
    if (part->item_id.len)
        json_put_str(out, "id", part->item_id);
}

static void write_item(struct buf *out, const struct part *part)
{
    if (part->opaque.len && !part->mended) {
        json_comma(out);
        buf_add(out, buf_str(&part->opaque));
    } else if (part->kind == PART_CALL) {
        open_item(out, "function_call", part);
        json_put_str(out, "call_id", part->id);
        json_put_str(out, "name", part->name);
        json_put_str(out, "arguments", part->valid_input);
        buf_putc(out, '}');
    } else if (part->kind == PART_TEXT && part->body.len) {
        open_item(out, "message", part);
        json_put_text(out, "role", "assistant");
        json_put_raw(out, "content", STR("["));
        protocol_open(out, "type", "output_text");
        json_put_str(out, "text", buf_str(&part->body));
        buf_puts(out, "}]}");
    }
}

static void write_reply(struct buf *out, const struct endpoint *endpoint, const struct draft *draft)
{
    size_t count = draft_parts_to_echo(draft);

    (void)endpoint;
    for (size_t i = 0; i < count; i++)
        write_item(out, draft->parts[i]);
}

const struct protocol responses_protocol = {
    .provider = "openai",
    .path = "/responses",
    .add_user = add_user,
    .add_assistant = add_assistant,
    .add_results = add_results,
    .write_request = write_request,
    .read_event = read_event,
    .write_reply = write_reply,
};
