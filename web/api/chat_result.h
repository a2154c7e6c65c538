/* What a caller may take from a stored chat. */
#pragma once

#include "agent/store/chats.h"
#include "web/api/routes.h"

/* Whether it is the caller's own, or is shared and holds only what the caller could ask for. */
bool chat_is_readable(const struct api_call *call, const struct store_chat *chat);

/* Reads as much of the chat as the next two need for the request's "resultId". */
void chat_read_for_result(struct api_call *call, struct str chat_id, store_chat_cb done, void *ctx);
/* The part whose "output" is that result, parsed in the call's arena; or ERR_NOT_FOUND. */
MUST_USE const cJSON *chat_find_result(struct api_call *call, const struct store_chat *chat,
                                       struct str id, struct err *err);
/* The statement behind a result of the caller's own chat, to run again. It lives in that arena. */
MUST_USE bool chat_find_statement(struct api_call *call, const struct store_chat *chat,
                                  struct str id, struct str *sql, struct err *err);
