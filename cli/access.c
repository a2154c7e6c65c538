#include "cli/access.h"

#include "cli/wiring.h"

static struct auth *open_auth(const struct auth_config *config, struct err *err)
{
    struct auth *auth = auth_new(config, err);
    struct awaited awaited = { .err = err };

    if (!auth)
        return NULL;
    auth_refresh(auth, wire_settle, &awaited);
    command_wait(config->loop, &awaited.done, NULL, NULL);
    if (awaited.ok)
        return auth;
    auth_close(auth);
    return NULL;
}

struct auth *access_open_for_command(struct invocation *invocation, struct store *store,
                                     struct err *err)
{
    return open_auth(&(struct auth_config){ invocation->loop, store }, err);
}

bool access_open(struct invocation *invocation, struct agent *agent, struct api_config *config,
                 struct err *err)
{
    const struct settings *settings = &invocation->settings;
    struct auth_config auth = {
        .loop = invocation->loop,
        .store = agent->store,
        .token = settings->token,
        .proxy_signs_in = settings->proxy_user_header != NULL,
        .proxy_adds_users = settings->proxy_adds_users,
        .keeps_administrator = true,
    };
    struct quota_limits limits = { settings->rate_limit, settings->request_limit,
                                   settings->daily_tokens };
    struct awaited awaited = { .err = err };

    config->proxies = proxies_new(settings->trusted_proxies, settings->proxy_user_header, err);
    config->auth = config->proxies ? open_auth(&auth, err) : NULL;
    if (!config->auth)
        return false;
    agent->quota = quota_open(invocation->loop, agent->store, limits, wire_settle, &awaited);
    command_wait(invocation->loop, &awaited.done, NULL, NULL);
    return awaited.ok;
}

void access_close(struct agent *agent, struct api_config *config)
{
    quota_close(agent->quota);
    auth_close(config->auth);
    proxies_free(config->proxies);
}
