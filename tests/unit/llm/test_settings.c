/* No test here connects to anything. */
#include "tests/unit/llm/outcome.h"

#define COMPATIBLE "openai-compatible"
#define LOCAL "http://127.0.0.1:8080"

/* The identity, or the error. */
static void describe(const struct llm_settings *settings, struct buf *out)
{
    uv_loop_t loop;
    struct err err;

    uv_loop_init(&loop);
    assert_true(llm_configured(settings));
    struct llm *llm = llm_new(&loop, settings, &err);
    if (llm)
        buf_puts(out, llm_identity(llm));
    else
        err_write_text(out, &err);
    llm_close(llm);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void assert_resolves(struct llm_settings settings, const char *identity)
{
    struct buf got = { 0 };

    describe(&settings, &got);
    assert_str(buf_str(&got), identity);
    buf_free(&got);
}

#define RESOLVES(identity, ...) assert_resolves((struct llm_settings){ __VA_ARGS__ }, identity)

TEST(blank_settings_configure_nothing)
{
    assert_false(llm_configured(&(struct llm_settings){ 0 }));
    assert_false(llm_configured(&(struct llm_settings){ "", "m", { " \r\n", "" } }));
}

TEST(a_key_alone_is_enough)
{
    RESOLVES("anthropic https://api.anthropic.com/v1/messages claude-sonnet-5-6",
             .anthropic = { "k" });
    RESOLVES("openai https://api.openai.com/v1/responses gpt-6.1-terra", .openai = { "k", "" });
    RESOLVES(COMPATIBLE " https://api.deepseek.com/chat/completions deepseek-flash",
             .deepseek = { "k" });
}

TEST(the_provider_is_inferred_unless_named)
{
    RESOLVES(COMPATIBLE " " LOCAL "/v1/chat/completions", .anthropic = { "k" },
             .openai = { NULL, LOCAL });
    RESOLVES("openai " LOCAL "/v1/responses m", "OpenAI", "m", .openai = { NULL, LOCAL, "other" });
    RESOLVES("openai https://eu.api.openai.com/v1/responses m",
             .openai = { "k", "https://eu.api.openai.com/v1", "m" });
    RESOLVES(COMPATIBLE " https://notapi.openai.com/v1/chat/completions",
             .openai = { "k", "https://notapi.openai.com/v1" });
    RESOLVES("openai https://api.openai.com/v1/responses gpt-4.1", NULL, "gpt-4.1", { "k" },
             { "k" });
    RESOLVES(COMPATIBLE " https://api.deepseek.com/chat/completions m", COMPATIBLE, "m", { "k" },
             { "k" }, { "k" });
    RESOLVES(COMPATIBLE " https://api.openai.com/v1/chat/completions m", COMPATIBLE, "m",
             .openai = { "k" });
}

TEST(base_urls_are_read_as_people_paste_them)
{
    static const char *const anthropic[] = { LOCAL, LOCAL "/", LOCAL "/v1//",
                                             LOCAL "/v1/messages" };
    static const char *const compatible[] = { LOCAL "/", " " LOCAL "/v1/\r\n",
                                              LOCAL "/v1/chat/completions",
                                              "http://me:secret@127.0.0.1:8080/v1?key=secret" };

    for (size_t i = 0; i < ARRAY_LEN(anthropic); i++)
        RESOLVES("anthropic " LOCAL "/v1/messages m", NULL, "m", { NULL, anthropic[i] });
    for (size_t i = 0; i < ARRAY_LEN(compatible); i++)
        RESOLVES(COMPATIBLE " " LOCAL "/v1/chat/completions", .openai = { NULL, compatible[i] });
    RESOLVES("anthropic " LOCAL "/gateway/v1/messages m", NULL, "m", { NULL, LOCAL "/gateway" });
    RESOLVES("openai " LOCAL "/v1/responses m", .openai = { NULL, LOCAL "/v1/responses", "m" });
    RESOLVES(COMPATIBLE " " LOCAL "/api/chat/completions", .openai = { NULL, LOCAL "/api" });
    RESOLVES(COMPATIBLE " " LOCAL "/v/chat/completions", .openai = { NULL, LOCAL "/v" });
    RESOLVES(COMPATIBLE " http://[::1]:80/v1/chat/completions",
             .openai = { NULL, "http://[::1]:80" });
    RESOLVES(COMPATIBLE " https://openrouter.ai/api/v1/chat/completions m",
             .openai = { "k", "https://openrouter.ai", "m" });
    RESOLVES(COMPATIBLE " https://r.openai.azure.com/openai/v1/chat/completions m",
             .openai = { "k", "https://r.openai.azure.com/openai/", "m" });
    RESOLVES(COMPATIBLE " https://r.openai.azure.com/openai/deployments/d/chat/completions d",
             .openai = { "k", "https://r.openai.azure.com/openai/deployments/d?api-version=1" });
}

TEST(a_bad_setting_is_named_and_not_quoted)
{
    static const struct {
        struct llm_settings settings;
        const char *words;
    } cases[] = {
        { { "secret" }, "ASSAY_PROVIDER" },
        { { "anthropic", .openai = { "secret" } }, "Set ANTHROPIC_API_KEY" },
        { { .openai = { "secret\r\nInjected: 1" } }, "OPENAI_API_KEY holds a line break" },
        { { .deepseek = { "“secret”" } }, "DEEPSEEK_API_KEY holds" },
        { { .openai = { NULL, "localhost:11434" } }, "OPENAI_BASE_URL is not" },
        { { .anthropic = { NULL, "file:///secret" } }, "ANTHROPIC_BASE_URL is not" },
        { { .openai = { NULL, "http://me:1/secret@host/v1" } }, "percent-encode" },
        { { .openai = { "secret", "https://api.groq.com/openai/v1" } }, "Set ASSAY_MODEL" },
        { { COMPATIBLE, "gpt-6.2-sol", .openai = { "secret" } }, "ASSAY_PROVIDER=openai" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct buf got = { 0 };

        describe(&cases[i].settings, &got);
        assert_str_has(buf_str(&got), cases[i].words);
        assert_false(str_contains(buf_str(&got), STR("secret")));
        buf_free(&got);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blank_settings_configure_nothing),
        cmocka_unit_test(a_key_alone_is_enough),
        cmocka_unit_test(the_provider_is_inferred_unless_named),
        cmocka_unit_test(base_urls_are_read_as_people_paste_them),
        cmocka_unit_test(a_bad_setting_is_named_and_not_quoted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
