/* Streams that the official SDK's server, which the remote sources are tested on, never sends. */
#include <malloc.h>

#include "agent/net/mcp_client.h"
#include "tests/unit/net/server.h"
#include "tests/unit/test.h"

#ifdef ASSAY_SANITIZE
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): GCC has no header for
// it.
size_t __sanitizer_get_current_allocated_bytes(void);
#define BYTES_IN_USE() __sanitizer_get_current_allocated_bytes()
#else
#define BYTES_IN_USE() (mallinfo2().uordblks + mallinfo2().hblkhd)
#endif

#define DISCOVERY "{\"id\":1,\"result\":{\"supportedVersions\":[\"2026-07-28\"]}}"

struct outcome {
    bool done;
    struct err err;
    size_t bytes_in_use;
};

static void on_done(void *ctx, const void *result, const struct err *err)
{
    struct outcome *outcome = ctx;

    assert_true(!result != !err);
    outcome->done = true;
    outcome->bytes_in_use = BYTES_IN_USE();
    if (err)
        outcome->err = *err;
}

static struct outcome ask_and_hear(struct str stream)
{
    struct server server;
    struct outcome outcome = { 0 };

    server_start(&server);
    server_reply(&server, 200, "", STR(DISCOVERY));
    server_reply(&server, 200, "Content-Type: text/event-stream\r\n", stream);

    struct mcp_client_config config = {
        arena_printf(&server.arena, "http://127.0.0.1:%d/mcp", server.port).ptr, NULL, "the server"
    };
    struct mcp_client_request request = { "tools/list", .max_bytes = 16 * MIB,
                                          .deadline = uv_now(&server.loop) + 600000 };
    struct mcp_client *client = mcp_client_new(&server.loop, &config);

    mcp_client_ask(client, &request, on_done, &outcome);
    RUN_UNTIL(&server, outcome.done);
    mcp_client_close(client);
    server_finish(&server);
    return outcome;
}

/* Each of these values takes about a hundred bytes once it is parsed. */
TEST(messages_before_the_response_are_not_kept)
{
    struct buf stream = { 0 };

    for (int message = 0; message < 40; message++) {
        buf_puts(&stream, "data: {\"method\":\"notifications/message\",\"params\":[0");
        for (int value = 0; value < 10000; value++)
            buf_puts(&stream, ",0");
        buf_puts(&stream, "]}\n\n");
    }
    buf_puts(&stream, "data: {\"id\":2,\"result\":{}}\n\n");

    struct outcome outcome = ask_and_hear(buf_str(&stream));
    buf_free(&stream);
    assert_int_equal(outcome.err.code, ERR_NONE);
    assert_in_range(outcome.bytes_in_use, 1, 16 * MIB);
}

TEST(a_stream_that_ends_unanswered_is_called_that)
{
    struct outcome outcome = ask_and_hear(STR("id: 1\nretry: 500\ndata:\n\n"));

    assert_int_equal(outcome.err.code, ERR_UNAVAILABLE);
    assert_string_equal(outcome.err.message, "the server ended its stream before it answered");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_before_the_response_are_not_kept),
        cmocka_unit_test(a_stream_that_ends_unanswered_is_called_that),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
