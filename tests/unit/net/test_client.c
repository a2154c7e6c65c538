#include <netdb.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "agent/net/net.h"
#include "tests/unit/net/server.h"
#include "tests/unit/test.h"

static struct server server;
static struct net *net;

static atomic_bool lookup_waiting;
static sem_t lookup_may_end;

/* Stands in for the system's resolver, so that no name is really looked up. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **result)
{
    (void)service, (void)hints, (void)result;
    if (str_is(str_of(name), "slow.invalid")) {
        lookup_waiting = true;
        sem_wait(&lookup_may_end);
        lookup_waiting = false;
    }
    return EAI_NONAME;
}

struct exchange {
    struct net_op *op;
    bool cancel_at_head, cancel_at_body;
    int status;
    struct str session;
    struct str body;
    int done_count;
    bool failed;
    enum net_fault fault;
    struct str detail;
};

static void on_head(void *ctx, const struct net_head *head)
{
    struct exchange *exchange = ctx;

    assert_int_equal(exchange->status, 0);
    exchange->status = net_head_status(head);
    exchange->session = arena_copy(&server.arena, net_head_get(head, "session"));
    if (exchange->cancel_at_head)
        net_cancel(exchange->op);
}

static void on_body(void *ctx, struct str chunk)
{
    struct exchange *exchange = ctx;

    exchange->body =
        arena_printf(&server.arena, "%.*s%.*s", STR_ARG(exchange->body), STR_ARG(chunk));
    if (exchange->cancel_at_body)
        net_cancel(exchange->op);
}

static void on_done(void *ctx, const struct net_error *error)
{
    struct exchange *exchange = ctx;

    assert_int_equal(exchange->done_count++, 0);
    exchange->failed = error != NULL;
    if (error) {
        exchange->fault = error->fault;
        exchange->detail = arena_copy(&server.arena, str_of(error->detail));
    }
}

static const char *local(const char *scheme)
{
    return arena_printf(&server.arena, "%s://127.0.0.1:%d/path", scheme, server.port).ptr;
}

static void start(struct exchange *exchange, struct net_request request)
{
    static const struct net_handlers handlers = { on_head, on_body, on_done };

    request.method = request.method ? request.method : "GET";
    request.url = request.url ? request.url : local("http");
    request.stall_timeout_ms = request.stall_timeout_ms ? request.stall_timeout_ms : 600000;
    exchange->op = net_start(net, &request, &handlers, exchange);
    assert_int_equal(exchange->done_count, 0);
}

static struct exchange fetch(struct net_request request)
{
    struct exchange exchange = { 0 };

    start(&exchange, request);
    RUN_UNTIL(&server, exchange.done_count);
    return exchange;
}

static void assert_fault(struct exchange exchange, enum net_fault fault)
{
    assert_true(exchange.failed);
    assert_int_equal(exchange.fault, fault);
}

static void cancel(struct exchange *exchange)
{
    net_cancel(exchange->op);
    assert_int_equal(exchange->done_count, 0);
    RUN_UNTIL(&server, exchange->done_count);
    assert_fault(*exchange, NET_CANCELLED);
}

static int set_up(void **state)
{
    (void)state;
    server_start(&server);
    net = net_new(&server.loop);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    net_close(net);
    server_finish(&server);
    return 0;
}

TEST(sends_each_method_over_one_connection)
{
    const char *const headers[] = { "Only-First: yes" };

    server_reply(&server, 200, "SESSION: abc\r\n", STR("one"));
    server_reply(&server, 404, "", STR("two"));
    server_reply(&server, 202, "", STR(""));
    struct exchange post = fetch((struct net_request){ "POST", NULL, headers, 1, STR("hello") });
    struct exchange get = fetch((struct net_request){ "GET" });
    struct exchange delete = fetch((struct net_request){ "DELETE" });

    assert_false(post.failed || get.failed || delete.failed);
    assert_str(post.session, "abc");
    assert_str(post.body, "one");
    assert_str(get.session, "");
    assert_int_equal(get.status, 404);
    assert_int_equal(delete.status, 202);
    assert_str_has(server.requests[0].head, "Only-First: yes\r\n");
    assert_str(server.requests[0].body, "hello");
    assert_str_has(server.requests[1].head, "GET /path ");
    assert_false(str_contains(server.requests[1].head, STR("Only-First")));
    assert_str(server.requests[1].body, "");
    assert_str_has(server.requests[2].head, "DELETE /path ");
    assert_int_equal(server.connection_count, 1);
}

TEST(sends_a_large_body_without_asking_first)
{
    struct str body = arena_printf(&server.arena, "%*s", 3000000, "end");

    server_reply_raw(&server, "HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 204 Done\r\n\r\n", false);
    assert_int_equal(fetch((struct net_request){ "POST", .body = body }).status, 204);
    assert_false(str_contains(server.requests[0].head, STR("Expect")));
    assert_true(str_eq(server.requests[0].body, body));
}

TEST(runs_many_at_once)
{
    struct exchange exchanges[40] = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(exchanges); i++) {
        server_reply(&server, 200, "", STR("ok"));
        start(&exchanges[i], (struct net_request){ 0 });
    }
    for (size_t i = 0; i < ARRAY_LEN(exchanges); i++) {
        RUN_UNTIL(&server, exchanges[i].done_count);
        assert_str(exchanges[i].body, "ok");
    }
}

TEST(replaces_a_connection_that_the_server_closed)
{
    server_reply_raw(&server, "HTTP/1.1 204 Done\r\n\r\n", true);
    server_reply(&server, 200, "", STR("ok"));
    assert_int_equal(fetch((struct net_request){ 0 }).status, 204);
    assert_str(fetch((struct net_request){ 0 }).body, "ok");
}

TEST(follows_no_redirect_and_speaks_only_http)
{
    server_reply(&server, 307, "Location: /elsewhere\r\n", STR(""));
    assert_int_equal(fetch((struct net_request){ 0 }).status, 307);
    assert_fault(fetch((struct net_request){ .url = local("ftp") }), NET_NOT_HTTP);
    assert_int_equal(server.request_count, 1);
    assert_int_equal(server.connection_count, 1);
}

TEST(tells_faults_apart)
{
    server_reply_raw(&server, "", true);
    server_reply_raw(&server, "HTTP/1.1 200 OK\r\nContent-", true);
    server_reply_raw(&server, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart", true);
    server_reply_raw(&server, "SSH-2.0-Other\r\n", true);
    server_reply_raw(&server, "HTTP/1.1 400 Bad Request\r\n\r\n", true);
    for (int i = 0; i < 3; i++)
        assert_fault(fetch((struct net_request){ 0 }), NET_BROKEN);
    assert_fault(fetch((struct net_request){ 0 }), NET_NOT_HTTP);
    server.speaks_first = true;
    assert_fault(fetch((struct net_request){ .url = local("https") }), NET_TLS);
    assert_fault(fetch((struct net_request){ .url = "http://absent.invalid/" }), NET_NO_HOST);
    server_stop_listening(&server);
    struct exchange refused = fetch((struct net_request){ 0 });
    assert_fault(refused, NET_UNREACHABLE);
    assert_str(refused.detail, "Connection refused");
}

TEST(gives_up_on_a_silent_server)
{
    assert_fault(fetch((struct net_request){ .stall_timeout_ms = 30 }), NET_STALLED);
}

TEST(obeys_the_proxy_variables)
{
    const char *proxy = arena_printf(&server.arena, "http://127.0.0.1:%d", server.port).ptr;

    setenv("http_proxy", proxy, 1);
    setenv("https_proxy", proxy, 1);
    server_reply(&server, 200, "", STR("proxied"));
    server_reply(&server, 403, "", STR(""));
    assert_str(fetch((struct net_request){ .url = "http://far.invalid/x" }).body, "proxied");
    assert_str_has(server.requests[0].head, "GET http://far.invalid/x ");
    struct exchange tunnel = fetch((struct net_request){ .url = "https://far.invalid/x" });
    assert_fault(tunnel, NET_PROXY);
    assert_int_equal(tunnel.status, 0);

    setenv("NO_PROXY", "*", 1);
    assert_fault(fetch((struct net_request){ .url = "http://far.invalid/x" }), NET_NO_HOST);
    setenv("no_proxy", "far.invalid", 1);
    assert_fault(fetch((struct net_request){ .url = "http://far.invalid/x" }), NET_NO_HOST);

    setenv("http_proxy", "bad://user:hunter2@proxy.invalid", 1);
    struct exchange misspelt = fetch((struct net_request){ .url = "http://other.invalid" });
    assert_true(misspelt.failed);
    assert_false(str_contains(misspelt.detail, STR("hunter2")));
}

TEST(cancels_in_every_state)
{
    const char *unfinished = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart";
    struct exchange unsent = { 0 }, waiting = { 0 }, reading = { 0 };
    struct exchange at_head = { .cancel_at_head = true }, at_body = { .cancel_at_body = true };

    start(&unsent, (struct net_request){ 0 });
    cancel(&unsent);
    assert_int_equal(server.connection_count, 0);

    server_reply_raw(&server, "", false);
    start(&waiting, (struct net_request){ 0 });
    RUN_UNTIL(&server, server.request_count == 1);
    cancel(&waiting);

    server_reply_raw(&server, unfinished, false);
    start(&reading, (struct net_request){ 0 });
    RUN_UNTIL(&server, reading.body.len);
    cancel(&reading);

    server_reply(&server, 200, "", STR("whole"));
    start(&at_head, (struct net_request){ 0 });
    RUN_UNTIL(&server, at_head.done_count);
    assert_fault(at_head, NET_CANCELLED);
    assert_str(at_head.body, "");

    server_reply_raw(&server, unfinished, false);
    start(&at_body, (struct net_request){ 0 });
    RUN_UNTIL(&server, at_body.done_count);
    assert_fault(at_body, NET_CANCELLED);
    RUN_UNTIL(&server, server.open_count == 0);
}

static void end_lookup(void)
{
    sem_post(&lookup_may_end);
    while (lookup_waiting)
        uv_sleep(1);
}

/* The lookup ends only afterwards, so waiting for it would hang. */
TEST(leaves_a_slow_lookup_behind)
{
    struct exchange exchange = { 0 };

    sem_init(&lookup_may_end, 0, 0);
    start(&exchange, (struct net_request){ .url = "http://slow.invalid/" });
    while (!lookup_waiting)
        uv_run(&server.loop, UV_RUN_NOWAIT);
    cancel(&exchange);
    end_lookup();

    exchange =
        fetch((struct net_request){ .url = "http://slow.invalid/", .connect_timeout_ms = 30 });
    assert_fault(exchange, NET_UNREACHABLE);
    end_lookup();
}

/* Sends a byte every few milliseconds, until the connection has begun to rest between reads. */
static void start_flowing(struct exchange *exchange)
{
    size_t sent = 0;

    server_reply_raw(&server, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", false);
    start(exchange, (struct net_request){ .trickles = true });
    RUN_UNTIL(&server, exchange->status);
    while (sent < 60) {
        server_send(&server, "1\r\nx\r\n");
        sent++;
        uv_sleep(2);
        uv_run(&server.loop, UV_RUN_NOWAIT);
    }
    RUN_UNTIL(&server, exchange->body.len == sent);
}

TEST(hears_a_fast_trickle_to_its_end_and_keeps_the_connection)
{
    struct exchange exchange = { 0 };

    start_flowing(&exchange);
    server_send(&server, "1\r\ny\r\n0\r\n\r\n");
    RUN_UNTIL(&server, exchange.done_count);
    assert_false(exchange.failed);
    assert_int_equal(exchange.body.ptr[exchange.body.len - 1], 'y');

    server_reply(&server, 200, "", STR("next"));
    assert_false(fetch((struct net_request){ 0 }).failed);
    assert_int_equal(server.connection_count, 1);
}

TEST(cancels_a_fast_trickle)
{
    struct exchange exchange = { 0 };

    start_flowing(&exchange);
    cancel(&exchange);
}

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

TEST(reaches_this_machine_without_the_proxy)
{
    const char *by_name = arena_printf(&server.arena, "http://localhost:%d/path", server.port).ptr;

    setenv("http_proxy", "http://proxy.invalid", 1);
    server_reply(&server, 200, "", STR("direct"));
    assert_str(fetch((struct net_request){ 0 }).body, "direct");

    setenv("no_proxy", "far.invalid", 1);
    server_reply(&server, 200, "", STR("direct"));
    assert_str(fetch((struct net_request){ .url = by_name }).body, "direct");
}

TEST(nothing_is_decompressed)
{
    server_reply(&server, 200, "Content-Encoding: gzip\r\n", STR("as it came"));
    assert_str(fetch((struct net_request){ 0 }).body, "as it came");
    assert_false(str_contains(server.requests[0].head, STR("Accept-Encoding")));
}

TEST(an_endless_head_is_not_read_to_its_end)
{
    struct buf head = { 0 };

    buf_puts(&head, "HTTP/1.1 200 OK\r\n");
    while (head.len < MIB)
        buf_printf(&head, "Filler: %01000d\r\n", 0);
    server_reply_raw(&server, arena_copy(&server.arena, buf_str(&head)).ptr, false);
    buf_free(&head);
    assert_fault(fetch((struct net_request){ 0 }), NET_BROKEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(leaves_a_slow_lookup_behind),
        WITH_SERVER(sends_each_method_over_one_connection),
        WITH_SERVER(sends_a_large_body_without_asking_first),
        WITH_SERVER(runs_many_at_once),
        WITH_SERVER(replaces_a_connection_that_the_server_closed),
        WITH_SERVER(follows_no_redirect_and_speaks_only_http),
        WITH_SERVER(tells_faults_apart),
        WITH_SERVER(gives_up_on_a_silent_server),
        WITH_SERVER(obeys_the_proxy_variables),
        WITH_SERVER(cancels_in_every_state),
        WITH_SERVER(hears_a_fast_trickle_to_its_end_and_keeps_the_connection),
        WITH_SERVER(cancels_a_fast_trickle),
        WITH_SERVER(reaches_this_machine_without_the_proxy),
        WITH_SERVER(nothing_is_decompressed),
        WITH_SERVER(an_endless_head_is_not_read_to_its_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
