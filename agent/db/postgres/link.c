#include "agent/db/postgres/link.h"

#include <assert.h>

#include "agent/db/postgres/cancel.h"
#include "agent/db/postgres/receive.h"
#include "agent/db/watch.h"
#include "base/loop.h"
#include "base/mem.h"

struct pg_link {
    uv_loop_t *loop;
    PGconn *conn;
    uv_poll_t *watch; /* NULL once closed or broken. */
    struct timer *send_failure;
    bool flushing;
    bool paused;
    struct pg_command batch[PG_MAX_BATCH]; /* Their text is no longer valid. */
    size_t count;                          /* 0 while idle. */
    size_t current;
    bool awaiting_sync;
    size_t max_message;
    size_t received;
    size_t received_at_message; /* When the last whole message was seen. */
    const struct pg_link_events *events;
    void *ctx;
};

static void on_socket(uv_poll_t *watch, int status, int events);

static void report_loss(void *ctx)
{
    struct pg_link *link = ctx;

    link->count = 0;
    link->events->on_lost(link->ctx, PQerrorMessage(link->conn));
}

static bool flush(struct pg_link *link)
{
    int status = PQflush(link->conn);

    if (status < 0 || PQstatus(link->conn) != CONNECTION_OK)
        return false;
    if (link->flushing != (status > 0)) {
        link->flushing = status > 0;
        uv_poll_start(link->watch, UV_READABLE | (link->flushing ? UV_WRITABLE : 0), on_socket);
    }
    return true;
}

static void start_next_command(struct pg_link *link)
{
    link->awaiting_sync = false;
    if (++link->current == link->count) {
        link->count = 0;
        link->events->on_idle(link->ctx);
    } else if (link->batch[link->current].row_by_row) {
        PQsetSingleRowMode(link->conn);
    }
}

static void deliver(struct pg_link *link)
{
    while (link->watch && !link->paused && link->count && PQstatus(link->conn) == CONNECTION_OK &&
           !PQisBusy(link->conn)) {
        const struct pg_command *command = &link->batch[link->current];
        PGresult *result = PQgetResult(link->conn);
        ExecStatusType status = PQresultStatus(result);

        link->received_at_message = link->received;
        if (!result && link->current + 1 == link->count && !link->awaiting_sync)
            link->awaiting_sync = true;
        else if (!result || status == PGRES_PIPELINE_SYNC)
            start_next_command(link);
        else if (status != PGRES_PIPELINE_ABORTED)
            link->events->on_result(link->ctx, command->tag, result);
        PQclear(result);
    }
}

static void on_socket(uv_poll_t *watch, int status, int events)
{
    struct pg_link *link = watch->data;
    size_t received_before;

    (void)events;
    /* TLS may hold back part of a record, of which the socket gives no sign: read until dry. */
    do {
        received_before = link->received;
        if (!pg_receive(link->conn, &link->received) || !flush(link)) {
            report_loss(link);
            return;
        }
        deliver(link);
        if (!link->watch || link->paused)
            return;
        if (link->count && link->received - link->received_at_message > link->max_message) {
            link->events->on_flood(link->ctx);
            return;
        }
    } while (link->count && link->received != received_before && PQsslInUse(link->conn));
    if (status < 0 || PQstatus(link->conn) != CONNECTION_OK)
        report_loss(link);
}

void pg_link_pause(struct pg_link *link)
{
    link->paused = true;
    uv_poll_stop(link->watch);
}

void pg_link_resume(struct pg_link *link)
{
    link->paused = link->flushing = false;
    uv_poll_start(link->watch, UV_READABLE, on_socket);
    /* What libpq holds goes first, or its buffer would grow whenever a read outruns a chunk. */
    deliver(link);
    /* What TLS holds would not wake the watch. */
    if (link->watch && !link->paused)
        on_socket(link->watch, 0, 0);
}

static void on_notice(void *ctx, const PGresult *notice)
{
    struct pg_link *link = ctx;

    (void)notice;
    link->received_at_message = link->received;
}

struct pg_link *pg_link_new(uv_loop_t *loop, PGconn *conn, const struct pg_link_events *events,
                            void *ctx)
{
    struct pg_link *link = NEW(struct pg_link);

    *link = (struct pg_link){ .loop = loop, .conn = conn, .events = events, .ctx = ctx };
    PQsetNoticeReceiver(conn, on_notice, link);
    PQsetErrorVerbosity(conn, PQERRORS_TERSE);
    PQsetnonblocking(conn, true);
    PQenterPipelineMode(conn);
    link->watch = watch_new(loop, PQsocket(conn), UV_READABLE, on_socket, link);
    link->send_failure = timer_new(loop, report_loss, link);
    return link;
}

void pg_link_close(struct pg_link *link)
{
    if (!link)
        return;
    watch_free(&link->watch);
    timer_free(link->send_failure);
    if (link->count)
        pg_cancel_and_close(link->loop, link->conn);
    else
        PQfinish(link->conn);
    /* Later, since we may be inside one of its events. */
    loop_defer(link->loop, free, link);
}

void pg_link_send(struct pg_link *link, const struct pg_command *commands, size_t count,
                  size_t max_message)
{
    bool ok = link->watch;

    assert(link->count == 0 && count <= PG_MAX_BATCH);
    link->count = count;
    link->current = 0;
    link->max_message = max_message;
    for (size_t i = 0; ok && i < count; i++) {
        const struct pg_command *command = &commands[i];

        link->batch[i] = *command;
        ok = PQsendQueryParams(link->conn, command->sql, command->parameter ? 1 : 0, NULL,
                               &command->parameter, NULL, NULL, 0) &&
             (!command->is_urgent || PQsendFlushRequest(link->conn));
    }
    if (!ok || !PQpipelineSync(link->conn) || !flush(link)) {
        /* libpq may have closed the socket, and its number will soon be another's. */
        watch_free(&link->watch);
        timer_start(link->send_failure, 0);
    }
}
