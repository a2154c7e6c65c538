/* Asks after a turn that another process runs. A chat that is not the owner's has none running. */
#pragma once

#include "agent/store/chats.h"

enum store_wish {
    STORE_TO_LISTEN, /* Lasts a few seconds, so repeat it. */
    STORE_TO_STOP,
    STORE_TO_TAKE_OVER, /* Stops it only if no one listens. */
};

struct store_inquiry {
    struct store_chat_key chat;
    enum store_wish wish;
    struct str lease; /* From the first report; empty before it. */
    size_t next_piece;
};

struct store_report {
    struct str lease; /* Empty if none was running at the first inquiry. */
    bool is_running;
    bool is_stopping;
    uint64_t leased_until; /* Grows while its replica lives. */
    struct str stream;     /* What has been relayed since. */
    size_t next_piece;
    bool stream_ended;
};

typedef void (*store_report_cb)(void *ctx, const struct store_report *report,
                                const struct err *err);

/* On SQLite the wish has no effect. */
void store_inquire(struct store *store, const struct store_inquiry *inquiry, store_report_cb done,
                   void *ctx);
