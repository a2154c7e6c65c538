/* assay mcp: one message a line, on standard input and output. */
#include <unistd.h>

#include "agent/mcp/mcp.h"
#include "base/stream.h"
#include "base/utf8.h"
#include "cli/relay.h"
#include "cli/wiring.h"

/* Reading pauses past either, so that a long script takes bounded memory. */
#define MAX_PENDING 64
#define MAX_UNSENT (16 * MIB)

struct session {
    struct mcp mcp;
    struct mcp_caller caller;
    struct relay input, output;
    struct buf unread;
    bool skipping; /* The rest of a line that is too long. */
    size_t pending;
    bool input_ended, output_ending, output_ended;
    uv_shutdown_t shutdown;
    bool done;
};

static void advance(struct session *session);

static uv_stream_t *stream_of(struct relay *relay)
{
    return (uv_stream_t *)&relay->stream;
}

static void on_written(uv_stream_t *stream, int status)
{
    if (status == 0)
        advance(CONTAINER_OF(stream, struct session, output.stream));
}

/* A write that fails shows as the end of the output. */
static void send_line(struct session *session, struct str line)
{
    stream_write(stream_of(&session->output), (struct str[]){ line, STR("\n") }, 2, on_written);
}

static void on_reply(void *ctx, enum mcp_verdict verdict, struct str reply)
{
    struct session *session = ctx;

    if (verdict != MCP_SILENT)
        send_line(session, reply);
    session->pending--;
    advance(session);
}

static void refuse_long_line(struct session *session)
{
    struct buf reply = { 0 };
    struct err err;

    err_set(&err, ERR_TOO_LARGE, "the message is longer than the limit of %zu MiB",
            MCP_MAX_MESSAGE / MIB);
    mcp_write_refusal(&reply, &err);
    send_line(session, buf_str(&reply));
    buf_free(&reply);
}

static void take_line(struct session *session, struct str line, bool is_whole)
{
    struct str message = str_trim(utf8_skip_bom(line));

    if (!session->skipping && line.len > MCP_MAX_MESSAGE) {
        refuse_long_line(session);
    } else if (!session->skipping && message.len) {
        session->pending++;
        mcp_start(&session->mcp, &session->caller, message, on_reply, session);
    }
    session->skipping = !is_whole;
}

static bool has_room(struct session *session)
{
    return session->pending < MAX_PENDING &&
           uv_stream_get_write_queue_size(stream_of(&session->output)) < MAX_UNSENT;
}

static void take_lines(struct session *session)
{
    struct str rest = buf_str(&session->unread), line, after;

    while (rest.len && has_room(session)) {
        bool is_whole = str_cut(rest, '\n', &line, &after) || session->input_ended;

        if (!is_whole && line.len <= MCP_MAX_MESSAGE)
            break;
        take_line(session, line, is_whole);
        rest = after;
    }
    if (rest.len < session->unread.len)
        buf_drop(&session->unread, session->unread.len - rest.len);
}

static void on_input(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct session *session = CONTAINER_OF(stream, struct session, input.stream);

    if (count < 0)
        session->input_ended = true;
    else
        buf_add(&session->unread, (struct str){ buffer->base, (size_t)count });
    advance(session);
}

static void advance(struct session *session)
{
    take_lines(session);
    if (!session->input_ended && has_room(session))
        uv_read_start(stream_of(&session->input), stream_lend_buffer, on_input);
    else
        uv_read_stop(stream_of(&session->input));
    if (!session->input_ended || session->unread.len || session->pending)
        return;
    if (!session->output_ending)
        uv_shutdown(&session->shutdown, stream_of(&session->output), NULL);
    session->output_ending = true;
    session->done = session->output_ended;
}

static void abandon(void *ctx)
{
    struct session *session = ctx;

    session->input_ended = true;
    session->unread.len = 0;
    mcp_cancel_all(&session->mcp);
    advance(session);
}

static void on_output_end(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct session *session = CONTAINER_OF(stream, struct session, output.stream);

    (void)buffer;
    if (count >= 0)
        return;
    session->output_ending = session->output_ended = true;
    abandon(session);
}

static bool serve(struct session *session, uv_loop_t *loop, struct err *err)
{
    if (!relay_start(&session->input, loop, STDIN_FILENO, err))
        return false;
    bool ok = relay_start(&session->output, loop, STDOUT_FILENO, err);
    if (ok) {
        uv_read_start(stream_of(&session->output), stream_lend_buffer, on_output_end);
        advance(session);
        command_wait(loop, &session->done, abandon, session);
        relay_stop(&session->output);
    }
    relay_stop(&session->input);
    buf_free(&session->unread);
    return ok;
}

/* Unlike other commands it has limits, since a client's model can ask without end. */
static bool open_quota(const struct settings *settings, struct agent *agent, struct err *err)
{
    struct quota_limits limits = { settings->rate_limit, 0, settings->daily_tokens };
    struct awaited awaited = { .err = err };

    agent->quota = quota_open(agent->loop, agent->store, limits, wire_settle, &awaited);
    command_wait(agent->loop, &awaited.done, NULL, NULL);
    return awaited.ok;
}

/* Where `assay serve` would be found with the same settings. */
static struct str page_url(struct settings *settings)
{
    if (settings->public_url)
        return str_of(settings->public_url);
    return arena_printf(&settings->arena, "http://localhost:%u", settings->port);
}

static int run(struct invocation *invocation)
{
    struct settings *settings = &invocation->settings;
    struct agent agent = { 0 };
    struct session session = {
        .caller = { &agent, &account_operator, str_of(settings->source), page_url(settings) },
    };
    struct err err;

    bool ok = wire_agent(invocation, &agent, &err) && open_quota(settings, &agent, &err) &&
              serve(&session, invocation->loop, &err);
    quota_close(agent.quota);
    wire_close_agent(&agent);
    return ok ? EXIT_SUCCESS : command_fail(invocation, &err);
}

const struct command command_mcp = {
    .name = "mcp",
    .summary = "Serves MCP on standard input and output",
    .serves = true,
    .run = run,
};
