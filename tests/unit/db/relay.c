#include "tests/unit/db/relay.h"

#include <sys/queue.h>

#include "base/stream.h"
#include "tests/unit/db/rig.h"

/* Lives in the rig's arena. */
struct pair {
    uv_tcp_t client, server;
    uv_connect_t connecting;
    size_t from_server;
    bool is_silent;
    SLIST_ENTRY(pair) link;
};

struct relay relay;

static uv_tcp_t *listener;
static struct sockaddr_in server_address;
static SLIST_HEAD(, pair) pairs;

static void drop(struct pair *pair)
{
    if (uv_is_closing((uv_handle_t *)&pair->client))
        return;
    uv_close((uv_handle_t *)&pair->client, NULL);
    uv_close((uv_handle_t *)&pair->server, NULL);
}

static void on_read(uv_stream_t *from, ssize_t count, const uv_buf_t *buffer)
{
    struct pair *pair = from->data;
    bool is_from_server = from == (uv_stream_t *)&pair->server;
    uv_tcp_t *to = is_from_server ? &pair->client : &pair->server;

    if (relay.hangs_after && pair->from_server >= relay.hangs_after)
        pair->is_silent = relay.has_hung = true;
    if (pair->is_silent)
        uv_read_stop(from);
    else if (count < 0 || !stream_write((uv_stream_t *)to,
                                        &(struct str){ buffer->base, (size_t)count }, 1, NULL))
        drop(pair);
    else if (is_from_server)
        pair->from_server += (size_t)count;
}

static void on_connected(uv_connect_t *connecting, int status)
{
    struct pair *pair = connecting->handle->data;

    if (status < 0)
        return;
    uv_read_start((uv_stream_t *)&pair->client, stream_lend_buffer, on_read);
    uv_read_start((uv_stream_t *)&pair->server, stream_lend_buffer, on_read);
}

static void on_client(uv_stream_t *stream, int status)
{
    struct pair *pair = ARENA_NEW(&rig.arena, struct pair, 1);

    assert_int_equal(status, 0);
    uv_tcp_init(&rig.loop, &pair->client);
    uv_tcp_init(&rig.loop, &pair->server);
    pair->client.data = pair->server.data = pair;
    assert_int_equal(uv_accept(stream, (uv_stream_t *)&pair->client), 0);
    SLIST_INSERT_HEAD(&pairs, pair, link);
    relay.accepted++;
    if (!relay.hangs_at_connect)
        uv_tcp_connect(&pair->connecting, &pair->server, (struct sockaddr *)&server_address,
                       on_connected);
}

void relay_open(unsigned server_port)
{
    relay = (struct relay){ 0 };
    listener = ARENA_NEW(&rig.arena, uv_tcp_t, 1);
    uv_ip4_addr("127.0.0.1", (int)server_port, &server_address);
    uv_tcp_init(&rig.loop, listener);
    uv_tcp_open(listener, rig_bind(&relay.port));
    assert_int_equal(uv_listen((uv_stream_t *)listener, SOMAXCONN, on_client), 0);
}

void relay_silence(void)
{
    for (struct pair *pair = SLIST_FIRST(&pairs); pair; pair = SLIST_NEXT(pair, link))
        pair->is_silent = true;
}

void relay_drop(void)
{
    for (struct pair *pair = SLIST_FIRST(&pairs); pair; pair = SLIST_NEXT(pair, link))
        drop(pair);
    SLIST_INIT(&pairs);
}

void relay_close(void)
{
    relay_drop();
    uv_close((uv_handle_t *)listener, NULL);
}
