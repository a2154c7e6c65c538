/* Retries, failures, connections and cancelling, against a loopback server. */
#include "tests/unit/llm/rig.h"

#define ANSWER CHAT_TEXT("Hi") CHAT_END
#define AT_ONCE "retry-after-ms: 0\r\n"
#define MESSAGE(text) "{'error':{'message':'" text "'}}"

static void reject(int status, const char *headers, const char *body)
{
    server_reply(&server, status, headers, unquote(&server.arena, body));
}

/* Also checks that every queued reply was used, and no further request made. */
static void ask(void)
{
    rig_ask(&sample_request);
    assert_int_equal(server.request_count, server.reply_count);
}

static void assert_failed(const char *cause, const char *remedy)
{
    assert_int_equal(got.err.code, ERR_MODEL);
    assert_str_has(str_of(got.err.message), cause);
    assert_str_has(str_of(got.err.hint), remedy);
    assert_false(str_contains(buf_str(&got.error_text), STR("0123456789")));
}

TEST(rounds_share_one_connection)
{
    rig_open(COMPATIBLE, "m");
    for (int round = 0; round < 7; round++) {
        rig_reply(ANSWER);
        ask();
        assert_str(got.reply.text, "Hi");
    }
    assert_int_equal(server.connection_count, 1);
}

TEST(text_arrives_before_the_stream_ends_and_the_end_needs_no_close)
{
    rig_open(COMPATIBLE, "m");
    rig_reply_unfinished(CHAT_TEXT("Hi"), false);
    rig_start(&sample_request);
    RUN_UNTIL(&server, got.text.len);
    server_send(&server, events_of(&server.arena, CHAT_TEXT("!") CHAT_END).ptr);
    RUN_UNTIL(&server, got.done);
    assert_str(got.reply.text, "Hi!");
}

TEST(a_reply_may_begin_while_the_request_is_still_being_sent)
{
    struct llm_request request = sample_request;
    size_t size = 16 * MIB;

    request.transcript = (struct str){ memset(arena_alloc(&server.arena, size), ' ', size), size };
    server.speaks_first = true;
    rig_open(COMPATIBLE, "m");
    rig_reply_unfinished(CHAT_TEXT("Hi"), false);
    rig_start(&request);
    RUN_UNTIL(&server, got.text.len);
    server.speaks_first = false;
    RUN_UNTIL(&server, server.request_count && rig_last_request()->body.len > size);
    server_send(&server, events_of(&server.arena, CHAT_END).ptr);
    RUN_UNTIL(&server, got.done);
    assert_str(got.reply.text, "Hi");
}

TEST(a_system_prompt_is_shared_and_outlasts_newer_ones)
{
    rig_open(COMPATIBLE, "m");
    struct llm_system *first = llm_share_system(llm, STR("Say \"hi\""));
    struct llm_system *again = llm_share_system(llm, STR("Say \"hi\""));

    assert_ptr_equal(first, again);
    llm_system_unref(again);
    for (int i = 0; i < 100; i++) {
        struct str text = arena_printf(&server.arena, "%d", i);
        struct llm_system *other = llm_share_system(llm, text);

        assert_true(str_eq(buf_str(&other->text), text));
        llm_system_unref(other);
    }
    assert_str(buf_str(&first->json), "\"Say \\\"hi\\\"\"");
    llm_system_unref(first);
}

TEST(passing_faults_are_retried_twice)
{
    static const int statuses[] = { 408, 409, 429, 500, 529 };

    rig_open(COMPATIBLE, "m");
    for (size_t i = 0; i < ARRAY_LEN(statuses); i++) {
        reject(statuses[i], AT_ONCE "Retry-After: 9999\r\n", "");
        reject(400, "x-should-retry: true\r\nRetry-After: 0.001\r\n", "");
        rig_reply(ANSWER);
        ask();
        assert_str(got.reply.text, "Hi");
    }
    assert_true(str_eq(server.requests[0].body, server.requests[2].body));

    for (int attempt = 0; attempt < 3; attempt++)
        reject(429, AT_ONCE, MESSAGE("Slow down"));
    ask();
    assert_failed("rate limit was reached (HTTP 429): Slow down", "try again");
}

TEST(a_dropped_connection_is_retried)
{
    rig_open(COMPATIBLE, "m");
    server_reply_raw(&server, "", true);
    rig_reply(ANSWER);
    ask();
    assert_str(got.reply.text, "Hi");
}

TEST(each_rejection_names_its_cause_and_remedy_at_once)
{
    static const struct {
        int status;
        const char *headers, *body, *cause, *remedy;
    } cases[] = {
        { 401, "", MESSAGE("Bad key " KEY "."), "Bad key [hidden].", "OPENAI_API_KEY" },
        { 401, "", MESSAGE("Bad key sk-te****ghij."), "Bad key [hidden]", "OPENAI_API_KEY" },
        { 401, "", "Key\r\n0123456789abc", "Key  [hidden]", "OPENAI_API_KEY" },
        { 400, "", "[" MESSAGE("API key not valid.") "]", "rejected the API key",
          "OPENAI_API_KEY" },
        { 403, "", "", "denied access", "OPENAI_API_KEY" },
        { 404, "", MESSAGE("model: m"), "does not offer the model \"m\"", "ASSAY_MODEL" },
        { 400, "", MESSAGE("Model Not Exist"), "does not offer", "ASSAY_MODEL" },
        { 404, "", "404 page not found", "no model API at http://127", "OPENAI_BASE_URL" },
        { 404, "", "<html>model</html>", "no model API", "OPENAI_BASE_URL" },
        { 308, "Location: /new\r\n", "", "redirect", "OPENAI_BASE_URL" },
        { 429, "", "{'error':{'code':'insufficient_quota'}}", "quota", "OPENAI_API_KEY" },
        { 429, "", "{'error':{'type':'rate_limit_error','details':{'error_code':'spend_cap'}}}",
          "quota", "spending limit" },
        { 400, "", MESSAGE("Your credit balance is too low"), "credit is used up", "Add credit" },
        { 402, "", "", "credit is used up", "Add credit" },
        { 429, "Retry-After: 3600\r\n", "", "rate limit", "3600 s" },
        { 503, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n", "", "overloaded", "wait of" },
        { 500, "x-should-retry: false\r\n", "{'detail':'Oops'}", "(HTTP 500): Oops", "Try again" },
        { 500, "", MESSAGE("tools param requires --jinja flag"), "cannot call tools", "--jinja" },
        { 400, "", MESSAGE("max_tokens: 9 > 8"), "limit on output", "ASSAY_MAX_OUTPUT_TOKENS" },
        { 400, "", "{'error':'Strange'}", "rejected the request (HTTP 400): Strange", "new chat" },
        { 200, "", "{'choices':[]}", "plain JSON", "OPENAI_BASE_URL" },
        { 200, EVENT_STREAM, "{'choices':[]}", "plain JSON", "can stream" },
        { 200, "Content-Type: text/html\r\n", "\n<!doctype html>", "HTML", "OPENAI_BASE_URL" },
        { 200, "", MESSAGE("Invalid model " KEY), "does not offer", "ASSAY_MODEL" },
    };

    rig_open(COMPATIBLE, "m");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        reject(cases[i].status, cases[i].headers, cases[i].body);
        ask();
        assert_failed(cases[i].cause, cases[i].remedy);
    }
}

TEST(remedies_name_the_variables_in_use)
{
    rig_open("anthropic", NULL);
    reject(401, "", "");
    ask();
    assert_failed("rejected the API key", "ANTHROPIC_API_KEY");

    rig_open_with((struct llm_settings){ .deepseek = { NULL, rig_url("http://", "") } });
    reject(401, "", "");
    ask();
    assert_failed("needs an API key", "DEEPSEEK_API_KEY");

    rig_open(COMPATIBLE, NULL);
    reject(400, "", MESSAGE("model is required"));
    ask();
    assert_failed("needs the name of a model", "ASSAY_MODEL");

    rig_open("openai", "m");
    reject(404, "", "");
    ask();
    assert_failed("no model API", "ASSAY_PROVIDER=openai-compatible");
}

TEST(credentials_in_the_url_are_sent_and_never_shown)
{
    const char *url = rig_url("http://me:p%40ss@", "/v1?token=t0ken");

    rig_open_with((struct llm_settings){ .openai = { NULL, url } });
    reject(404, "", "No /v1?token=t0ken for p@ss or p%40ss; p@sses");
    ask();
    assert_str_has(rig_last_request()->head, "Authorization: Basic bWU6cEBzcw==");
    assert_failed("at http://127.0.0.1:", "OPENAI_BASE_URL");
    assert_failed("completions (HTTP 404): No /v1?token=[hidden] for [hidden] or [hidden]; p@sses",
                  "/v1");
}

TEST(context_overflow_is_known_in_each_servers_words)
{
    static const struct {
        int status;
        const char *body;
    } cases[] = {
        { 400, MESSAGE("prompt is too long: 210000 tokens > 200000 maximum") },
        { 400, MESSAGE("input length and `max_tokens` exceed context limit") },
        { 400, "{'error':{'message':'Too much.','code':'context_length_exceeded'}}" },
        { 400, "{'object':'error','message':'The maximum context length is 4096 tokens.'}" },
        { 500, MESSAGE("the request exceeds the available context size, try increasing it") },
        { 400, "[" MESSAGE("The input token count (9) exceeds the maximum number of tokens") "]" },
        { 400, MESSAGE("Please reduce the length of the messages or completion.") },
        { 413, "<html>Too large</html>" },
        { 200, "error: {'code':400,'message':'exceeds the available context size'}\n\n" },
    };

    rig_open(COMPATIBLE, "m");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        reject(cases[i].status, "", cases[i].body);
        ask();
        assert_int_equal(got.err.code, ERR_TOO_LARGE);
    }
}

TEST(an_endless_body_is_not_read_to_its_end)
{
    rig_open(COMPATIBLE, "m");
    for (int status = 200; status <= 400; status += 200) {
        struct str bytes =
            arena_printf(&server.arena, "HTTP/1.1 %d S\r\n\r\n{%0*d", status, 100000, 0);

        server_reply_raw(&server, bytes.ptr, false);
        ask();
        assert_failed(status == 200 ? "plain JSON" : "000…", "OPENAI_BASE_URL");
    }
}

TEST(a_stream_that_fails_is_not_retried)
{
    rig_open(COMPATIBLE, "m");
    rig_reply_unfinished(CHAT_TEXT("Hi"), true);
    ask();
    assert_str(buf_str(&got.text), "Hi");
    assert_failed("ended early", "Try again");

    rig_reply_unfinished(CHAT_TEXT("Hi") MESSAGE("Overloaded " KEY), false);
    ask();
    assert_failed("Overloaded [hidden]", "Try again");
}

TEST(silence_ends_the_exchange)
{
    rig_open_with((struct llm_settings){ .openai = { KEY, rig_url("http://", "") },
                                         .stall_timeout_ms = 300 });
    server_reply_raw(&server, "", false);
    rig_reply_unfinished(CHAT_TEXT("Hi"), false);
    for (int i = 0; i < 2; i++) {
        rig_ask(&sample_request);
        assert_failed("sent nothing for 0.3 s", "ASSAY_MODEL_TIMEOUT_MS");
    }
}

static void send_keep_alive(uv_timer_t *timer)
{
    (void)timer;
    if (server.request_count == server.reply_count && server.open_count)
        server_send(&server, ": keep-alive\n\n");
}

TEST(keep_alives_do_not_hold_the_exchange_for_ever)
{
    static uv_timer_t timer;

    rig_open_with((struct llm_settings){ .openai = { KEY, rig_url("http://", "") },
                                         .stall_timeout_ms = 100 });
    uv_timer_init(&server.loop, &timer);
    uv_timer_start(&timer, send_keep_alive, 10, 10);
    /* On a busy machine a pause of the test's own can end a try as silence. */
    do {
        rig_reply_unfinished(CHAT_TEXT("Hi"), false);
        rig_ask(&sample_request);
        server.reply_count = server.request_count;
    } while (str_contains(buf_str(&got.error_text), STR("sent nothing")));
    uv_close((uv_handle_t *)&timer, NULL);
    assert_failed("took more than 1.2 s", "ASSAY_MODEL_TIMEOUT_MS");
}

TEST(a_wrong_scheme_or_port_is_explained)
{
    server.speaks_first = true;
    server_reply_raw(&server, "SSH-2.0-Other\r\n", true);
    rig_open(COMPATIBLE, "m");
    ask();
    assert_failed("does not speak HTTP", "OPENAI_BASE_URL");

    for (int attempt = 0; attempt < 3; attempt++)
        server_reply_raw(&server, "HTTP/1.1 400 Bad Request\r\n\r\n", true);
    rig_open_with((struct llm_settings){ .openai = { KEY, rig_url("https://", "") } });
    ask();
    assert_failed("TLS handshake", "start OPENAI_BASE_URL with http://");

    server_stop_listening(&server);
    rig_open("anthropic", NULL);
    ask();
    assert_failed("Connection refused", "port in ANTHROPIC_BASE_URL");
    assert_int_equal(got.err.retry_after_s, 1);
}

static void cancel(void)
{
    llm_cancel(got.op);
    llm_cancel(got.op);
    assert_false(got.done);
    RUN_UNTIL(&server, got.done);
    assert_int_equal(got.err.code, ERR_CANCELLED);
    RUN_UNTIL(&server, server.open_count == 0);
    assert_int_equal(server.request_count, server.reply_count);
}

TEST(cancels_in_every_state)
{
    rig_open(COMPATIBLE, "m");
    rig_start(&sample_request);
    cancel();

    server_reply_raw(&server, "", false);
    rig_start(&sample_request);
    RUN_UNTIL(&server, server.request_count == 1);
    cancel();

    /* The client closes the connection just before it waits to retry. */
    reject(429, "Retry-After: 59\r\nConnection: close\r\n", "");
    rig_start(&sample_request);
    RUN_UNTIL(&server, server.request_count == 2 && server.open_count == 0);
    cancel();

    /* While streaming, and while the finished stream lingers. */
    const char *const streams[] = { CHAT_TEXT("Hi"), ANSWER };
    for (size_t i = 0; i < ARRAY_LEN(streams); i++) {
        rig_reply_unfinished(streams[i], false);
        rig_start(&sample_request);
        RUN_UNTIL(&server, got.text.len);
        cancel();
    }
}

TEST(a_handler_may_cancel)
{
    /* The second is held back, and delivered only after the transfer has ended. */
    const char *const streams[][2] = { { CHAT_TEXT("Hi") ANSWER, "Hi" },
                                       { CHAT_TEXT("{~id~:1}more") CHAT_END, "{\"id\":1}" } };

    rig_open(COMPATIBLE, "m");
    for (size_t i = 0; i < ARRAY_LEN(streams); i++) {
        rig_reply(streams[i][0]);
        rig_start(&sample_request);
        got.cancel_at_text = true;
        RUN_UNTIL(&server, got.done);
        assert_int_equal(got.err.code, ERR_CANCELLED);
        assert_str(buf_str(&got.text), streams[i][1]);
    }
}

static void ask_again_then_close(void *ctx, const struct llm_reply *reply, const struct err *err)
{
    (void)reply;
    assert_null(err);
    if (server.request_count == 1) {
        llm_start(llm, &sample_request, ctx, ctx);
        return;
    }
    llm_close(llm);
    llm = NULL;
}

TEST(the_last_handler_may_start_again_or_close)
{
    struct llm_handlers handlers = { .on_done = ask_again_then_close };

    rig_open(COMPATIBLE, "m");
    rig_reply(CHAT_END);
    rig_reply(CHAT_END);
    llm_start(llm, &sample_request, &handlers, &handlers);
    RUN_UNTIL(&server, !llm);
    assert_int_equal(server.request_count, 2);
    assert_int_equal(server.connection_count, 1);
}

TEST(a_stream_that_opens_with_a_passing_fault_is_retried)
{
    rig_open("anthropic", "m");
    rig_reply("{'type':'message_start'}\n{'type':'error','error':{'type':'overloaded_error'}}");
    rig_reply(TEXT_BLOCK(0, "Hi") MESSAGE_END("end_turn"));
    ask();
    assert_str(got.reply.text, "Hi");
    assert_true(str_eq(server.requests[0].body, server.requests[1].body));

    rig_open("openai", "m");
    reject(429, AT_ONCE, "");
    reject(429, AT_ONCE, "");
    rig_reply("{'type':'error','code':'rate_limit_exceeded','message':'Slow down'}");
    ask();
    assert_failed("rate limit was reached: Slow down", "try again");

    rig_reply("{'type':'error','code':'insufficient_quota'}");
    ask();
    assert_failed("quota", "OPENAI_API_KEY");
}

TEST(a_fault_that_may_pass_says_when_to_try_again)
{
    rig_open(COMPATIBLE, "m");
    reject(429, "Retry-After: 90.5\r\n", "");
    ask();
    assert_int_equal(got.err.retry_after_s, 91);

    rig_reply_unfinished(CHAT_TEXT("Hi"), true);
    ask();
    assert_int_equal(got.err.retry_after_s, 1);

    reject(402, "Retry-After: 90\r\n", "");
    ask();
    assert_int_equal(got.err.retry_after_s, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RIG(rounds_share_one_connection),
        WITH_RIG(text_arrives_before_the_stream_ends_and_the_end_needs_no_close),
        WITH_RIG(a_reply_may_begin_while_the_request_is_still_being_sent),
        WITH_RIG(a_system_prompt_is_shared_and_outlasts_newer_ones),
        WITH_RIG(passing_faults_are_retried_twice),
        WITH_RIG(a_dropped_connection_is_retried),
        WITH_RIG(each_rejection_names_its_cause_and_remedy_at_once),
        WITH_RIG(remedies_name_the_variables_in_use),
        WITH_RIG(credentials_in_the_url_are_sent_and_never_shown),
        WITH_RIG(context_overflow_is_known_in_each_servers_words),
        WITH_RIG(an_endless_body_is_not_read_to_its_end),
        WITH_RIG(a_stream_that_fails_is_not_retried),
        WITH_RIG(silence_ends_the_exchange),
        WITH_RIG(keep_alives_do_not_hold_the_exchange_for_ever),
        WITH_RIG(a_wrong_scheme_or_port_is_explained),
        WITH_RIG(cancels_in_every_state),
        WITH_RIG(a_handler_may_cancel),
        WITH_RIG(the_last_handler_may_start_again_or_close),
        WITH_RIG(a_stream_that_opens_with_a_passing_fault_is_retried),
        WITH_RIG(a_fault_that_may_pass_says_when_to_try_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
