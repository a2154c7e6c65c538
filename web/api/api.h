/* The HTTP API and the page. */
#pragma once

#include "agent/auth/auth.h"
#include "agent/export/export.h"
#include "agent/turn/turn.h"
#include "web/api/proxies.h"

struct api;

struct api_config {
    const char *host;
    unsigned port;
    unsigned resume_grace_ms; /* How long a turn outlives its last listener. */
    struct auth *auth;
    const struct agent *agent;
    struct jail_features jail;
    bool logs_requests;
    const char *public_url; /* May be NULL. */
    struct proxies *proxies;
    struct export_limits export_limits;
};

/* The auth, the proxies and the agent must outlive it. */
MUST_USE struct api *api_start(const struct api_config *config, struct err *err);
unsigned api_port(const struct api *api);
/* Whether it has answered every request. */
bool api_is_idle(const struct api *api);
/* Call once no turn is running. Drops the connections, then calls back. */
void api_close(struct api *api, loop_cb closed, void *ctx);
