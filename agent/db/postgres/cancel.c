/* PQcancel blocks for as long as the server likes, so it gets a thread of its own, which the loop
 * can walk away from. The two share only a pipe, whose closing says that the request is through. */
#include "agent/db/postgres/cancel.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "agent/db/watch.h"
#include "base/loop.h"
#include "base/mem.h"

#define PATIENCE_MS 3000
/* A server that hangs keeps each thread for as long as it does. */
#define MAX_REQUESTS 64

static atomic_uint request_count;

struct request {
    PGcancel *cancel;
    int pipe;
};

/* A pooler forgets where to send the request once its client has gone, so the connection waits. */
struct farewell {
    PGconn *conn;
    int pipe;
    uv_poll_t *watch;
    struct timer *timer;
};

static void request_free(struct request *request)
{
    PQfreeCancel(request->cancel);
    close(request->pipe);
    free(request);
    request_count--;
}

static void *send_request(void *ctx)
{
    struct request *request = ctx;
    char reason[256];

    /* If it fails, the server still sees the connection close, or reaches its own time limit. */
    PQcancel(request->cancel, reason, sizeof(reason));
    request_free(request);
    return NULL;
}

static void hang_up(void *ctx)
{
    struct farewell *farewell = ctx;

    watch_free(&farewell->watch);
    timer_free(farewell->timer);
    close(farewell->pipe);
    PQfinish(farewell->conn);
    free(farewell);
}

static void on_request_sent(uv_poll_t *watch, int status, int events)
{
    (void)status;
    (void)events;
    hang_up(watch->data);
}

void pg_cancel_and_close(uv_loop_t *loop, PGconn *conn)
{
    pthread_t thread;
    int ends[2];

    if (request_count >= MAX_REQUESTS || pipe2(ends, O_CLOEXEC) < 0) {
        PQfinish(conn);
        return;
    }
    struct farewell *farewell = NEW(struct farewell);
    farewell->conn = conn;
    farewell->pipe = ends[0];
    farewell->watch = watch_new(loop, ends[0], UV_READABLE, on_request_sent, farewell);
    farewell->timer = timer_new(loop, hang_up, farewell);
    timer_start(farewell->timer, PATIENCE_MS);

    struct request *request = NEW(struct request);
    request_count++;
    *request = (struct request){ .cancel = PQgetCancel(conn), .pipe = ends[1] };
    if (pthread_create(&thread, NULL, send_request, request) == 0)
        pthread_detach(thread);
    else
        request_free(request);
}
