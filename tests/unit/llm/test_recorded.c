/* Streams recorded from real providers, which are not part of the repository. */
#include <unistd.h>

#include "base/file.h"
#include "tests/unit/llm/outcome.h"

#define FOLDER "../shared/data/provider-streams/"

static struct arena arena;

static struct str load(const char *name)
{
    struct buf bytes = { 0 };
    struct err err;

    assert_true(file_read(arena_printf(&arena, FOLDER "%s", name).ptr, MIB, &bytes, &err));
    struct str copy = arena_copy(&arena, buf_str(&bytes));
    buf_free(&bytes);
    return copy;
}

static const char *provider_of(struct str file)
{
    if (str_starts(file, STR("anthropic-")))
        return "anthropic";
    return str_starts(file, STR("chat-")) ? "openai-compatible" : "openai";
}

static enum llm_stop stop_of(struct str reason)
{
    if (str_is(reason, "length"))
        return LLM_STOP_LENGTH;
    return str_is(reason, "refusal") ? LLM_STOP_REFUSAL : LLM_STOP_END;
}

static void check_calls(const struct llm_reply *reply, const cJSON *expected)
{
    const struct llm_call *call = reply->calls;

    assert_int_equal(reply->call_count, cJSON_GetArraySize(expected));
    JSON_EACH(wanted, expected) {
        assert_str(call->id, json_get_str(wanted, "id").ptr);
        assert_str(call->name, json_get_str(wanted, "name").ptr);
        if (json_get(wanted, "raw"))
            assert_str(call->input, json_get_str(wanted, "raw").ptr);
        else
            assert_same_json(parse(&arena, call->input), json_get(wanted, "input"));
        call++;
    }
}

static void check_echo(struct str transcript, const cJSON *expected)
{
    const cJSON *messages = parse(&arena, arena_printf(&arena, "[%s]", transcript.ptr));
    int redacted = 0;

    JSON_EACH(block, json_get(json_first(messages), "content"))
        redacted += str_is(json_get_str(block, "type"), "redacted_thinking");
    assert_int_equal(redacted, json_get_int(expected, "redacted_blocks", 0));
    assert_true(str_contains(transcript, json_get_str(expected, "signature")));
}

static void check(const struct outcome *outcome, const cJSON *expected)
{
    const struct llm_reply *reply = &outcome->reply;
    struct str error = json_get_str(expected, "error");

    assert_str(buf_str(&outcome->text), json_get_str(expected, "text").ptr);
    assert_str(buf_str(&outcome->reasoning), json_get_str(expected, "reasoning").ptr);
    if (error.ptr) {
        assert_int_equal(outcome->err.code, ERR_MODEL);
        assert_str_has(str_of(outcome->err.message), error.ptr);
        return;
    }
    assert_string_equal(outcome->err.message, "");
    assert_int_equal(reply->stop, stop_of(json_get_str(expected, "stop")));
    assert_int_equal(reply->usage.input_tokens, json_get_int(expected, "input_tokens", -1));
    assert_int_equal(reply->usage.output_tokens, json_get_int(expected, "output_tokens", -1));
    check_calls(reply, json_get(expected, "tool_calls"));
    check_echo(reply->transcript, expected);
}

TEST(each_gives_its_outcome_however_it_is_split)
{
    const cJSON *all = parse(&arena, load("expected.json"));

    assert_non_null(json_first(all));
    JSON_EACH(expected, all) {
        struct outcome outcome = { 0 };

        print_message("%s\n", expected->string);
        outcome_decode_every_way(&outcome, provider_of(str_of(expected->string)),
                                 load(expected->string));
        check(&outcome, expected);
        outcome_free(&outcome);
    }
}

TEST(signed_thinking_goes_back_as_in_the_recorded_request)
{
    const cJSON *messages =
        json_get(parse(&arena, load("anthropic-thinking-tool.next-request.json")), "messages");
    struct str question =
        json_get_str(json_first(json_get(json_first(messages), "content")), "text");
    struct outcome outcome = { 0 };
    struct buf transcript = { 0 };
    struct err err;
    uv_loop_t loop;

    uv_loop_init(&loop);
    struct llm *llm = llm_new(&loop, &(struct llm_settings){ .anthropic = { "test-key" } }, &err);
    outcome_decode(&outcome, "anthropic", load("anthropic-thinking-tool.sse"), 0, MIB);
    llm_add_user(llm, &transcript, question);
    buf_printf(&transcript, ",%s", outcome.reply.transcript.ptr);
    llm_add_results(llm, &transcript,
                    &(struct llm_tool_result){ outcome.reply.calls[0].id, STR("0.32a0") }, 1);
    assert_same_json(parse(&arena, arena_printf(&arena, "[%s]", buf_cstr(&transcript))), messages);

    buf_free(&transcript);
    outcome_free(&outcome);
    llm_close(llm);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gives_its_outcome_however_it_is_split),
        cmocka_unit_test(signed_thinking_goes_back_as_in_the_recorded_request),
    };

    if (access(FOLDER, R_OK) != 0)
        return TEST_SKIPPED;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
