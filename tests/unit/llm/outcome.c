#include "tests/unit/llm/outcome.h"

#include "agent/llm/reader.h"
#include "base/utf8.h"

static const struct llm_tool tools[] = {
    { "sql", "Runs a query.", "{\"type\":\"object\"}" },
    { "ls", "Lists files.", "{\"type\":\"object\"}" },
};

const struct llm_request sample_request = { { "Be brief.", 9 }, tools, ARRAY_LEN(tools) };

static void record(const struct outcome *outcome, struct buf *to, struct str delta)
{
    assert_false(outcome->done);
    assert_true(delta.len > 0 && utf8_valid(delta));
    buf_add(to, delta);
}

static void on_text(void *ctx, struct str delta)
{
    struct outcome *outcome = ctx;

    record(outcome, &outcome->text, delta);
    if (outcome->cancel_at_text)
        llm_cancel(outcome->op);
}

static void on_reasoning(void *ctx, struct str delta)
{
    struct outcome *outcome = ctx;

    record(outcome, &outcome->reasoning, delta);
}

static void on_done(void *ctx, const struct llm_reply *reply, const struct err *err)
{
    struct outcome *outcome = ctx;
    struct arena *arena = &outcome->arena;

    assert_false(outcome->done);
    outcome->done = true;
    if (err) {
        outcome->err = *err;
        err_write_text(&outcome->error_text, err);
        return;
    }
    assert_true(str_eq(reply->text, buf_str(&outcome->text)));
    struct llm_call *calls = ARENA_NEW(arena, struct llm_call, reply->call_count);
    for (size_t i = 0; i < reply->call_count; i++)
        calls[i] = (struct llm_call){ arena_copy(arena, reply->calls[i].id),
                                      arena_copy(arena, reply->calls[i].name),
                                      arena_copy(arena, reply->calls[i].input) };
    outcome->reply = *reply;
    outcome->reply.calls = calls;
    outcome->reply.text = arena_copy(arena, reply->text);
    outcome->reply.stop_detail = arena_copy(arena, reply->stop_detail);
    outcome->reply.transcript = arena_copy(arena, reply->transcript);
}

const struct llm_handlers outcome_handlers = { on_text, on_reasoning, on_done };

/* Feeds the reader directly, since a socket would not keep the pieces apart. */
void outcome_decode(struct outcome *outcome, const char *provider, struct str stream, size_t first,
                    size_t others)
{
    struct llm_settings settings = {
        provider, "m", { "test-key" }, { "test-key" }, { "test-key" }
    };
    struct endpoint endpoint = { 0 };
    struct reader reader;
    struct llm_reply reply;
    struct err err;

    if (!str_is(str_of(provider), "deepseek"))
        settings.deepseek.api_key = NULL;
    assert_true(endpoint_resolve(&endpoint, &settings, &err));
    reader_init(&reader, &endpoint, &sample_request, STR("{\"tool_call_id\":\"earlier\"}"),
                &outcome_handlers, outcome);
    reader_feed(&reader, str_slice(stream, 0, first));
    for (size_t at = first; at < stream.len; at += others)
        reader_feed(&reader, str_slice(stream, at, at + others));
    bool ok = reader_finish(&reader, &reply, &err);
    on_done(outcome, &reply, ok ? NULL : &err);
    reader_free(&reader);
    arena_free(&endpoint.arena);
}

static void assert_decodes_alike(const struct outcome *whole, const char *provider,
                                 struct str stream, size_t first, size_t others)
{
    struct outcome split = { 0 };

    outcome_decode(&split, provider, stream, first, others);
    assert_true(str_eq(buf_str(&split.text), buf_str(&whole->text)));
    assert_true(str_eq(buf_str(&split.reasoning), buf_str(&whole->reasoning)));
    assert_true(str_eq(buf_str(&split.error_text), buf_str(&whole->error_text)));
    assert_int_equal(split.reply.stop, whole->reply.stop);
    assert_memory_equal(&split.reply.usage, &whole->reply.usage, sizeof(struct llm_usage));
    assert_int_equal(split.reply.call_count, whole->reply.call_count);

    bool same_ids = true;
    for (size_t i = 0; i < split.reply.call_count; i++) {
        const struct llm_call *call = &split.reply.calls[i];

        assert_true(str_eq(call->name, whole->reply.calls[i].name));
        assert_true(str_eq(call->input, whole->reply.calls[i].input));
        /* Only an id that the stream does not hold may differ: it is made up. */
        if (!str_eq(call->id, whole->reply.calls[i].id)) {
            assert_false(str_contains(stream, whole->reply.calls[i].id));
            same_ids = false;
        }
    }
    assert_true(!same_ids || str_eq(split.reply.transcript, whole->reply.transcript));
    outcome_free(&split);
}

void outcome_decode_every_way(struct outcome *outcome, const char *provider, struct str stream)
{
    outcome_decode(outcome, provider, stream, stream.len, 1);
    assert_decodes_alike(outcome, provider, stream, 0, 1);
    for (size_t at = 1; at < stream.len; at++)
        assert_decodes_alike(outcome, provider, stream, at, stream.len);
}

void outcome_free(struct outcome *outcome)
{
    buf_free(&outcome->text);
    buf_free(&outcome->reasoning);
    buf_free(&outcome->error_text);
    arena_free(&outcome->arena);
    *outcome = (struct outcome){ 0 };
}

struct str unquote(struct arena *arena, const char *text)
{
    struct buf json = { 0 };

    for (; *text; text++) {
        if (*text == '~')
            buf_putc(&json, '\\');
        buf_add(&json, *text == '\'' || *text == '~' ? STR("\"") : (struct str){ text, 1 });
    }
    struct str copy = arena_copy(arena, buf_str(&json));
    buf_free(&json);
    return copy;
}

struct str events_of(struct arena *arena, const char *lines)
{
    struct str rest = unquote(arena, lines), line;
    struct buf events = { 0 };

    while (str_next(&rest, '\n', &line))
        buf_printf(&events, "data: %.*s\n\n", STR_ARG(line));
    struct str copy = arena_copy(arena, buf_str(&events));
    buf_free(&events);
    return copy;
}

const cJSON *parse(struct arena *arena, struct str json)
{
    struct err err;
    const cJSON *root = json_parse(arena, json, &err);

    if (!root)
        fail_msg("%s: %.*s", err.message, STR_ARG(json));
    return root;
}

void assert_same_json(const cJSON *actual, const cJSON *expected)
{
    struct buf both = { 0 };

    if (cJSON_Compare(actual, expected, true))
        return;
    json_write_node(&both, actual);
    buf_puts(&both, "\nexpected ");
    json_write_node(&both, expected);
    fail_msg("got %s", buf_cstr(&both));
}

void assert_messages(struct str actual, const char *expected)
{
    struct arena arena = { 0 };

    assert_same_json(parse(&arena, arena_printf(&arena, "[%.*s]", STR_ARG(actual))),
                     parse(&arena, arena_printf(&arena, "[%s]", unquote(&arena, expected).ptr)));
    arena_free(&arena);
}
