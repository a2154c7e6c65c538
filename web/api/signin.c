/* The bearer token, the cookie that stands for it, and the check that keeps other sites' pages
 * from using that cookie. */
#include "web/api/routes.h"

#define COOKIE_NAME "assay_signin"
#define COOKIE_SECONDS (30 * 24 * 3600)

static struct str first_of_list(struct str list)
{
    struct str first;

    str_cut(list, ',', &first, &list);
    return str_trim(first);
}

static bool from_own_page(const struct http_exchange *http)
{
    struct str site = http_header(http, "sec-fetch-site"), origin = http_header(http, "origin");
    struct str scheme, host;

    /* Browsers say so themselves over HTTPS and on loopback, whatever a proxy does to Host. */
    if (site.ptr)
        return str_is(site, "same-origin") || str_is(site, "none");
    if (!origin.ptr)
        return true;
    str_cut(origin, '/', &scheme, &host);
    host = str_from(host, 1);
    return host.len && (str_eq_nocase(host, http_header(http, "host")) ||
                        str_eq_nocase(host, first_of_list(http_header(http, "x-forwarded-host"))));
}

static bool check_origin(const struct http_exchange *http, struct err *err)
{
    if (str_is(http->method, "GET") || from_own_page(http))
        return true;
    err_set(err, ERR_FORBIDDEN, "this request came from another site's page");
    return err_hint(err, "If a proxy is in front, have it pass on Host or X-Forwarded-Host.");
}

bool api_authenticate(struct api_call *call, struct err *err)
{
    const struct auth *auth = call->api->config.auth;
    struct str scheme, token;

    call->account = &account_operator;
    call->actor = (struct actor){ call->api->config.agent->store, call->account->name, "api" };
    str_cut(http_header(call->http, "authorization"), ' ', &scheme, &token);
    bool has_token = str_is_nocase(scheme, "bearer");
    if (has_token && auth_accepts_token(auth, str_trim(token)))
        return true;
    if (!has_token && auth_accepts_cookie(auth, http_cookie(call->http, COOKIE_NAME)))
        return check_origin(call->http, err);
    err_set(err, ERR_UNAUTHORIZED, has_token ? "the token is wrong" : "you are not signed in");
    return err_hint(err, "Open the sign-in link that the server printed, or send its token as "
                         "`Authorization: Bearer TOKEN`.");
}

static void set_cookie(struct http_exchange *http, const char *value, int seconds)
{
    bool secure = str_is_nocase(first_of_list(http_header(http, "x-forwarded-proto")), "https");

    http_add_header(http, "Cache-Control", STR("no-store"));
    http_add_header(http, "Set-Cookie",
                    arena_printf(&http->arena,
                                 COOKIE_NAME "=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s",
                                 value, seconds, secure ? "; Secure" : ""));
}

static bool sign_in(struct api_call *call, struct str token)
{
    const struct auth *auth = call->api->config.auth;
    bool accepted = auth_accepts_token(auth, str_trim(token));

    if (accepted)
        set_cookie(call->http, auth_cookie(auth), COOKIE_SECONDS);
    return accepted;
}

void route_signin_link(struct api_call *call)
{
    bool accepted = sign_in(call, http_query(call->http, "token"));

    http_add_header(call->http, "Location", accepted ? STR("/") : STR("/?signin=failed"));
    http_reply(call->http, 303, NULL, STR(""));
}

void route_signin(struct api_call *call)
{
    struct str token;
    struct err err;

    if (!api_text_field(call, "token", &token))
        return;
    if (sign_in(call, token)) {
        http_reply(call->http, 204, NULL, STR(""));
        return;
    }
    err_set(&err, ERR_UNAUTHORIZED, "the token is wrong");
    err_hint(&err, "Use ASSAY_TOKEN, or the one in the link that the server printed at start-up.");
    api_reply_error(call, &err);
}

void route_signout(struct api_call *call)
{
    struct err err;

    if (!check_origin(call->http, &err)) {
        api_reply_error(call, &err);
        return;
    }
    set_cookie(call->http, "", 0);
    http_reply(call->http, 204, NULL, STR(""));
}
