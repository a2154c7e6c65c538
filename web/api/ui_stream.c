#include "web/api/ui_stream.h"

#include "base/json_write.h"

#define DONE "data: [DONE]\n\n"

static void begin_chunk(struct buf *out, const char *type)
{
    buf_puts(out, "data: {");
    json_put_text(out, "type", type);
}

static void end_chunk(struct buf *out)
{
    buf_puts(out, "}\n\n");
}

static void close_delta(struct ui_stream *stream)
{
    if (stream->delta_is_open) {
        buf_putc(&stream->bytes, '"');
        end_chunk(&stream->bytes);
    }
    stream->delta_is_open = false;
}

static void begin_prose_chunk(struct ui_stream *stream, const struct turn_event *event,
                              const char *stage)
{
    buf_printf(&stream->bytes, "data: {\"type\":\"%s-%s\",\"id\":\"%u\"",
               event->is_reasoning ? "reasoning" : "text", stage, event->block);
}

static void add_delta(struct ui_stream *stream, const struct turn_event *event)
{
    if (!stream->delta_is_open) {
        begin_prose_chunk(stream, event, "delta");
        json_put_raw(&stream->bytes, "delta", STR("\""));
    }
    stream->delta_is_open = true;
    json_write_escaped(&stream->bytes, event->delta);
}

static void begin_outcome(struct buf *out, const struct turn_event *event)
{
    const struct tool_outcome *outcome = event->outcome;

    begin_chunk(out, event->call->rejected ? "tool-output-denied"
                     : outcome->err        ? "tool-output-error"
                                           : "tool-output-available");
    json_put_str(out, "toolCallId", event->call->id);
    if (!outcome->err)
        json_put_raw(out, "output", outcome->output);
    else if (!event->call->rejected)
        json_put_str(out, "errorText", outcome->output);
}

static void begin_failure(struct buf *out, const struct err *err, bool was_stopped)
{
    struct buf reason = { 0 };

    err_write_text(&reason, err);
    begin_chunk(out, was_stopped ? "abort" : "error");
    json_put_str(out, was_stopped ? "reason" : "errorText", buf_str(&reason));
    buf_free(&reason);
}

/* A client applies nothing after an error or an abort, so the metadata goes before those. */
static void begin_ending(struct buf *out, const struct turn_summary *summary)
{
    begin_chunk(out, turn_summary_ok(summary) ? "finish" : "message-metadata");
    json_key(out, "messageMetadata");
    turn_summary_write_metadata(out, summary);
    if (turn_summary_ok(summary)) {
        json_put_text(out, "finishReason", summary->approval_count ? "tool-calls" : "stop");
        return;
    }
    end_chunk(out);
    begin_failure(out, &summary->err, summary->status == TURN_STOPPED);
}

void ui_stream_event(struct ui_stream *stream, const struct turn_event *event)
{
    struct buf *out = &stream->bytes;

    if (event->type != TURN_PROSE)
        close_delta(stream);
    switch (event->type) {
    case TURN_START:
        begin_chunk(out, "start");
        json_put_str(out, "messageId", event->message_id);
        break;
    case TURN_STEP_START:
        begin_chunk(out, "start-step");
        break;
    case TURN_PROSE_START:
        begin_prose_chunk(stream, event, "start");
        break;
    case TURN_PROSE:
        add_delta(stream, event);
        return;
    case TURN_PROSE_END:
        begin_prose_chunk(stream, event, "end");
        break;
    case TURN_CALL:
        begin_chunk(out, "tool-input-available");
        json_put_str(out, "toolCallId", event->call->id);
        json_put_str(out, "toolName", event->call->name);
        json_put_raw(out, "input", event->call->input);
        break;
    case TURN_SUPERSEDED:
        /* Not reset-step, which version 6 of the client rejects. */
        begin_chunk(out, "data-superseded");
        json_put_raw(out, "data", STR("{}"));
        break;
    case TURN_APPROVAL_REQUEST:
        begin_chunk(out, "tool-approval-request");
        json_put_str(out, "approvalId", event->call->approval_id);
        json_put_str(out, "toolCallId", event->call->id);
        break;
    case TURN_OUTCOME:
        begin_outcome(out, event);
        break;
    case TURN_STEP_END:
        begin_chunk(out, "finish-step");
        break;
    case TURN_END:
        begin_ending(out, event->summary);
        break;
    }
    end_chunk(out);
    if (event->type == TURN_END)
        buf_puts(out, DONE);
}

struct str ui_stream_text(struct ui_stream *stream)
{
    close_delta(stream);
    return buf_str(&stream->bytes);
}

void ui_stream_begin(struct http_exchange *http)
{
    /* A proxy that compressed the stream would hold its events back. */
    http->caching = "no-store, no-transform";
    http_add_header(http, "X-Vercel-AI-UI-Message-Stream", STR("v1"));
    http_add_header(http, "X-Accel-Buffering", STR("no"));
    http_stream_begin(http, "text/event-stream");
}

void ui_stream_write_break(struct buf *out, const struct err *err)
{
    begin_failure(out, err, false);
    end_chunk(out);
    buf_puts(out, DONE);
}
