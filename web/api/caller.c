/* Who sent a request, and whether they may. */
#include "web/api/accounts.h"

static struct str first_of_list(struct str list)
{
    struct str first;

    str_cut(list, ',', &first, &list);
    return str_trim(first);
}

bool api_is_behind_tls(const struct http_exchange *http)
{
    return str_is_nocase(first_of_list(http_header(http, "x-forwarded-proto")), "https") ||
           str_starts(http_header(http, "origin"), STR("https:"));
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

bool api_check_origin(const struct http_exchange *http, struct err *err)
{
    if (str_is(http->method, "GET") || from_own_page(http))
        return true;
    err_set(err, ERR_FORBIDDEN, "this request came from another site's page");
    return err_hint(err, "If a proxy is in front, have it pass on Host or X-Forwarded-Host.");
}

static bool refuse_stranger(enum proof_kind kind, struct err *err)
{
    if (kind == PROOF_PROXY) {
        err_set(err, ERR_FORBIDDEN, "the user whom the proxy named has no access to Assay");
        return err_hint(err, "An administrator can add or enable the user.");
    }
    err_set(err, ERR_UNAUTHORIZED,
            kind == PROOF_TOKEN ? "the token is wrong" : "you are not signed in");
    return err_hint(err, "Sign in on the page, or send `Authorization: Bearer TOKEN`.");
}

bool api_read_proof(const struct api_call *call, struct proof *proof, struct err *err)
{
    const struct http_exchange *http = call->http;
    struct str scheme, token, name;

    if (!proxies_user(call->api->config.proxies, http, &name, err))
        return false;
    str_cut(http_header(http, "authorization"), ' ', &scheme, &token);
    if (str_is_nocase(scheme, "bearer"))
        *proof = (struct proof){ PROOF_TOKEN, str_trim(token) };
    else if (name.len)
        *proof = (struct proof){ PROOF_PROXY, name };
    else
        *proof = (struct proof){ PROOF_SESSION, http_cookie(http, SESSION_COOKIE) };
    if (!proof->text.len)
        return refuse_stranger(proof->kind, err);
    return proof->kind == PROOF_TOKEN || api_check_origin(http, err);
}

bool api_authorize(struct api_call *call, struct proof proof, struct err *err)
{
    static const enum role least_roles[] = {
        [VIEWERS] = ROLE_VIEWER,
        [EDITORS] = ROLE_EDITOR,
        [ADMINISTRATORS] = ROLE_ADMINISTRATOR,
    };
    const struct api_config *config = &call->api->config;
    struct identity identity = auth_identify(config->auth, proof);
    const struct account *account = identity.account;
    enum role least = least_roles[call->route->access];

    if (!account)
        return refuse_stranger(proof.kind, err);
    call->account = account_copy(&call->http->arena, account);
    if (identity.credential)
        call->credential = arena_copy(&call->http->arena, identity.credential->digest);
    call->actor = (struct actor){ config->agent->store, call->account->name,
                                  proof.kind == PROOF_TOKEN ? "api" : "page" };
    if (account->role >= least)
        return true;
    err_set(err, ERR_FORBIDDEN, "this needs the %s role, and yours is %s", role_name(least),
            role_name(account->role));
    return err_hint(err, "An administrator can change your role.");
}
