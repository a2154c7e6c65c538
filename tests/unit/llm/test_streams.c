/* Synthetic streams for each protocol, and for the ways that servers stray from them. */
#include "base/json_bound.h"
#include "base/json_write.h"
#include "tests/unit/llm/outcome.h"
#include "tests/unit/llm/streams.h"

#define COMPATIBLE "openai-compatible"

static struct outcome got;

static void decode(const char *provider, const char *lines)
{
    outcome_free(&got);
    outcome_decode_every_way(&got, provider, events_of(&got.arena, lines));
}

/* Each call is written as its name and input, then a semicolon. */
static void assert_reply(const char *text, const char *calls)
{
    struct buf seen = { 0 };

    assert_string_equal(got.err.message, "");
    assert_str(got.reply.text, text);
    for (size_t i = 0; i < got.reply.call_count; i++) {
        const struct llm_call *call = &got.reply.calls[i];

        buf_printf(&seen, "%s%s;", call->name.ptr, call->input.ptr);
        assert_true(call->id.len > 0 && str_contains(got.reply.transcript, call->id));
        for (size_t before = 0; before < i; before++)
            assert_false(str_eq(call->id, got.reply.calls[before].id));
    }
    assert_str(buf_str(&seen), unquote(&got.arena, calls).ptr);
    buf_free(&seen);
}

static void assert_error(const char *words)
{
    assert_int_equal(got.err.code, ERR_MODEL);
    assert_str_has(buf_str(&got.error_text), words);
}

#define THINKING_BLOCK(index) \
    BLOCK(index, "'type':'thinking','thinking':''") BLOCK_DELTA(index, "'signature':'SIG'")
#define SQL_BLOCK(index, input)                                        \
    BLOCK(index, "'type':'tool_use','id':'t','name':'sql','input':{}") \
    BLOCK_DELTA(index, "'type':'input_json_delta','partial_json':'" input "'")

TEST(anthropic_echoes_blocks_in_order)
{
    decode("anthropic",
           "{'type':'message_start','message':{'usage':{'input_tokens':5,'output_tokens':1,"
           "'cache_creation_input_tokens':20,'cache_read_input_tokens':100}}}\n"
           "{'type':'something_new'}\n" THINKING_BLOCK(0) BLOCK(
               1, "'type':'redacted_thinking','data':'D'") TEXT_BLOCK(2, "Voilà") TEXT_BLOCK(3, " ")
               SQL_BLOCK(4, "{~n~:1}") "{'type':'message_delta','usage':{'input_tokens':null,'"
                                       "output_tokens':9}}\n" MESSAGE_END("tool_use"));
    assert_reply("Voilà ", "sql{'n':1};");
    assert_int_equal(got.reply.usage.input_tokens, 125);
    assert_int_equal(got.reply.usage.cached_input_tokens, 100);
    assert_int_equal(got.reply.usage.output_tokens, 9);
    assert_messages(got.reply.transcript,
                    "{'role':'assistant','content':["
                    "{'type':'thinking','thinking':'','signature':'SIG'},"
                    "{'type':'redacted_thinking','data':'D'},{'type':'text','text':'Voilà'},"
                    "{'type':'tool_use','id':'t','name':'sql','input':{'n':1}}]}");
}

TEST(anthropic_stops)
{
    decode("anthropic", SQL_BLOCK(0, "{~n~:") MESSAGE_END("max_tokens"));
    assert_int_equal(got.reply.stop, LLM_STOP_LENGTH);
    assert_reply("", "sql{'n':;");
    assert_str_has(got.reply.transcript, "\"input\":{}");

    decode("anthropic", THINKING_BLOCK(0) MESSAGE_END("model_context_window_exceeded"));
    assert_int_equal(got.reply.stop, LLM_STOP_LENGTH);
    assert_str(got.reply.transcript, "");

    decode("anthropic", TEXT_BLOCK(0, "So") MESSAGE_END("pause_turn"));
    assert_int_equal(got.reply.stop, LLM_STOP_PAUSE);

    decode("anthropic", "{'type':'message_delta','delta':{'stop_reason':'refusal',"
                        "'stop_details':{'explanation':'No.'}}}\n{'type':'message_stop'}");
    assert_int_equal(got.reply.stop, LLM_STOP_REFUSAL);
    assert_str(got.reply.stop_detail, "No.");

    decode("anthropic", SQL_BLOCK(0, "{}") MESSAGE_END("schema_enforcement_failed"));
    assert_error("schema_enforcement_failed");
}

#define REASONING_ITEM "{'type':'reasoning','id':'rs','encrypted_content':'E','summary':[]}"
#define MESSAGE_ITEM                                                       \
    "{'type':'message','id':'ms','role':'assistant','phase':'commentary'," \
    "'content':[{'type':'output_text','text':'Hi'}]}"
#define CALL_ITEM(input) \
    "{'type':'function_call','id':'fc','call_id':'c','name':'sql','arguments':'" input "'}"

TEST(responses_echoes_finished_items)
{
    decode("openai",
           ITEM("added", 0, "{'type':'reasoning','id':'rs'}")
               ITEM_DELTA("reasoning_summary_text", 0, "Hm") ITEM("done", 0, REASONING_ITEM)
                   ITEM_DELTA("output_text", 1, "Hi") ITEM("done", 1, MESSAGE_ITEM)
                       ITEM("added", 2, CALL_ITEM(""))
                           ITEM_DELTA("function_call_arguments", 2, "{~n~:1}")
                               ITEM("done", 2, CALL_ITEM("{~n~:1}")) RESPONSE_END(
                                   "completed", "'usage':{'input_tokens':9,'output_tokens':2,"
                                                "'input_tokens_details':{'cached_tokens':7}}"));
    assert_reply("Hi", "sql{'n':1};");
    assert_str(got.reply.calls[0].id, "c");
    assert_str(buf_str(&got.reasoning), "Hm");
    assert_int_equal(got.reply.usage.cached_input_tokens, 7);
    assert_messages(got.reply.transcript, REASONING_ITEM "," MESSAGE_ITEM "," CALL_ITEM("{~n~:1}"));

    decode("openai", RESPONSE_END("completed", "'output':[" MESSAGE_ITEM
                                               "," CALL_ITEM("{}") "," CALL_ITEM("{~n~:2}") "]"));
    assert_reply("Hi", "sql{};sql{'n':2};");
}

#define CUT_BY(reason) RESPONSE_END("incomplete", "'incomplete_details':{'reason':'" reason "'}")

TEST(responses_stops)
{
    decode("openai", ITEM("added", 0, CALL_ITEM("")) ITEM_DELTA("function_call_arguments", 0, "{~n")
                         CUT_BY("max_output_tokens"));
    assert_int_equal(got.reply.stop, LLM_STOP_LENGTH);
    assert_reply("", "sql{'n;");
    assert_messages(got.reply.transcript, CALL_ITEM("{}"));

    decode("openai", ITEM("done", 0, REASONING_ITEM) CUT_BY("max_output_tokens"));
    assert_str(got.reply.transcript, "");

    decode("openai", ITEM_DELTA("output_text", 0, "Hal") CUT_BY("content_filter"));
    assert_int_equal(got.reply.stop, LLM_STOP_REFUSAL);
    assert_str_has(got.reply.transcript, "Hal");

    decode("openai", ITEM("done", 0, "{'type':'message','content':[{'refusal':'No.'}]}")
                         RESPONSE_END("completed", ""));
    assert_int_equal(got.reply.stop, LLM_STOP_REFUSAL);
    assert_str(got.reply.stop_detail, "No.");
}

#define SQL(input) "'function':{'name':'sql','arguments':'" input "'}"
#define MORE(input) "'function':{'arguments':'" input "'}"
#define ONE "{~n~:1}"
#define TWO "{~n~:2}"

TEST(chat_tells_two_calls_apart)
{
    /* clang-format off */
    static const char *const streams[] = {
        /* Interleaved. */
        CHAT_CALL("'index':0,'id':'a'," SQL("{~n~")) CHAT_CALL("'index':1,'id':'b'," SQL("{"))
        CHAT_CALL("'index':0," MORE(":1}")) CHAT_CALL("'index':1," MORE("~n~:2}")),
        /* Both at index 0. */
        CHAT_CALL("'index':0,'id':'a'," SQL(ONE)) CHAT_CALL("'index':0,'id':'b'," SQL(""))
        CHAT_CALL("'index':0," MORE(TWO)),
        /* No index. */
        CHAT_CALL("'id':'a'," SQL("{~n~")) CHAT_CALL(MORE(":1}")) CHAT_CALL("'id':'b'," SQL(TWO)),
        /* No id. */
        CHAT_CALL("'index':0," SQL(ONE)) CHAT_CALL("'index':1,'id':''," SQL(TWO)),
        /* Neither. */
        CHAT("'tool_calls':[{" SQL(ONE) "},{" SQL(TWO) "}]"),
        /* One id. */
        CHAT_CALL("'index':0,'id':'a'," SQL(ONE)) CHAT_CALL("'index':1,'id':'a'," SQL(TWO)),
        /* One id and one index. */
        CHAT_CALL("'index':0,'id':'a'," SQL(ONE)) CHAT_CALL("'index':0,'id':'a'," SQL(""))
        CHAT_CALL("'index':0," MORE(TWO)),
        /* Id and name on every fragment, then a new id on every fragment. */
        CHAT_CALL("'index':0,'id':'a'," SQL("{~n~")) CHAT_CALL("'index':0,'id':'a'," SQL(":1}"))
        CHAT_CALL("'index':0,'id':'a'," SQL("")) CHAT_CALL("'index':1,'id':'b'," SQL("{~n~"))
        CHAT_CALL("'index':1,'id':'c'," MORE(":2}")),
        /* Arguments as an object, then encoded twice. */
        CHAT_CALL("'id':'a','function':{'name':'sql','arguments':{'n':1}}")
        CHAT_CALL("'id':'b'," SQL("~{\\\\~n\\\\~:2}~")),
    };
    /* clang-format on */
    struct arena arena = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(streams); i++) {
        decode(COMPATIBLE, arena_printf(&arena, "%s" CHAT_END, streams[i]).ptr);
        assert_reply("", "sql{'n':1};sql{'n':2};");
        assert_int_equal(got.reply.stop, LLM_STOP_END);
    }
    arena_free(&arena);
}

TEST(chat_echoes_only_what_a_server_accepts)
{
    decode(COMPATIBLE, CHAT_CALL("'id':'earlier'," SQL("{oops")) CHAT_END);
    assert_reply("", "sql{oops;");
    assert_false(str_is(got.reply.calls[0].id, "earlier"));
    assert_str_has(got.reply.transcript, "\"arguments\":\"{}\"");

    decode(COMPATIBLE, CHAT_CALL("'id':'a'," SQL("{~q~:~x\\ny~}")) CHAT_END);
    assert_str_has(got.reply.transcript, "x\\\\ny");

    decode(COMPATIBLE, CHAT_CALL("'id':'a'," MORE(ONE)) CHAT_END);
    assert_error("tool call that cannot be read");

    decode(COMPATIBLE, CHAT("'reasoning':'Hm','content':'\\n','tool_calls':null") CHAT_END);
    assert_reply("", "");
    assert_str(got.reply.transcript, "");
}

TEST(chat_echoes_reasoning_as_it_came)
{
    decode(COMPATIBLE, CHAT("'reasoning_content':'Hm','reasoning':'Hm'") CHAT_TEXT("Hi") CHAT_END);
    assert_str(buf_str(&got.reasoning), "Hm");
    assert_messages(got.reply.transcript,
                    "{'role':'assistant','content':'Hi','reasoning_content':'Hm'}");

    decode("deepseek", CHAT_TEXT("Hi") CHAT_END);
    assert_messages(got.reply.transcript,
                    "{'role':'assistant','content':'Hi','reasoning_content':''}");

    decode(COMPATIBLE, CHAT("'content':[{'type':'thinking','thinking':[{'text':'Hm'}]}]")
                           CHAT_TEXT("Hi") CHAT_END);
    assert_messages(got.reply.transcript,
                    "{'role':'assistant','content':[{'type':'thinking','thinking':"
                    "[{'type':'text','text':'Hm'}]},{'type':'text','text':'Hi'}]}");
}

#define DETAIL(members) "{'type':'reasoning.text','index':0,'format':'f'," members "}"
#define ENCRYPTED "{'type':'reasoning.encrypted','index':0,'data':'E'}"

TEST(chat_merges_openrouters_reasoning_details)
{
    decode(COMPATIBLE,
           CHAT("'reasoning':'H','reasoning_details':[" DETAIL("'text':'H','signature':''") "]")
               CHAT("'reasoning':'m','reasoning_details':[" DETAIL("'text':'m'") "]")
                   CHAT("'reasoning_details':[" DETAIL("'signature':'SIG'") "," ENCRYPTED "]")
                       CHAT_TEXT("Hi") CHAT_END);
    assert_messages(
        got.reply.transcript,
        "{'role':'assistant','content':'Hi','reasoning':'Hm','reasoning_details':[" DETAIL(
            "'text':'Hm','signature':'SIG'") "," ENCRYPTED "]}");
}

#define SIGNED "'extra_content':{'google':{'thought_signature':'SIG'}}"

TEST(chat_echoes_geminis_signature)
{
    const char *echo = "{'role':'assistant','content':'','tool_calls':[{'id':'a',"
                       "'type':'function'," SQL(ONE) "," SIGNED "}]}";

    decode(COMPATIBLE, CHAT_CALL("'id':'a'," SQL(ONE)) CHAT_CALL(SIGNED) CHAT_END);
    assert_messages(got.reply.transcript, echo);
    decode(COMPATIBLE, CHAT_CALL(SIGNED) CHAT_CALL("'id':'a'," SQL(ONE)) CHAT_END);
    assert_messages(got.reply.transcript, echo);
}

TEST(chat_stops)
{
    decode(COMPATIBLE, CHAT_TEXT("Hi") CHAT_FINISH("stop"));
    assert_reply("Hi", "");
    decode(COMPATIBLE, CHAT_TEXT("Hi") "[DONE]\n" CHAT_TEXT("late"));
    assert_reply("Hi", "");
    decode(COMPATIBLE, CHAT_TEXT("Hi") CHAT_FINISH("content_filter"));
    assert_int_equal(got.reply.stop, LLM_STOP_REFUSAL);
    decode(COMPATIBLE, CHAT("'refusal':'No.'") CHAT_END);
    assert_int_equal(got.reply.stop, LLM_STOP_REFUSAL);
    assert_str(got.reply.stop_detail, "No.");
    decode(COMPATIBLE, CHAT_TEXT("<tool_call>{~name~:~sq") CHAT_FINISH("length"));
    assert_int_equal(got.reply.stop, LLM_STOP_LENGTH);
    assert_reply("", "");
}

/* Sends the content in deltas of the given size. */
static void decode_content(struct str content, size_t size)
{
    struct buf stream = { 0 };

    outcome_free(&got);
    for (size_t at = 0; at < content.len; at += size) {
        buf_puts(&stream, "data: {\"choices\":[{\"delta\":{");
        json_put_str(&stream, "content", str_slice(content, at, at + size));
        buf_puts(&stream, "}}]}\n\n");
    }
    buf_add(&stream, events_of(&got.arena, CHAT_END));
    outcome_decode(&got, COMPATIBLE, buf_str(&stream), stream.len, 1);
    buf_free(&stream);
}

#define WRITTEN "{'name': 'sql', 'arguments': {'q':'}'}}"
#define RUNS "sql{'q':'}'};"

TEST(markup_in_content_is_not_the_answer)
{
    static const struct {
        const char *content, *text, *reasoning;
        const char *calls; /* NULL for an error. */
    } cases[] = {
        { "\n<think>a < b</think>\n\nHi", "Hi", "a < b", "" },
        { "<think>\n\n</think>\n\nHi", "Hi", "", "" },
        { "<think>\n a\n</think>Hi", "Hi", "a\n", "" },
        { "<think>never </thi", "", "never </thi", "" },
        { "<think>" WRITTEN "</think><tool_call>" WRITTEN "</tool_call>", "", WRITTEN, RUNS },
        { "On it. <tool_call>\n" WRITTEN "\n</tool_call>\n<tool_call>{'name':'no','args':{}}",
          "On it. ", "", RUNS "no{};" },
        { WRITTEN, "", "", RUNS },
        { "{'why':'x','action':'ls','action_input':{'n':1}}", "", "", "ls{'n':1};" },
        { "{'tool_calls':[{'function':" WRITTEN "}," WRITTEN "]}", "", "", RUNS RUNS },
        { "So:\n```json\n" WRITTEN "\n```\nDone.", "So:\nDone.", "", RUNS },
        { "[TOOL_CALLS][" WRITTEN "," WRITTEN "]", "", "", RUNS RUNS },
        { "<|python_tag|>{'name':'ls','parameters':{'n':1}}", "", "", "ls{'n':1};" },
        { "{'type':'function','function':{'name':'ls','arguments':'{~n~:1}'}}", "", "",
          "ls{'n':1};" },
        { "{'tool':'ls','n':1}", "", "", "ls{'tool':'ls','n':1};" },
        { "<tool_call>{'name': 'sql', oops}</tool_call>", "", "", NULL },
        { "<tool_call><function=sql><parameter=q>1</parameter></function>", "", "", NULL },
        { "{'name': 'sql', 'arguments': {", "", "", NULL },
    };
    struct arena arena = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct str content = unquote(&arena, cases[i].content);

        for (size_t size = 1; size <= content.len; size++) {
            decode_content(content, size);
            assert_str(buf_str(&got.text), cases[i].text);
            assert_str(buf_str(&got.reasoning), unquote(&arena, cases[i].reasoning).ptr);
            if (cases[i].calls)
                assert_reply(cases[i].text, cases[i].calls);
            else
                assert_error("--jinja");
        }
    }
    arena_free(&arena);
}

TEST(prose_that_resembles_markup_is_left_alone)
{
    static const char *const answers[] = {
        " Use <think> tags, if a < b [1] {x} `y`",
        "```sql\nSELECT 1\n```",
        "```json\n{'name': 'Ada', 'tool': 'sql'}\n```\nand [{'id': 1}] or {'name': oops",
        "<th",
        "It ends in <tool",
    };
    struct arena arena = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(answers); i++) {
        struct str answer = unquote(&arena, answers[i]);

        for (size_t size = 1; size <= answer.len; size++) {
            decode_content(answer, size);
            assert_reply(answer.ptr, "");
        }
    }
    arena_free(&arena);
}

TEST(errors_inside_a_stream_fail_it)
{
    static const char *const cases[][3] = {
        { "anthropic", "{'type':'error','error':{'type':'overloaded_error','message':'Busy'}}",
          "overloaded: Busy" },
        { "openai", "{'type':'error','code':'server_error','message':'Oops'}", "Oops" },
        { "openai", RESPONSE_END("failed", "'error':{'message':'Oops'}"), "Oops" },
        { "openai", RESPONSE_END("failed", "'error':null"), "reported an error" },
        { COMPATIBLE, CHAT_FINISH("stop") "{'error':{'code':429,'message':'Oops'}}", "rate limit" },
        { COMPATIBLE, "{'error':'Oops, test-key'}\n[DONE]", "Oops, [hidden]" },
        { COMPATIBLE, "{'choices':[{'error':{'message':'Oops'}}]}\n[DONE]", "Oops" },
        { COMPATIBLE, CHAT_FINISH("insufficient_system_resource"), "insufficient_system" },
        { COMPATIBLE, "{'choices':[\n" CHAT_END, "malformed event" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        decode(cases[i][0], cases[i][1]);
        assert_error(cases[i][2]);
    }
    outcome_free(&got);
    outcome_decode_every_way(&got, COMPATIBLE, STR("event: error\r\ndata: Oops\r\n\r\n"));
    assert_error("Oops");
}

TEST(a_stream_cut_anywhere_fails)
{
    static const char *const cases[][2] = {
        { "anthropic", SQL_BLOCK(0, ONE) MESSAGE_END("tool_use") },
        { "openai", ITEM("done", 0, CALL_ITEM(ONE)) RESPONSE_END("completed", "") },
        { COMPATIBLE, CHAT_CALL(SQL(ONE)) CHAT_FINISH("tool_calls") },
    };
    struct arena arena = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct str stream = str_trim(events_of(&arena, cases[i][1]));

        for (size_t length = 0; length <= stream.len; length++) {
            outcome_free(&got);
            outcome_decode(&got, cases[i][0], str_slice(stream, 0, length), length, 1);
            if (length < stream.len)
                assert_error("ended early");
        }
        assert_reply("", "sql{'n':1};");
    }
    arena_free(&arena);
}

TEST(an_endless_reply_is_refused)
{
    struct arena arena = { 0 };
    struct buf calls = { 0 };

    decode_content(arena_printf(&arena, "%*s", (int)(9 * MIB), "end"), 64 * KIB);
    assert_error("too large");

    for (int i = 0; i < 2000; i++)
        buf_puts(&calls, CHAT_CALL(SQL(ONE)));
    outcome_free(&got);
    outcome_decode(&got, COMPATIBLE, events_of(&arena, buf_cstr(&calls)), 0, MIB);
    assert_error("too large");
    buf_free(&calls);
    arena_free(&arena);
}

TEST(too_many_json_values_are_refused_wherever_they_stand)
{
    /* An event, a call's input, the same encoded twice, and a call written as text. */
    static const char *const streams[] = {
        "{'extra':[@0]}\n" CHAT_END,
        CHAT_CALL("'function':{'name':'sql','arguments':'{~n~:[@0]}'}") CHAT_END,
        CHAT_CALL("'function':{'name':'sql','arguments':'~[@0]~'}") CHAT_END,
        CHAT_TEXT("{~name~:~sql~,~n~:[@0]}") CHAT_END,
    };

    for (size_t i = 0; i < ARRAY_LEN(streams); i++) {
        struct buf stream = { 0 };
        struct str before, after;

        outcome_free(&got);
        str_cut(events_of(&got.arena, streams[i]), '@', &before, &after);
        buf_add(&stream, before);
        for (size_t count = 0; count < JSON_MAX_VALUES; count++)
            buf_add(&stream, STR("0,"));
        buf_add(&stream, after);
        outcome_free(&got);
        outcome_decode(&got, COMPATIBLE, buf_str(&stream), 0, MIB);
        assert_error("2000000 JSON values");
        buf_free(&stream);
    }
}

TEST(no_servers_word_for_a_short_reply_passes_for_an_end)
{
    decode(COMPATIBLE, CHAT_TEXT("Hi") CHAT_FINISH("repetition"));
    assert_int_equal(got.reply.stop, LLM_STOP_LENGTH);
    decode(COMPATIBLE, CHAT_TEXT("Hi") CHAT_FINISH("MAX_TOKENS"));
    assert_int_equal(got.reply.stop, LLM_STOP_LENGTH);
    decode(COMPATIBLE, CHAT_TEXT("Hi") CHAT_FINISH("sensitive"));
    assert_int_equal(got.reply.stop, LLM_STOP_REFUSAL);
    decode(COMPATIBLE, CHAT_TEXT("Hi") CHAT_FINISH("network_error"));
    assert_error("network_error");
}

TEST(usage_counts_all_thinking_and_nothing_absurd)
{
    decode(COMPATIBLE,
           "{'usage':{'prompt_tokens':20,'completion_tokens':5,'total_tokens':85}}\n" CHAT_END);
    assert_int_equal(got.reply.usage.output_tokens, 65);
    decode(COMPATIBLE, "{'usage':{'prompt_tokens':9e18,'completion_tokens':5}}\n" CHAT_END);
    assert_int_equal(got.reply.usage.input_tokens, 0);
}

TEST(an_input_goes_back_as_json_that_any_parser_takes)
{
    decode("anthropic", SQL_BLOCK(0, "{~n~:[01,1.,-.5]}") MESSAGE_END("tool_use"));
    assert_str_has(got.reply.transcript, "\"input\":{\"n\":[1,1,-0.5]}");
    decode("anthropic", SQL_BLOCK(0, "{~q~:~C:\\\\users~}") MESSAGE_END("tool_use"));
    assert_str_has(got.reply.transcript, "\"input\":{}");
}

TEST(responses_parts_its_messages)
{
    decode("openai", ITEM("done", 0, MESSAGE_ITEM) ITEM_DELTA("output_text", 1, "Five")
                         ITEM_DELTA("output_text", 1, ".") RESPONSE_END("completed", ""));
    assert_reply("Hi\n\nFive.", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(anthropic_echoes_blocks_in_order),
        cmocka_unit_test(anthropic_stops),
        cmocka_unit_test(responses_echoes_finished_items),
        cmocka_unit_test(responses_stops),
        cmocka_unit_test(chat_tells_two_calls_apart),
        cmocka_unit_test(chat_echoes_only_what_a_server_accepts),
        cmocka_unit_test(chat_echoes_reasoning_as_it_came),
        cmocka_unit_test(chat_merges_openrouters_reasoning_details),
        cmocka_unit_test(chat_echoes_geminis_signature),
        cmocka_unit_test(chat_stops),
        cmocka_unit_test(markup_in_content_is_not_the_answer),
        cmocka_unit_test(prose_that_resembles_markup_is_left_alone),
        cmocka_unit_test(errors_inside_a_stream_fail_it),
        cmocka_unit_test(a_stream_cut_anywhere_fails),
        cmocka_unit_test(an_endless_reply_is_refused),
        cmocka_unit_test(too_many_json_values_are_refused_wherever_they_stand),
        cmocka_unit_test(no_servers_word_for_a_short_reply_passes_for_an_end),
        cmocka_unit_test(usage_counts_all_thinking_and_nothing_absurd),
        cmocka_unit_test(an_input_goes_back_as_json_that_any_parser_takes),
        cmocka_unit_test(responses_parts_its_messages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
