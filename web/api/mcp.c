/* POST /mcp: one message, and its reply as plain JSON. */
#include "web/api/accounts.h"
#include "web/http/authority.h"

/* What stands between the scheme and the path of a URL or an origin. */
static struct str authority_of(struct str url)
{
    struct str scheme, authority, path;

    str_cut(url, '/', &scheme, &url);
    str_cut(str_from(url, 1), '/', &authority, &path);
    return authority;
}

static bool is_loopback(struct arena *arena, struct str host)
{
    unsigned char address[4];

    return str_is_nocase(host, "localhost") || str_is(host, "::1") ||
           (uv_inet_pton(AF_INET, arena_copy(arena, host).ptr, address) == 0 && address[0] == 127);
}

/* A page whose name was rebound to this machine has a matching Origin, but a foreign Host. */
bool api_check_mcp_site(const struct api_config *config, struct http_exchange *http,
                        struct err *err)
{
    struct str host = http_header(http, "host"), origin = http_header(http, "origin");
    struct str published = authority_of(str_of(config->public_url));
    bool is_published =
        published.len && str_eq_nocase(http_without_port(host), http_without_port(published));
    struct str from = authority_of(origin);

    if (!is_published && is_loopback(&http->arena, str_of(config->host)) &&
        !is_loopback(&http->arena, http_without_port(host)))
        err_set(err, ERR_FORBIDDEN, "the Host header names another site");
    else if (origin.ptr &&
             !(from.len && (str_eq_nocase(from, host) || str_eq_nocase(from, published))))
        err_set(err, ERR_FORBIDDEN, "this request came from another site's page");
    else
        return true;
    return err_hint(err, "If a proxy is in front, set ASSAY_PUBLIC_URL to its address.");
}

static void on_reply(void *http, enum mcp_verdict verdict, struct str reply)
{
    static const int statuses[] = {
        [MCP_ANSWERED] = 200,
        [MCP_SILENT] = 202,
        [MCP_MALFORMED] = 400,
        [MCP_UNKNOWN_METHOD] = 404,
    };

    http_reply(http, statuses[verdict], reply.len ? "application/json" : NULL, reply);
}

static void cancel(void *exchange)
{
    mcp_cancel(exchange);
}

void route_mcp(struct api_call *call)
{
    const struct api_config *config = &call->api->config;
    struct http_exchange *http = call->http;
    struct mcp_headers *headers = ARENA_NEW(&http->arena, struct mcp_headers, 1);
    struct mcp_caller *caller = ARENA_NEW(&http->arena, struct mcp_caller, 1);
    struct err err;

    *headers =
        (struct mcp_headers){ http_header(http, "mcp-protocol-version"),
                              http_header(http, "mcp-method"), http_header(http, "mcp-name") };
    *caller = (struct mcp_caller){
        .agent = config->agent,
        .account = call->account,
        .source = http_query(http, "source"),
        .page_url = config->public_url ? str_of(config->public_url)
                                       : arena_printf(&http->arena, "http://%.*s",
                                                      STR_ARG(http_header(http, "host"))),
        .headers = headers,
    };
    if (caller->source.len &&
        !sources_find(config->agent->sources, caller->source, call->account, &err))
        api_reply_error(call, &err);
    else
        http_on_abort(http, cancel, mcp_start(&call->api->mcp, caller, http->body, on_reply, http));
}
