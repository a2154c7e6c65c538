/* The turns running in this process, and the requests that listen to them. */
#pragma once

#include "web/api/routes.h"

struct live_turn;

struct live_turn *live_turn_find(struct api *api, struct store_chat_key chat);
/* True while it only waits for a client to resume it. */
bool live_turn_is_abandoned(const struct live_turn *live);

/* Stops those that were asked with a token or session that has since been revoked. */
void live_turns_stop_revoked(struct api *api);

/* These four take over the call, and reply to it. */
void live_turn_start_streaming(struct api_call *call, const struct turn_request *request);
void live_turn_start_answering(struct api_call *call, const struct turn_request *request);
/* Streams the turn from its start. */
void live_turn_stream(struct live_turn *live, struct api_call *call);
/* Stops the turn, and hands the call to then once the turn is stored. */
void live_turn_stop(struct live_turn *live, struct api_call *call,
                    void (*then)(struct api_call *call));
