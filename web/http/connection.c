/* A connection's life: its states, deadlines and socket. */
#include "web/http/connection.h"

#include "base/stream.h"

/* Reading pauses while more than this waits to be parsed. It is above the largest head. */
#define MAX_PIPELINED (64 * KIB)

/* Longer than the minute for which load balancers keep an idle connection. */
#define IDLE_MS 75000
#define HEAD_MS 15000
/* A body gets another such period for as long as each brings this much of it. */
#define BODY_MS 60000
#define BODY_PROGRESS (256 * KIB)
#define STALLED_MS 30000
#define LINGER_MS 2000

static uv_stream_t *stream_of(struct connection *connection)
{
    return (uv_stream_t *)&connection->socket;
}

static void unref(struct connection *connection)
{
    if (--connection->references)
        return;
    timer_free(connection->deadline);
    share_set(connection, NULL);
    buf_free(&connection->input);
    buf_free(&connection->body);
    buf_free(&connection->reply_head);
    arena_free(&connection->exchange.arena);
    server_forget(connection->server, connection);
    free(connection);
}

static void report_drained(struct connection *connection)
{
    loop_cb drained = connection->drained;

    connection->drained = NULL;
    if (drained)
        loop_defer(connection->socket.loop, drained, connection->drained_ctx);
}

void http_on_drain(struct http_exchange *exchange, loop_cb drained, void *ctx)
{
    struct connection *connection = connection_of(exchange);

    connection->drained = drained;
    connection->drained_ctx = ctx;
    if (connection->dropped || connection_queued(connection) == 0)
        report_drained(connection);
}

bool http_is_gone(const struct http_exchange *exchange)
{
    return connection_of(exchange)->dropped;
}

const struct sockaddr *http_peer(const struct http_exchange *exchange)
{
    return (const struct sockaddr *)&connection_of(exchange)->peer;
}

static void on_socket_closed(uv_handle_t *socket)
{
    struct connection *connection = socket->data;

    if (connection->aborted)
        connection->aborted(connection->aborted_ctx);
    unref(connection);
}

void connection_drop(struct connection *connection)
{
    if (connection->dropped)
        return;
    connection->dropped = true;
    crowd_update(connection);
    share_recount(connection);
    timer_stop(connection->deadline);
    report_drained(connection);
    uv_close((uv_handle_t *)&connection->socket, on_socket_closed);
}

static void set_state(struct connection *connection, enum connection_state state)
{
    static const unsigned deadlines[] = {
        [AWAITING_HEAD] = IDLE_MS, [AWAITING_BODY] = BODY_MS, [HANDLING] = STALLED_MS,
        [SENDING] = STALLED_MS,    [LINGERING] = LINGER_MS,
    };
    bool head_begun = state == AWAITING_HEAD && connection->input.len;

    connection->state = state;
    connection->queued_at_last_look = connection->body_at_last_look = 0;
    crowd_update(connection);
    if (!connection->dropped)
        timer_start(connection->deadline, head_begun ? HEAD_MS : deadlines[state]);
}

static void watch_for_stall(struct connection *connection)
{
    size_t now = connection_queued(connection);

    if (connection->queued_at_last_look && now >= connection->queued_at_last_look) {
        connection_drop(connection);
        return;
    }
    connection->queued_at_last_look = now;
    timer_start(connection->deadline, STALLED_MS);
}

static void on_deadline(void *ctx)
{
    struct connection *connection = ctx;
    struct err err;

    if (connection->state == HANDLING || connection->state == SENDING) {
        watch_for_stall(connection);
    } else if (connection->body.len - connection->body_at_last_look >= BODY_PROGRESS) {
        connection->body_at_last_look = connection->body.len;
        timer_start(connection->deadline, BODY_MS);
    } else if (connection->state == AWAITING_BODY ||
               (connection->state == AWAITING_HEAD && connection->input.len)) {
        err_set(&err, ERR_TIMEOUT, "the request took too long to arrive");
        request_reject(connection, 408, &err);
    } else {
        connection_drop(connection);
    }
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer);

/* Reading goes on while a reply is pending, so that a client's leaving is seen. */
static void pace_reading(struct connection *connection)
{
    if (connection->dropped)
        return;
    crowd_update(connection);
    if (connection->input.len > MAX_PIPELINED)
        uv_read_stop(stream_of(connection));
    else
        uv_read_start(stream_of(connection), stream_lend_buffer, on_read);
}

static void parse_pipelined(void *ctx)
{
    struct connection *connection = ctx;

    if (!connection->dropped)
        request_parse(connection);
    pace_reading(connection);
    unref(connection);
}

void connection_catch_up(struct connection *connection)
{
    connection->references++;
    loop_defer(connection->socket.loop, parse_pipelined, connection);
}

/* The reply has left: take the next request, or close. */
static void move_on(struct connection *connection)
{
    uv_os_fd_t fd;

    share_set(connection, NULL);
    if (!connection->keep_alive) {
        set_state(connection, LINGERING);
        buf_free(&connection->input);
        pace_reading(connection);
        if (uv_fileno((uv_handle_t *)&connection->socket, &fd) == 0)
            shutdown(fd, SHUT_WR);
        return;
    }
    set_state(connection, AWAITING_HEAD);
    if (connection->input.len)
        connection_catch_up(connection);
    else
        buf_free(&connection->input);
}

static void on_written(uv_stream_t *stream, int status)
{
    struct connection *connection = stream->data;

    connection->queued_at_last_look = 0;
    share_recount(connection);
    if (status < 0)
        connection_drop(connection);
    else if (!connection->dropped && connection->state == SENDING &&
             connection_queued(connection) == 0)
        move_on(connection);
    else if (connection_queued(connection) == 0)
        report_drained(connection);
}

void connection_write(struct connection *connection, const struct str *pieces, size_t count)
{
    if (!connection->dropped && !stream_write(stream_of(connection), pieces, count, on_written))
        connection_drop(connection);
    share_recount(connection);
}

static void on_constant_written(uv_write_t *request, int status)
{
    on_written(request->handle, status);
    free(request);
}

void connection_write_constant(struct connection *connection, struct str bytes)
{
    uv_write_t *request = NEW(uv_write_t);
    uv_buf_t buffer = { .base = (char *)bytes.ptr, .len = bytes.len };

    if (connection->dropped ||
        uv_write(request, stream_of(connection), &buffer, 1, on_constant_written) < 0) {
        free(request);
        connection_drop(connection);
    }
}

void connection_hand_over(struct connection *connection)
{
    connection->references++;
    set_state(connection, HANDLING);
}

void connection_await_body(struct connection *connection)
{
    connection->references--;
    set_state(connection, AWAITING_BODY);
}

void connection_end_exchange(struct connection *connection)
{
    http_forget_body(&connection->exchange);
    arena_free(&connection->exchange.arena);
    connection->exchange = (struct http_exchange){ 0 };
    buf_free(&connection->reply_head);
    connection->aborted = NULL;
    connection->head_only = connection->request_complete = false;

    set_state(connection, SENDING);
    if (!connection->dropped && connection_queued(connection) == 0)
        move_on(connection);
    unref(connection);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;

    if (count < 0) {
        connection_drop(connection);
        return;
    }
    if (count == 0 || connection->state == LINGERING)
        return;
    if (connection->state == AWAITING_HEAD && connection->input.len == 0)
        timer_start(connection->deadline, HEAD_MS);
    buf_add(&connection->input, (struct str){ buffer->base, (size_t)count });
    request_parse(connection);
    pace_reading(connection);
}

void connection_accept(struct http_server *server, int fd)
{
    struct connection *connection = NEW(struct connection);
    int peer_size = sizeof(connection->peer);
    struct err err;

    connection->server = server;
    connection->references = 1;
    connection->deadline = timer_new(server->listener.loop, on_deadline, connection);
    uv_tcp_init(server->listener.loop, &connection->socket);
    connection->socket.data = connection;

    bool has_room = crowd_admit(connection, &err);
    if (uv_tcp_open(&connection->socket, fd) < 0 ||
        uv_tcp_getpeername(&connection->socket, (struct sockaddr *)&connection->peer, &peer_size) <
            0 ||
        uv_read_start(stream_of(connection), stream_lend_buffer, on_read) < 0) {
        connection_drop(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, 1);
    set_state(connection, AWAITING_HEAD);
    if (!has_room)
        request_reject(connection, 503, &err);
}
