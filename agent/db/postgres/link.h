/* An open connection in pipeline mode: sends a batch of commands in one round trip, and streams
 * their results. Each command carries a tag of the caller's choosing. */
#pragma once

#include <libpq-fe.h>
#include <uv.h>

#include "base/str.h"

struct pg_link;

/* Any of these may close the link. None is called from inside the functions below. */
struct pg_link_events {
    /* The commands after one that fails are skipped, and have no result. */
    void (*on_result)(void *ctx, int tag, const PGresult *result);
    /* The batch is over, and another may be queued. */
    void (*on_idle)(void *ctx);
    /* One message is running past the limit. The link must be closed. */
    void (*on_flood)(void *ctx);
    /* May come while idle. The link must be closed. */
    void (*on_lost)(void *ctx, const char *reason);
};

struct pg_command {
    int tag;
    const char *sql;
    const char *parameter; /* $1, or NULL. */
    bool row_by_row;
    bool is_urgent; /* Otherwise the server holds its result back until it has much to send. */
};

#define PG_MAX_BATCH 8

struct pg_link *pg_link_new(uv_loop_t *loop, PGconn *conn, const struct pg_link_events *events,
                            void *ctx);
/* Cancels a batch that is still running. No event follows. */
void pg_link_close(struct pg_link *link);

/* Call from on_result. No event follows until pg_link_resume, which may call them at once. */
void pg_link_pause(struct pg_link *link);
void pg_link_resume(struct pg_link *link);

/* A failure shows as on_lost. */
void pg_link_send(struct pg_link *link, const struct pg_command *commands, size_t count,
                  size_t max_message);
