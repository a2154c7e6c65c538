/* Deletes old chats and audit entries: at once, and every hour from then on. */
#pragma once

#include "agent/store/store.h"

struct retention;

/* 0 days keeps them for ever. A chat's age counts from its last question. */
struct retention *retention_start(uv_loop_t *loop, struct store *store, unsigned chat_days,
                                  unsigned audit_days);
/* Call before the store is closed. */
void retention_close(struct retention *retention);
