/* Chat Completions: what is sent. completions_stream.c reads what comes back. */
#include "agent/llm/completions_stream.h"
#include "agent/llm/models.h"
#include "agent/llm/protocol.h"

#define MESSAGE_START "{\"role\":\""

static bool is_deepseek(const struct endpoint *endpoint)
{
    return endpoint->server == SERVER_DEEPSEEK || model_is_deepseek(endpoint->model);
}

static void add_user(struct buf *out, struct str text)
{
    protocol_add_message(out, "user", text);
}

static void add_assistant(struct buf *out, const struct endpoint *endpoint, struct str text)
{
    protocol_open(out, "role", "assistant");
    json_put_str(out, "content", text);
    if (is_deepseek(endpoint))
        json_put_text(out, "reasoning_content", "");
    buf_putc(out, '}');
}

static void add_results(struct buf *out, const struct llm_tool_result *results, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        protocol_open(out, "role", "tool");
        json_put_str(out, "tool_call_id", results[i].call_id);
        json_put_str(out, "content", protocol_not_blank(results[i].text));
        buf_putc(out, '}');
    }
}

static void write_tools(struct buf *out, const struct endpoint *endpoint,
                        const struct llm_request *request)
{
    json_put_raw(out, "tools", STR("["));
    for (size_t i = 0; i < request->tool_count; i++) {
        protocol_open(out, "type", "function");
        json_put_raw(out, "function", STR("{"));
        protocol_put_tool(out, &request->tools[i], "parameters");
        buf_puts(out, "}}");
    }
    buf_putc(out, ']');
    if (request->must_answer)
        json_put_text(out, "tool_choice", "none");
    if (model_needs_effort_none(endpoint->model))
        json_put_text(out, "reasoning_effort", "none");
}

/* Copies the transcript, putting an assistant message before each user message that follows
 * results or another user message. */
static void write_alternating(struct buf *out, const struct endpoint *endpoint, struct str rest)
{
    bool user_may_speak = true;

    while (rest.len) {
        struct str message = str_slice(rest, 0, nesting_scan(&(struct nesting){ 0 }, rest));

        if (str_starts(message, STR(MESSAGE_START "user")) && !user_may_speak)
            add_assistant(out, endpoint, STR("(no reply yet)"));
        user_may_speak = str_starts(message, STR(MESSAGE_START "assistant"));
        json_comma(out);
        buf_add(out, message);
        rest = str_from(rest, message.len + strlen(","));
    }
}

static void write_request(struct buf *out, const struct endpoint *endpoint,
                          const struct llm_request *request, struct str system_json)
{
    bool is_mistral = endpoint->server == SERVER_MISTRAL;
    bool renames_limit = endpoint->server == SERVER_OPENAI || endpoint->server == SERVER_AZURE ||
                         model_rejects_max_tokens(endpoint->model);

    /* Mistral refuses fields that it does not know, and reports usage unasked. */
    if (!is_mistral)
        json_put_raw(out, "stream_options", STR("{\"include_usage\":true}"));
    if (endpoint->max_output_tokens)
        json_put_int(out, renames_limit ? "max_completion_tokens" : "max_tokens",
                     endpoint->max_output_tokens);
    if (request->tool_count)
        write_tools(out, endpoint, request);
    json_put_raw(out, "messages", STR("["));
    if (request->system.len) {
        protocol_open(out, "role", "system");
        json_put_raw(out, "content", system_json);
        buf_putc(out, '}');
    }
    /* A model with no name could have any template. */
    if (is_mistral || !endpoint->model.len || model_needs_alternation(endpoint->model)) {
        write_alternating(out, endpoint, request->transcript);
    } else if (request->transcript.len) {
        json_comma(out);
        buf_add(out, request->transcript);
    }
    buf_putc(out, ']');
}

static void write_content(struct buf *out, const struct draft *draft)
{
    struct str text = buf_str(&draft->text), reasoning = buf_str(&draft->chat.reasoning);

    json_key(out, "content");
    if (draft->chat.reasoning_form == REASONING_TAGS) {
        buf_puts(out, "\"<think>");
        json_write_escaped(out, reasoning);
        buf_puts(out, "</think>\\n\\n");
        json_write_escaped(out, text);
        buf_putc(out, '"');
    } else if (draft->chat.reasoning_form == REASONING_PARTS) {
        buf_puts(out, "[{\"type\":\"thinking\",\"thinking\":[{\"type\":\"text\"");
        json_put_str(out, "text", reasoning);
        buf_puts(out, "}]}");
        if (text.len) {
            protocol_open(out, "type", "text");
            json_put_str(out, "text", text);
            buf_putc(out, '}');
        }
        buf_putc(out, ']');
    } else {
        json_write_str(out, text);
    }
}

static void write_call(struct buf *out, const struct part *call)
{
    protocol_open(out, "type", "function");
    json_put_str(out, "id", call->id);
    json_put_raw(out, "function", STR("{"));
    json_put_str(out, "name", call->name);
    json_put_str(out, "arguments", call->valid_input);
    buf_putc(out, '}');
    if (call->opaque.len)
        json_put_raw(out, "extra_content", buf_str(&call->opaque));
    buf_putc(out, '}');
}

static void write_reasoning_detail(struct buf *out, const struct part *detail)
{
    json_comma(out);
    if (detail->kind == PART_OPAQUE) {
        buf_add(out, buf_str(&detail->opaque));
        return;
    }
    buf_putc(out, '{');
    buf_add(out, buf_str(&detail->opaque));
    json_put_str(out, detail->name.ptr, buf_str(&detail->body));
    if (detail->signature.len)
        json_put_str(out, "signature", buf_str(&detail->signature));
    buf_putc(out, '}');
}

/* Servers refuse an empty list. */
static void put_list(struct buf *out, const char *key, const struct buf *items)
{
    if (!items->len)
        return;
    json_put_raw(out, key, STR("["));
    buf_add(out, buf_str(items));
    buf_putc(out, ']');
}

static void write_reply(struct buf *out, const struct endpoint *endpoint, const struct draft *draft)
{
    struct buf calls = { 0 }, details = { 0 };
    enum reasoning_form form = draft->chat.reasoning_form;

    for (size_t i = 0; i < draft->part_count; i++) {
        if (draft->parts[i]->kind == PART_CALL)
            write_call(&calls, draft->parts[i]);
        else if (draft->parts[i]->kind != PART_TEXT)
            write_reasoning_detail(&details, draft->parts[i]);
    }
    if (calls.len || str_trim(buf_str(&draft->text)).len) {
        protocol_open(out, "role", "assistant");
        write_content(out, draft);
        if (form == REASONING_FIELD)
            json_put_str(out, "reasoning", buf_str(&draft->chat.reasoning));
        else if (form == REASONING_CONTENT_FIELD || is_deepseek(endpoint))
            json_put_str(out, "reasoning_content", buf_str(&draft->chat.reasoning));
        put_list(out, "reasoning_details", &details);
        put_list(out, "tool_calls", &calls);
        if (draft->chat.extra_content.len)
            json_put_raw(out, "extra_content", buf_str(&draft->chat.extra_content));
        buf_putc(out, '}');
    }
    buf_free(&calls);
    buf_free(&details);
}

const struct protocol completions_protocol = {
    .provider = "openai-compatible",
    .path = "/chat/completions",
    .add_user = add_user,
    .add_assistant = add_assistant,
    .add_results = add_results,
    .write_request = write_request,
    .note_request = completions_note_request,
    .read_event = completions_read_event,
    .read_end = completions_read_end,
    .write_reply = write_reply,
};
