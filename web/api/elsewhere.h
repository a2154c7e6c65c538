/* Requests about a turn that another process may be running. Each takes over its call, and polls
 * the store until it can reply. */
#pragma once

#include "web/api/routes.h"

/* Streams the turn from its start, or replies 204 if none is running. */
void elsewhere_listen(struct api_call *call);
/* Stops it, and replies once it is stored. */
void elsewhere_stop(struct api_call *call);
/* For a question that found its chat busy: handles the call again if that turn is abandoned, ends
 * or has lost its replica. Otherwise it replies that the chat is busy. */
void elsewhere_take_over(struct api_call *call, struct str chat_id);

void api_reply_stopped(struct api_call *call, bool stopped);
