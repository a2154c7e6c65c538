/* Signing in and out, and one's own account. */
#include "agent/auth/sessions.h"
#include "agent/auth/users.h"
#include "web/api/accounts.h"

#define DEVICE_COOKIE "assay_device"
#define DEVICE_SECONDS (365 * 24 * 3600)

static void set_cookie(struct api_call *call, const char *name, struct str value, const char *path,
                       int seconds)
{
    struct http_exchange *http = call->http;
    bool secure =
        api_is_behind_tls(http) || str_starts(str_of(call->api->config.public_url), STR("https:"));

    http_add_header(http, "Set-Cookie",
                    arena_printf(&http->arena,
                                 "%s=%.*s; Path=%s; Max-Age=%d; HttpOnly; SameSite=Lax%s", name,
                                 STR_ARG(value), path, seconds, secure ? "; Secure" : ""));
}

static void set_session(struct api_call *call, struct str secret)
{
    set_cookie(call, SESSION_COOKIE, secret, "/", secret.len ? SESSION_SECONDS : 0);
}

static struct visitor visitor_of(struct api_call *call)
{
    return (struct visitor){ proxies_client_address(call->api->config.proxies, call->http),
                             http_cookie(call->http, DEVICE_COOKIE) };
}

void api_reply_done(void *call, const struct outcome *outcome, const struct err *err)
{
    (void)outcome;
    api_reply_empty(call, err);
}

static void on_link_followed(void *ctx, const struct outcome *outcome, const struct err *err)
{
    struct api_call *call = ctx;

    if (!err)
        set_session(call, outcome->secret);
    http_add_header(call->http, "Location", err ? STR("/?signin=failed") : STR("/"));
    http_reply(call->http, 303, NULL, STR(""));
}

/* A user's token will not do, or any user could send others a link into their own account. */
void route_signin_link(struct api_call *call)
{
    sessions_begin_with_token(call->api->config.auth, visitor_of(call),
                              str_trim(http_query(call->http, "token")), true, on_link_followed,
                              call);
}

static void on_session_changed(void *call, const struct outcome *outcome, const struct err *err)
{
    if (!err)
        set_session(call, outcome->secret);
    api_reply_done(call, outcome, err);
}

static void on_password_known(void *ctx, const struct outcome *outcome, const struct err *err)
{
    struct api_call *call = ctx;

    if (!err && outcome->secret.len)
        set_session(call, outcome->secret);
    if (!err && outcome->user)
        set_cookie(call, DEVICE_COOKIE, sessions_device_mark(&call->http->arena, outcome->user),
                   "/api/signin", DEVICE_SECONDS);
    api_reply_done(call, outcome, err);
}

void route_signin(struct api_call *call)
{
    struct auth *auth = call->api->config.auth;
    struct str token = json_get_str(call->body, "token"), name = json_get_str(call->body, "name");
    struct str password = json_get_str(call->body, "password");
    struct err err;

    if (!api_check_origin(call->http, &err)) {
        api_reply_error(call, &err);
    } else if (name.ptr && password.ptr) {
        sessions_begin_with_password(auth, visitor_of(call), name, password, on_password_known,
                                     call);
    } else if (token.ptr) {
        sessions_begin_with_token(auth, visitor_of(call), str_trim(token), false,
                                  on_session_changed, call);
    } else {
        err_set(&err, ERR_INVALID,
                "the request needs \"name\" and \"password\", or \"token\", as strings");
        api_reply_error(call, &err);
    }
}

void route_signout(struct api_call *call)
{
    struct err err;

    if (api_check_origin(call->http, &err))
        sessions_end(call->api->config.auth, http_cookie(call->http, SESSION_COOKIE),
                     on_session_changed, call);
    else
        api_reply_error(call, &err);
}

void route_me(struct api_call *call)
{
    static const char *const means[] = {
        [PROOF_TOKEN] = "token",
        [PROOF_SESSION] = "session",
        [PROOF_PROXY] = "proxy",
    };
    const struct user *user = auth_user_with_id(call->api->config.auth, call->account->id);
    struct buf out = { 0 };

    buf_putc(&out, '{');
    users_put_account(&out, call->account);
    json_put_bool(&out, "hasPassword", user && user->password_hash.len);
    json_put_text(&out, "signedInBy", means[call->proof.kind]);
    buf_putc(&out, '}');
    api_reply(call, &out, NULL);
}

void route_change_password(struct api_call *call)
{
    struct password_change change = { .session = http_cookie(call->http, SESSION_COOKIE) };

    if (api_text_field(call, "current", &change.current) &&
        api_text_field(call, "password", &change.wanted))
        sessions_change_password(call->api->config.auth, &call->actor, change, on_password_known,
                                 call);
}
