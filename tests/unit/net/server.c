#include "tests/unit/net/server.h"

#include <signal.h>

#include "base/stream.h"
#include "tests/unit/test.h"

struct peer {
    uv_tcp_t tcp;
    struct server *server;
    struct buf input;
};

static void close_peer(struct peer *peer)
{
    if (uv_is_closing((uv_handle_t *)&peer->tcp))
        return;
    peer->server->open_count--;
    buf_free(&peer->input);
    uv_close((uv_handle_t *)&peer->tcp, NULL);
}

static void write_to(struct peer *peer, struct str bytes)
{
    if (bytes.len)
        stream_write((uv_stream_t *)&peer->tcp, &bytes, 1, NULL);
}

/* False until the input holds a whole request. */
static bool take_request(struct peer *peer, struct server_request *request)
{
    const char *start = buf_cstr(&peer->input), *end = strstr(start, "\r\n\r\n");

    if (!end)
        return false;
    size_t body_at = (size_t)(end - start) + 4;
    const char *length = strstr(start, "\r\nContent-Length:");
    size_t size = length && length < end ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0;
    if (peer->input.len < body_at + size)
        return false;
    request->head = arena_copy(&peer->server->arena, (struct str){ start, body_at });
    request->body = arena_copy(&peer->server->arena, (struct str){ start + body_at, size });
    buf_drop(&peer->input, body_at + size);
    return true;
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct peer *peer = stream->data;
    struct server *server = peer->server;

    if (count < 0)
        close_peer(peer);
    if (count <= 0)
        return;
    buf_add(&peer->input, (struct str){ buffer->base, (size_t)count });
    assert_true(server->request_count < SERVER_CAPACITY);
    if (!server->speaks_first && !take_request(peer, &server->requests[server->request_count]))
        return;

    const struct server_reply *reply = &server->replies[server->request_count++];
    write_to(peer, reply->bytes);
    if (reply->then_close)
        close_peer(peer);
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct server *server = listener->data;
    struct peer *peer = ARENA_NEW(&server->arena, struct peer, 1);

    assert_int_equal(status, 0);
    assert_true(server->connection_count < SERVER_CAPACITY);
    server->peers[server->connection_count++] = peer;
    server->open_count++;
    peer->server = server;
    uv_tcp_init(&server->loop, &peer->tcp);
    peer->tcp.data = peer;
    assert_int_equal(uv_accept(listener, (uv_stream_t *)&peer->tcp), 0);
    uv_read_start((uv_stream_t *)&peer->tcp, stream_lend_buffer, on_read);
}

void server_start(struct server *server)
{
    static const char *const proxy_variables[] = { "http_proxy", "https_proxy", "HTTPS_PROXY",
                                                   "all_proxy",  "ALL_PROXY",   "no_proxy",
                                                   "NO_PROXY" };
    struct sockaddr_in address;
    int size = sizeof(address);

    for (size_t i = 0; i < ARRAY_LEN(proxy_variables); i++)
        unsetenv(proxy_variables[i]);
    signal(SIGPIPE, SIG_IGN);
    *server = (struct server){ 0 };
    assert_int_equal(uv_loop_init(&server->loop), 0);
    uv_tcp_init(&server->loop, &server->listener);
    server->listener.data = server;
    uv_ip4_addr("127.0.0.1", 0, &address);
    assert_int_equal(uv_tcp_bind(&server->listener, (struct sockaddr *)&address, 0), 0);
    assert_int_equal(uv_listen((uv_stream_t *)&server->listener, SERVER_CAPACITY, on_connection),
                     0);
    uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &size);
    server->port = ntohs(address.sin_port);
}

void server_stop_listening(struct server *server)
{
    struct sockaddr_in address;

    /* Bound again without listening, so that no other program can take the port. */
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_run(&server->loop, UV_RUN_NOWAIT);
    uv_tcp_init(&server->loop, &server->listener);
    uv_ip4_addr("127.0.0.1", server->port, &address);
    assert_int_equal(uv_tcp_bind(&server->listener, (struct sockaddr *)&address, 0), 0);
}

void server_finish(struct server *server)
{
    uv_close((uv_handle_t *)&server->listener, NULL);
    for (size_t i = 0; i < server->connection_count; i++)
        close_peer(server->peers[i]);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&server->loop), 0);
    arena_free(&server->arena);
}

void server_reply_raw(struct server *server, const char *bytes, bool then_close)
{
    assert_true(server->reply_count < SERVER_CAPACITY);
    server->replies[server->reply_count++] =
        (struct server_reply){ arena_copy(&server->arena, str_of(bytes)), then_close };
}

void server_reply(struct server *server, int status, const char *headers, struct str body)
{
    struct str bytes =
        arena_printf(&server->arena, "HTTP/1.1 %d Status\r\n%sContent-Length: %zu\r\n\r\n%.*s",
                     status, headers, body.len, STR_ARG(body));

    server_reply_raw(server, bytes.ptr, false);
}

void server_send(struct server *server, const char *bytes)
{
    write_to(server->peers[server->connection_count - 1], str_of(bytes));
}
