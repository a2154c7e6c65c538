/* Who is calling, and the routes about accounts. Private to web/api. */
#pragma once

#include "agent/auth/outcome.h"
#include "web/api/routes.h"

#define SESSION_COOKIE "assay_signin"
#define USER_BODY (64 * KIB)

/* Keeps other sites' pages from acting with what a browser sends of its own accord. */
MUST_USE bool api_check_origin(const struct http_exchange *http, struct err *err);
/* MCP's stricter rule, which holds whatever the credentials. */
MUST_USE bool api_check_mcp_site(const struct api_config *config, struct http_exchange *http,
                                 struct err *err);
/* Whether a proxy says that the client used HTTPS. */
bool api_is_behind_tls(const struct http_exchange *http);

/* What the request offers as proof of who sent it. */
MUST_USE bool api_read_proof(const struct api_call *call, struct proof *proof, struct err *err);
/* Fills in the call's account and actor, if the proof is somebody's who may use the route. */
MUST_USE bool api_authorize(struct api_call *call, struct proof proof, struct err *err);

/* An outcome_cb that answers the call in ctx with 204. */
void api_reply_done(void *call, const struct outcome *outcome, const struct err *err);

void route_signin_link(struct api_call *call);
void route_signin(struct api_call *call);
void route_signout(struct api_call *call);
void route_me(struct api_call *call);
void route_change_password(struct api_call *call);
void route_list_users(struct api_call *call);
void route_add_user(struct api_call *call);
void route_change_user(struct api_call *call);
void route_remove_user(struct api_call *call);
void route_list_tokens(struct api_call *call);
void route_create_token(struct api_call *call);
void route_revoke_token(struct api_call *call);
void route_usage(struct api_call *call);
