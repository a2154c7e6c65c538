/* POST /api/model/test */
#include "agent/tools/greeting.h"
#include "web/api/routes.h"

static void on_greeted(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    const struct llm *llm = call->api->config.agent->llm;
    struct buf out = { 0 };

    buf_puts(&out, "{\"ok\":true");
    json_put_text(&out, "provider", llm_provider(llm));
    json_put_text(&out, "name", llm_model(llm));
    buf_putc(&out, '}');
    api_reply(call, &out, err);
}

static void cancel(void *op)
{
    llm_cancel(op);
}

void route_test_model(struct api_call *call)
{
    struct llm *llm = call->api->config.agent->llm;
    struct err err;

    if (llm) {
        http_on_abort(call->http, cancel, greeting_start(llm, on_greeted, call));
        return;
    }
    greeting_explain_absence(ERR_CONFLICT, &err);
    api_reply_error(call, &err);
}
