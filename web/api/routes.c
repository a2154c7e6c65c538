/* What happens to every request before its route sees it. */
#include "web/api/routes.h"

#include "web/api/accounts.h"
#include "web/api/live_turn.h"
#include "web/http/route.h"

static const struct route page_route = { "GET", NULL, route_page, ANYONE };

static int status_of(enum err_code code)
{
    static const int statuses[] = {
        [ERR_NONE] = 500,         [ERR_INVALID] = 400,   [ERR_UNAUTHORIZED] = 401,
        [ERR_FORBIDDEN] = 403,    [ERR_NOT_FOUND] = 404, [ERR_CONFLICT] = 409,
        [ERR_CANCELLED] = 409,    [ERR_TOO_LARGE] = 413, [ERR_REFUSED] = 422,
        [ERR_SQL] = 422,          [ERR_CATALOG] = 500,   [ERR_MODEL] = 502,
        [ERR_BUSY] = 503,         [ERR_TIMEOUT] = 504,   [ERR_UNAVAILABLE] = 503,
        [ERR_INTERNAL] = 500,     [ERR_STALE] = 412,     [ERR_NEEDS_VERSION] = 428,
        [ERR_RATE_LIMITED] = 429,
    };

    return statuses[code];
}

void api_reply_error(struct api_call *call, const struct err *err)
{
    if (err->code == ERR_UNAUTHORIZED)
        http_add_header(call->http, "WWW-Authenticate", STR("Bearer"));
    http_reply_error(call->http, status_of(err->code), err);
}

void api_reply(struct api_call *call, struct buf *json, const struct err *err)
{
    if (err)
        api_reply_error(call, err);
    else
        http_reply(call->http, 200, "application/json", buf_str(json));
    buf_free(json);
}

void api_reply_empty(struct api_call *call, const struct err *err)
{
    if (err)
        api_reply_error(call, err);
    else
        http_reply(call->http, 204, NULL, STR(""));
}

void api_cancel_on_abort(struct api_call *call, struct source_op *op)
{
    http_on_abort(call->http, source_cancel_cb, op);
}

void api_with_source(struct api_call *call, enum source_need need, source_cb reply)
{
    api_cancel_on_abort(call, source_prepare(call->source, need, reply, call));
}

/* Lists the methods that the path does take in allowed. */
static const struct route *find_route(struct api_call *call, struct str *allowed)
{
    struct http_exchange *http = call->http;
    struct str parameter = { 0 };

    for (size_t i = 0; i < api_route_count; i++) {
        if (!http_path_matches(http->path, api_routes[i].pattern, &parameter))
            continue;
        if (str_is(http->method, api_routes[i].method)) {
            call->parameter = http_decode(&http->arena, parameter);
            return &api_routes[i];
        }
        *allowed = arena_printf(&http->arena, "%.*s%s%s", STR_ARG(*allowed),
                                allowed->len ? ", " : "", api_routes[i].method);
    }
    /* An MCP client looks under /.well-known/ for OAuth, and must learn that there is none. */
    bool is_page = !allowed->len && !str_starts(http->path, STR("/api/")) &&
                   !str_starts(http->path, STR("/.well-known/"));
    return is_page && str_is(http->method, "GET") ? &page_route : NULL;
}

static void reply_no_route(struct http_exchange *http, struct str allowed)
{
    struct err err;

    err_set(&err, ERR_NOT_FOUND, "there is no route %.*s %.*s", STR_ARG(http->method),
            STR_ARG(http->path));
    if (allowed.len) {
        err_hint(&err, "Use %s.", allowed.ptr);
        http_add_header(http, "Allow", allowed);
    }
    http_reply_error(http, allowed.len ? 405 : 404, &err);
}

static bool admit(struct api_call *call, struct err *err)
{
    const struct api_config *config = &call->api->config;

    call->accounts_generation = auth_roll(config->auth)->generation;
    return api_authorize(call, call->proof, err) &&
           quota_admit_request(config->agent->quota, call->account, err) &&
           http_count_against(call->http, &api_tally(call)->memory, err);
}

static void on_looked_up(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct err refusal;

    if (!err && admit(call, &refusal))
        http_go_on(call->http);
    else
        api_reply_error(call, err ? err : &refusal);
}

/* False if it has replied, or will decide later. */
static bool authenticate(struct api_call *call)
{
    struct err err;

    if ((call->route->handle == route_mcp &&
         !api_check_mcp_site(&call->api->config, call->http, &err)) ||
        !api_read_proof(call, &call->proof, &err)) {
        api_reply_error(call, &err);
        return false;
    }
    if (admit(call, &err))
        return true;
    if (call->account)
        api_reply_error(call, &err);
    else
        auth_look_up(call->api->config.auth, call->proof, on_looked_up, call);
    return false;
}

/* Before the body is read, so that a stranger cannot make us hold a large one. */
static bool on_head(void *api, struct http_exchange *http)
{
    struct api_call *call = ARENA_NEW(&http->arena, struct api_call, 1);
    struct str allowed = { 0 };
    struct err err;

    call->api = api;
    call->http = http;
    http->data = call;
    call->route = find_route(call, &allowed);
    if (!call->route) {
        reply_no_route(http, allowed);
        return false;
    }
    if (call->route != &page_route && !api_check_target(http, &err)) {
        api_reply_error(call, &err);
        return false;
    }
    http->max_body = max_size(call->route->max_json + call->route->max_bytes, SMALL_BODY);
    return call->route->access == ANYONE || authenticate(call);
}

static bool choose_source(struct api_call *call, struct err *err)
{
    call->source =
        sources_find(call->api->config.agent->sources, api_source_name(call), call->account, err);
    if (call->source)
        call->actor.source = str_of(source_name(call->source));
    return call->source != NULL;
}

/* A body can be a minute in coming, and the caller's rights may have ended meanwhile. */
static bool is_still_allowed(struct api_call *call, struct err *err)
{
    return !call->account ||
           call->accounts_generation == auth_roll(call->api->config.auth)->generation ||
           api_authorize(call, call->proof, err);
}

static void on_request(void *api, struct http_exchange *http)
{
    struct api_call *call = http->data;
    struct err err;

    (void)api;
    if (is_still_allowed(call, &err) && (!call->route->max_json || api_read_body(call, &err)) &&
        (!call->route->uses_source || choose_source(call, &err)))
        call->route->handle(call);
    else
        api_reply_error(call, &err);
}

/* A turn is stopped instead, so that whoever asked is told. */
static bool has_lost_its_rights(struct http_exchange *http)
{
    const struct api_call *call = http->data;
    const struct auth *auth = call->api->config.auth;

    return call->account && !call->awaits_own_turn &&
           (auth_is_revoked(auth, call->credential) || !auth_keeps_reach(auth, call->account));
}

static void on_accounts_changed(void *ctx)
{
    struct api *api = ctx;

    live_turns_stop_revoked(api);
    http_drop_where(api->server, has_lost_its_rights);
}

struct api *api_start(const struct api_config *config, struct err *err)
{
    static const struct http_handlers handlers = {
        .on_head = on_head,
        .on_request = on_request,
        .on_reply = api_note_reply,
        .fixed_headers = "X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n"
                         "Cross-Origin-Resource-Policy: same-origin\r\n",
    };
    struct api *api = NEW(struct api);

    api->config = *config;
    api->server = http_listen(config->agent->loop, config->host, config->port, &handlers, api, err);
    if (api->server) {
        auth_watch(config->auth, on_accounts_changed, api);
        return api;
    }
    err_hint(err, "Set PORT to a free port, and ASSAY_HOST to an address of this machine.");
    free(api);
    return NULL;
}

unsigned api_port(const struct api *api)
{
    return http_port(api->server);
}

static void on_server_closed(void *ctx)
{
    struct api *api = ctx;

    api->closed(api->closed_ctx);
    arena_free(&api->arena);
    free(api);
}

void api_close(struct api *api, loop_cb closed, void *ctx)
{
    auth_watch(api->config.auth, NULL, NULL);
    api->closed = closed;
    api->closed_ctx = ctx;
    http_close(api->server, on_server_closed, api);
}
