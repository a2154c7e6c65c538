/* /api/users and /api/tokens */
#include "agent/auth/users.h"

#include "agent/auth/tokens.h"
#include "web/api/accounts.h"

static void reply_users(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct buf out = { 0 };

    users_write_all(&out, auth_roll(call->api->config.auth));
    api_reply(call, &out, err);
}

void route_list_users(struct api_call *call)
{
    auth_refresh(call->api->config.auth, reply_users, call);
}

static void reply_user(void *call, const struct outcome *outcome, const struct err *err)
{
    struct buf out = { 0 };

    if (!err)
        users_write(&out, outcome->user);
    api_reply(call, &out, err);
}

void route_add_user(struct api_call *call)
{
    users_add(call->api->config.auth, &call->actor, call->body, reply_user, call);
}

void route_change_user(struct api_call *call)
{
    users_change(call->api->config.auth, &call->actor, call->parameter, call->body, reply_user,
                 call);
}

void route_remove_user(struct api_call *call)
{
    users_remove(call->api->config.auth, &call->actor, call->parameter, api_reply_done, call);
}

static void reply_tokens(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct buf out = { 0 };

    tokens_write_all(&out, call->api->config.auth, tokens_reach(call->account));
    api_reply(call, &out, err);
}

void route_list_tokens(struct api_call *call)
{
    auth_refresh(call->api->config.auth, reply_tokens, call);
}

static void reply_token(void *call, const struct outcome *outcome, const struct err *err)
{
    struct buf out = { 0 };

    if (!err)
        tokens_write(&out, outcome);
    api_reply(call, &out, err);
}

/* A user that is no string must not quietly mean the caller, whose rights may be far greater. */
void route_create_token(struct api_call *call)
{
    const cJSON *days = json_get(call->body, "days");
    struct token_request request = { call->account->name, STR(""), days && !cJSON_IsNull(days),
                                     cJSON_GetNumberValue(days), call->credential };

    if ((!json_get(call->body, "user") || api_text_field(call, "user", &request.user)) &&
        (!json_get(call->body, "label") || api_text_field(call, "label", &request.label)))
        tokens_create(call->api->config.auth, call->account, &call->actor, &request, reply_token,
                      call);
}

void route_revoke_token(struct api_call *call)
{
    tokens_revoke(call->api->config.auth, call->account, &call->actor, call->parameter,
                  api_reply_done, call);
}
