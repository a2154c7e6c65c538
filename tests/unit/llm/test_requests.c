/* What each kind of server receives. */
#include "tests/unit/llm/rig.h"

/* Sends a chat with two stopped turns: a user follows results, then another user. */
static void send_chat(bool must_answer)
{
    const struct llm_tool_result results[] = { { STR("a"), STR("1") }, { STR("b"), { 0 }, true } };
    struct llm_request request = sample_request;
    struct buf transcript = { 0 };

    llm_add_user(llm, &transcript, STR("{\"role\":\"user\xFF"));
    llm_add_assistant(llm, &transcript, STR("A"));
    llm_add_results(llm, &transcript, results, ARRAY_LEN(results));
    llm_add_user(llm, &transcript, STR("Q2"));
    llm_add_user(llm, &transcript, STR(" "));
    request.transcript = buf_str(&transcript);
    request.tool_count = 1;
    request.must_answer = must_answer;
    rig_reply("[DONE]");
    rig_start(&request);
    buf_free(&transcript);
    RUN_UNTIL(&server, got.done);
}

static const cJSON *body(void)
{
    return parse(&server.arena, rig_last_request()->body);
}

static void assert_json(const cJSON *actual, const char *expected)
{
    assert_same_json(actual, parse(&server.arena, unquote(&server.arena, expected)));
}

static bool sent_header(const char *line)
{
    return str_contains(rig_last_request()->head, str_of(line));
}

#define QUESTION "'{~role~:~user\\uFFFD'"
#define TOOL(schema_key) \
    "'name':'sql','description':'Runs a query.','" schema_key "':{'type':'object'}"

TEST(anthropic_request)
{
    rig_open("anthropic", "claude-haiku-4-5-20251001");
    send_chat(false);
    assert_true(sent_header("POST /v1/messages HTTP"));
    assert_true(sent_header("\r\nx-api-key: " KEY "\r\n"));
    assert_true(sent_header("\r\nanthropic-version: 2023-06-01\r\n"));
    assert_true(sent_header("\r\nContent-Type: application/json\r\n"));
    assert_false(sent_header("Authorization") || sent_header("anthropic-beta"));
    assert_json(
        body(),
        "{'model':'claude-haiku-4-5-20251001','stream':true,'max_tokens':32000,"
        "'tools':[{" TOOL(
            "input_schema") "}],'cache_control':{'type':'ephemeral'},"
                            "'system':[{'type':'text','text':'Be "
                            "brief.','cache_control':{'type':'ephemeral'}}],"
                            "'messages':[{'role':'user','content':[{'type':'text','text':" QUESTION
                            "}]},"
                            "{'role':'assistant','content':[{'type':'text','text':'A'}]},"
                            "{'role':'user','content':[{'type':'tool_result','tool_use_id':'a','"
                            "content':'1'},"
                            "{'type':'tool_result','tool_use_id':'b','content':'(empty)','is_error'"
                            ":true}]},"
                            "{'role':'user','content':[{'type':'text','text':'Q2'}]},"
                            "{'role':'user','content':[{'type':'text','text':'(empty)'}]}]}");

    rig_open("anthropic", NULL);
    send_chat(true);
    assert_true(sent_header("anthropic-beta: thinking-binding-controls-2026-08-01"));
    assert_json(json_get(body(), "tool_choice"), "{'type':'none'}");
    assert_json(json_get(body(), "thinking"),
                "{'type':'adaptive','display':'summarized',"
                "'block_binding':{'prefix_mismatch_behavior':'drop_block'}}");
}

TEST(responses_request)
{
    rig_open("openai", "gpt-6.2-sol");
    send_chat(true);
    assert_true(sent_header("POST /v1/responses HTTP"));
    assert_true(sent_header("\r\nAuthorization: Bearer " KEY "\r\n"));
    assert_json(
        body(),
        "{'model':'gpt-6.2-sol','stream':true,'store':false,'tool_choice':'none',"
        "'include':['reasoning.encrypted_content'],'instructions':'Be brief.',"
        "'tools':[{'type':'function','strict':false," TOOL(
            "parameters") "}],"
                          "'input':[{'role':'user','content':" QUESTION
                          "},{'role':'assistant','content':'A'},"
                          "{'type':'function_call_output','call_id':'a','output':'1'},"
                          "{'type':'function_call_output','call_id':'b','output':'(empty)'},"
                          "{'role':'user','content':'Q2'},{'role':'user','content':'(empty)'}]}");
}

#define MESSAGES(bridge)                                                                   \
    "[{'role':'system','content':'Be brief.'},{'role':'user','content':" QUESTION "},"     \
    "{'role':'assistant','content':'A'},{'role':'tool','tool_call_id':'a','content':'1'}," \
    "{'role':'tool','tool_call_id':'b','content':'(empty)'}," bridge                       \
    "{'role':'user','content':'Q2'}," bridge "{'role':'user','content':'(empty)'}]"

TEST(completions_request)
{
    rig_open(COMPATIBLE, "qwen3");
    send_chat(true);
    assert_true(sent_header("POST /v1/chat/completions HTTP"));
    assert_json(body(), "{'model':'qwen3','stream':true,'stream_options':{'include_usage':true},"
                        "'tools':[{'type':'function','function':{" TOOL(
                            "parameters") "}}],"
                                          "'tool_choice':'none','messages':" MESSAGES("") "}");
}

TEST(strict_templates_get_alternating_turns)
{
    const char *const models[] = { "mistral-large-latest", "google/gemma-3-12b-it", NULL };

    for (size_t i = 0; i < ARRAY_LEN(models); i++) {
        rig_open(COMPATIBLE, models[i]);
        send_chat(false);
        assert_json(json_get(body(), "messages"),
                    MESSAGES("{'role':'assistant','content':'(no reply yet)'},"));
    }
}

TEST(a_local_server_needs_no_key_or_model)
{
    rig_open_with((struct llm_settings){ .openai = { NULL, rig_url("http://", "") } });
    send_chat(false);
    assert_false(sent_header("Authorization") || llm_has_key(llm));
    assert_null(json_get(body(), "model"));
    assert_string_equal(llm_provider(llm), COMPATIBLE);
    assert_string_equal(llm_model(llm), "default");
}

TEST(deepseek_gets_reasoning_on_every_assistant_message)
{
    rig_open_with((struct llm_settings){ .deepseek = { KEY, rig_url("http://", "") } });
    send_chat(false);
    assert_true(sent_header("POST /chat/completions HTTP") && llm_has_key(llm));
    assert_json(cJSON_GetArrayItem(json_get(body(), "messages"), 2),
                "{'role':'assistant','content':'A','reasoning_content':''}");
}

TEST(azure_keeps_its_query_and_gets_its_header)
{
    const char *url = rig_url("http://", "/openai/deployments/d/?api-version=2025-01-01");

    rig_open_with((struct llm_settings){ .openai = { KEY, url } });
    send_chat(false);
    assert_true(sent_header("POST /openai/deployments/d/chat/completions?api-version=2025-01-01 "));
    assert_true(sent_header("\r\napi-key: " KEY "\r\n"));
    assert_false(sent_header("Authorization"));

    rig_open_with((struct llm_settings){ .openai = { "eyJh.b.c", url } });
    send_chat(false);
    assert_true(sent_header("\r\nAuthorization: Bearer eyJh.b.c\r\n"));
}

TEST(parameters_suit_the_model)
{
    static const struct {
        const char *provider, *model, *present, *absent;
    } cases[] = {
        { "anthropic", "claude-opus-5-20260101", "max_tokens", "thinking" },
        { "anthropic", "claude-fable-5-2", "thinking", "temperature" },
        { "openai", "gpt-4.1", "max_output_tokens", "include" },
        { "openai", "o3", "include", "reasoning" },
        { COMPATIBLE, "gpt-oss:20b", "max_tokens", "reasoning_effort" },
        { COMPATIBLE, "gpt-5.2", "max_completion_tokens", "reasoning_effort" },
        { COMPATIBLE, "gpt-5.6-sol", "reasoning_effort", "max_tokens" },
        { COMPATIBLE, "gpt-6.1-terra", "reasoning_effort", "max_tokens" },
    };
    struct llm_vendor_settings vendor = { KEY, rig_url("http://", "") };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        rig_open_with((struct llm_settings){ cases[i].provider, cases[i].model, vendor, vendor,
                                             .max_output_tokens = 500 });
        send_chat(false);
        assert_non_null(json_get(body(), cases[i].present));
        assert_null(json_get(body(), cases[i].absent));
        assert_str_has(rig_last_request()->body, "tokens\":500,");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RIG(anthropic_request),
        WITH_RIG(responses_request),
        WITH_RIG(completions_request),
        WITH_RIG(strict_templates_get_alternating_turns),
        WITH_RIG(a_local_server_needs_no_key_or_model),
        WITH_RIG(deepseek_gets_reasoning_on_every_assistant_message),
        WITH_RIG(azure_keeps_its_query_and_gets_its_header),
        WITH_RIG(parameters_suit_the_model),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
