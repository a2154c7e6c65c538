#include "web/api/routes.h"

bool api_is_idle(const struct api *api)
{
    return http_exchange_count(api->server) == 0;
}

void route_healthz(struct api_call *call)
{
    if (call->api->config.agent->is_draining)
        http_reply(call->http, 503, "text/plain", STR("shutting down\n"));
    else
        http_reply(call->http, 200, "text/plain", STR("ok\n"));
}
