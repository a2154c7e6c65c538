/* The three protocols' decoders. The first byte picks the protocol, the second the form of what
 * follows, and the third how it is split. */
#include "agent/llm/failure.h"
#include "agent/llm/protocol.h"
#include "agent/llm/reader.h"
#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/strict_json.h"

#define KEY "sk-0123456789abcdef"

enum form {
    FORM_EVENTS,     /* The data of one event a line. */
    FORM_STREAM,     /* The response's own bytes. */
    FORM_CONTENT,    /* What a model says over Chat Completions. */
    FORM_ERROR_BODY, /* The third byte is then the status. */
    FORM_COUNT,
};

static const char *const providers[] = { "anthropic", "openai", "openai-compatible", "deepseek" };
static const struct llm_tool tools[] = { { "sql", "Runs a query.", "{}" } };

/* What must not depend on how the input was split. */
struct outcome {
    struct buf text, reasoning, rest;
};

static void add_delta(struct buf *to, struct str delta)
{
    assert(delta.len && utf8_valid(delta));
    buf_add(to, delta);
}

static void on_text(void *outcome, struct str delta)
{
    add_delta(&((struct outcome *)outcome)->text, delta);
}

static void on_reasoning(void *outcome, struct str delta)
{
    add_delta(&((struct outcome *)outcome)->reasoning, delta);
}

static void check_error(const struct err *err)
{
    struct str message = str_of(err->message);

    assert(err->code == ERR_MODEL || err->code == ERR_TOO_LARGE);
    assert(err->hint[0] && utf8_valid(message) && !strpbrk(message.ptr, "\r\n"));
    assert(!str_contains(message, STR(KEY)));
}

/* The next request is one that a provider can parse, and holds the reply as it was written. */
static void check_echo(const struct endpoint *endpoint, const struct llm_reply *reply)
{
    struct buf transcript = { 0 }, body = { 0 };

    endpoint->protocol->add_user(&transcript, STR("Why?"));
    if (reply->transcript.len)
        buf_printf(&transcript, ",%.*s", STR_ARG(reply->transcript));
    for (size_t i = 0; i < reply->call_count; i++) {
        struct llm_tool_result result = { reply->calls[i].id };

        endpoint->protocol->add_results(&transcript, &result, 1);
    }
    endpoint->protocol->add_user(&transcript, STR("And then?"));

    struct llm_request request = { STR("Be brief."), tools, 1, buf_str(&transcript) };
    buf_putc(&body, '{');
    endpoint->protocol->write_request(&body, endpoint, &request, STR("\"Be brief.\""));
    buf_putc(&body, '}');
    assert(is_strict_json(buf_str(&body)) && str_contains(buf_str(&body), reply->transcript));
    buf_free(&transcript);
    buf_free(&body);
}

static void note_reply(struct outcome *outcome, const struct llm_reply *reply)
{
    assert(str_eq(reply->text, buf_str(&outcome->text)));
    assert(reply->transcript.len || (!reply->call_count && !str_trim(reply->text).len));
    /* The store and the budget hold counts as signed numbers, and add them up. */
    assert((reply->usage.input_tokens | reply->usage.output_tokens) < UINT64_C(1) << 40);
    buf_printf(&outcome->rest, "%d %ju %ju", reply->stop, (uintmax_t)reply->usage.input_tokens,
               (uintmax_t)reply->usage.output_tokens);
    for (size_t i = 0; i < reply->call_count; i++) {
        const struct llm_call *call = &reply->calls[i];

        assert(call->id.len && call->name.len && utf8_valid(call->input));
        for (size_t before = 0; before < i; before++)
            assert(!str_eq(call->id, reply->calls[before].id));
        json_write_strs(&outcome->rest, (struct str[]){ call->name, call->input }, 2);
    }
}

static struct outcome decode(const struct endpoint *endpoint, struct str stream, size_t piece)
{
    static const struct llm_handlers handlers = { on_text, on_reasoning };
    struct outcome outcome = { 0 };
    struct reader reader;
    struct llm_reply reply;
    struct err err;

    reader_init(&reader, endpoint, &(struct llm_request){ .tools = tools, .tool_count = 1 },
                STR("{\"tool_call_id\":\"earlier\"}"), &handlers, &outcome);
    for (size_t at = 0; at < stream.len; at += piece)
        reader_feed(&reader, str_slice(stream, at, at + piece));
    if (reader_finish(&reader, &reply, &err)) {
        note_reply(&outcome, &reply);
        check_echo(endpoint, &reply);
    } else {
        check_error(&err);
        buf_puts(&outcome.rest, err.message);
    }
    reader_free(&reader);
    return outcome;
}

static void check_same(struct buf *a, struct buf *b)
{
    assert(str_eq(buf_str(a), buf_str(b)));
    buf_free(a);
    buf_free(b);
}

static void compare(struct outcome a, struct outcome b)
{
    check_same(&a.text, &b.text);
    check_same(&a.reasoning, &b.reasoning);
    check_same(&a.rest, &b.rest);
}

static void check_stream(const struct endpoint *endpoint, struct str stream, size_t piece)
{
    compare(decode(endpoint, stream, stream.len), decode(endpoint, stream, piece));
}

static void check_events(const struct endpoint *endpoint, struct str lines, size_t piece)
{
    struct buf stream = { 0 };

    for (struct str line; str_next(&lines, '\n', &line);)
        buf_printf(&stream, "data: %.*s\n\n", STR_ARG(line));
    check_stream(endpoint, buf_str(&stream), piece);
    buf_free(&stream);
}

static struct outcome decode_content(const struct endpoint *endpoint, struct str content,
                                     size_t piece)
{
    struct buf stream = { 0 };

    while (content.len) {
        struct str delta = utf8_prefix(content, max_size(piece, utf8_char_len(content)));

        buf_puts(&stream, "data: {\"choices\":[{\"delta\":{");
        json_put_str(&stream, "content", delta);
        buf_puts(&stream, "}}]}\n\n");
        content = str_from(content, delta.len);
    }
    buf_puts(&stream, "data: [DONE]\n\n");

    struct outcome outcome = decode(endpoint, buf_str(&stream), stream.len);
    buf_free(&stream);
    return outcome;
}

static void check_error_body(struct endpoint *endpoint, int status, struct str body)
{
    struct complaint complaint = complaint_read(&endpoint->arena, status, body);
    struct err err;

    failure_of_complaint(endpoint, &complaint, status, 0, &err);
    check_error(&err);
    failure_of_plain_body(endpoint, body, &err);
    check_error(&err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = fuzz_input(data, size);
    const char *provider = providers[fuzz_choose(&input, ARRAY_LEN(providers))];
    enum form form = fuzz_choose(&input, FORM_COUNT);
    unsigned piece = 1 + fuzz_choose(&input, 256);
    /* No model is named, so that Chat Completions gets alternating turns. */
    struct llm_vendor_settings vendor = { KEY, "http://model.invalid" };
    struct llm_settings settings = { provider, NULL, vendor, vendor };
    struct endpoint endpoint = { 0 };

    if (str_is(str_of(provider), "deepseek"))
        settings.deepseek = vendor;
    bool is_resolved = endpoint_resolve(&endpoint, &settings, &(struct err){ 0 });
    assert(is_resolved);
    if (form == FORM_EVENTS)
        check_events(&endpoint, input, piece);
    else if (form == FORM_STREAM)
        check_stream(&endpoint, input, piece);
    else if (form == FORM_ERROR_BODY)
        check_error_body(&endpoint, 300 + (int)piece, input);
    else if (utf8_valid(input))
        compare(decode_content(&endpoint, input, size), decode_content(&endpoint, input, piece));
    arena_free(&endpoint.arena);
    return 0;
}
