#include "agent/tools/greeting.h"

#include "agent/tools/tools.h"

struct greeting {
    greeting_cb done;
    void *ctx;
    struct llm_tool tools[TOOLS_MAX_COUNT];
    struct buf transcript;
};

static void ignore_delta(void *ctx, struct str delta)
{
    (void)ctx;
    (void)delta;
}

static void on_greeted(void *ctx, const struct llm_reply *reply, const struct err *err)
{
    struct greeting *greeting = ctx;

    (void)reply;
    greeting->done(greeting->ctx, err);
    buf_free(&greeting->transcript);
    free(greeting);
}

/* With the tools, since some servers and models refuse those. */
struct llm_op *greeting_start(struct llm *llm, greeting_cb done, void *ctx)
{
    static const struct llm_handlers handlers = { ignore_delta, ignore_delta, on_greeted };
    struct llm_request request = { .system = STR("This is a connection test.") };
    struct greeting *greeting = NEW(struct greeting);

    greeting->done = done;
    greeting->ctx = ctx;
    llm_add_user(llm, &greeting->transcript, STR("Reply with the word OK."));
    request.transcript = buf_str(&greeting->transcript);
    request.tools = greeting->tools;
    request.tool_count = tools_list(0, greeting->tools);
    return llm_start(llm, &request, &handlers, greeting);
}

void greeting_explain_absence(enum err_code code, struct err *err)
{
    err_set(err, code, "no model is configured, so only verified questions are answered");
    err_hint(err, "Set ANTHROPIC_API_KEY, OPENAI_API_KEY or DEEPSEEK_API_KEY, or OPENAI_BASE_URL "
                  "for a local model.");
}
