/* GET /api/usage */
#include "web/api/accounts.h"

#define USUAL_DAYS 30
#define MAX_DAYS 366

static void reply_usage(void *ctx, const struct store_usage *rows, size_t count,
                        const struct err *err)
{
    struct api_call *call = ctx;
    struct buf out = { 0 };

    buf_putc(&out, '{');
    json_put_text(&out, "today", quota_days_ago(0).text);
    json_put_int(&out, "dailyTokens",
                 (int64_t)quota_budget(call->api->config.agent->quota, call->account));
    json_put_raw(&out, "usage", STR("["));
    for (size_t i = 0; i < count; i++) {
        json_comma(&out);
        buf_putc(&out, '{');
        json_put_str(&out, "day", rows[i].day);
        json_put_str(&out, "user", rows[i].name);
        json_put_int(&out, "turns", (int64_t)rows[i].turns);
        json_put_int(&out, "tokens", (int64_t)rows[i].tokens);
        buf_putc(&out, '}');
    }
    buf_puts(&out, "]}");
    api_reply(call, &out, err);
}

void route_usage(struct api_call *call)
{
    bool sees_all = call->account->role == ROLE_ADMINISTRATOR;
    uint64_t days = USUAL_DAYS;

    if (!api_number_parameter(call, "days", MAX_DAYS, &days))
        return;

    struct quota_day first = quota_days_ago(days ? (unsigned)days - 1 : 0);
    store_read_usage(call->api->config.agent->store, str_of(first.text),
                     sees_all ? STR("") : call->account->id, reply_usage, call);
}
