#include "web/api/elsewhere.h"

#include "agent/store/elsewhere.h"
#include "web/api/ui_stream.h"

#define POLL_MS 100
/* A turn is stored a moment before the end of its stream is relayed. */
#define LAST_PIECE_MS 3000
/* Long enough for a replica to report that the turn's listener has just left. */
#define ABANDONMENT_MS 750

/* Lives in its call's arena. */
struct inquirer {
    struct api_call *call;
    struct store_inquiry inquiry;
    struct timer *timer;
    bool is_asking, client_left, is_streaming;
    bool stopped_here; /* It was a turn of this process after all, such as MCP's. */
    uint64_t started_at, running_at, wrote_at;
    uint64_t first_leased_until;
};

static const struct agent *agent_of(const struct inquirer *inquirer)
{
    return inquirer->call->api->config.agent;
}

/* The caller then ends the call. */
static struct api_call *conclude(struct inquirer *inquirer)
{
    timer_free(inquirer->timer);
    api_leave_place(inquirer->call, PLACE_INQUIRY);
    http_on_abort(inquirer->call->http, NULL, NULL);
    return inquirer->call;
}

static void fail(struct inquirer *inquirer, const struct err *err)
{
    struct api_call *call = conclude(inquirer);
    struct buf ending = { 0 };

    if (!inquirer->is_streaming) {
        api_reply_error(call, err);
        return;
    }
    ui_stream_write_break(&ending, err);
    http_stream_end(call->http, buf_str(&ending));
    buf_free(&ending);
}

void api_reply_stopped(struct api_call *call, bool stopped)
{
    http_reply(call->http, 200, "application/json",
               stopped ? STR("{\"stopped\":true}") : STR("{\"stopped\":false}"));
}

/* These three return true to go on polling. */

static bool pass_stream_on(struct inquirer *inquirer, const struct store_report *report,
                           uint64_t now)
{
    struct http_exchange *http = inquirer->call->http;
    struct err err;

    if (report->stream.len && !inquirer->is_streaming)
        ui_stream_begin(http);
    inquirer->is_streaming |= report->stream.len > 0;
    if (report->stream.len ||
        (inquirer->is_streaming && now - inquirer->wrote_at >= UI_STREAM_HEARTBEAT_MS)) {
        http_stream_write(http, report->stream.len ? report->stream : UI_STREAM_HEARTBEAT);
        inquirer->wrote_at = now;
    }
    if (report->lease.len && !report->stream_ended && now - inquirer->running_at < LAST_PIECE_MS)
        return true;

    if (!inquirer->is_streaming) {
        http_reply(conclude(inquirer)->http, 204, NULL, STR(""));
    } else if (report->stream_ended) {
        http_stream_end(conclude(inquirer)->http, STR(""));
    } else {
        err_set(&err, ERR_UNAVAILABLE, "the server that was answering has gone");
        err_hint(&err, "Reload the chat to see what was stored.");
        fail(inquirer, &err);
    }
    return false;
}

static bool await_stop(struct inquirer *inquirer, const struct store_report *report)
{
    struct err err;

    if (report->is_running && (report->is_stopping || inquirer->stopped_here))
        return true;
    if (!report->is_running) {
        api_reply_stopped(conclude(inquirer), report->lease.len || inquirer->stopped_here);
        return false;
    }
    err_set(&err, ERR_CONFLICT, "another process, such as `assay ask`, is answering in this chat");
    err_hint(&err, "Stop it there.");
    fail(inquirer, &err);
    return false;
}

static bool await_vacancy(struct inquirer *inquirer, const struct store_report *report,
                          uint64_t now)
{
    bool is_attended = report->leased_until != inquirer->first_leased_until &&
                       now - inquirer->started_at >= ABANDONMENT_MS;
    struct err err;

    if (!report->is_running) {
        struct api_call *call = conclude(inquirer);

        call->route->handle(call);
        return false;
    }
    if (store_is_shared(agent_of(inquirer)->store) && (report->is_stopping || !is_attended))
        return true;
    store_chat_is_busy(&err);
    fail(inquirer, &err);
    return false;
}

static bool note_report(struct inquirer *inquirer, const struct store_report *report)
{
    struct store_inquiry *inquiry = &inquirer->inquiry;
    uint64_t now = uv_now(agent_of(inquirer)->loop);

    if (!inquiry->lease.len) {
        inquiry->lease = arena_copy(&inquirer->call->http->arena, report->lease);
        inquirer->first_leased_until = report->leased_until;
        inquirer->started_at = now;
    }
    inquiry->next_piece = report->next_piece;
    if (report->is_running)
        inquirer->running_at = now;
    if (inquiry->wish == STORE_TO_LISTEN)
        return pass_stream_on(inquirer, report, now);
    return inquiry->wish == STORE_TO_STOP ? await_stop(inquirer, report)
                                          : await_vacancy(inquirer, report, now);
}

static void on_client_left(void *ctx)
{
    struct inquirer *inquirer = ctx;

    inquirer->client_left = true;
    if (!inquirer->is_asking)
        http_stream_end(conclude(inquirer)->http, STR(""));
}

static void on_report(void *ctx, const struct store_report *report, const struct err *err)
{
    struct inquirer *inquirer = ctx;

    inquirer->is_asking = false;
    if (inquirer->client_left)
        on_client_left(inquirer);
    else if (err)
        fail(inquirer, err);
    else if (note_report(inquirer, report))
        timer_start(inquirer->timer, POLL_MS);
}

static void ask(void *ctx)
{
    struct inquirer *inquirer = ctx;

    inquirer->is_asking = true;
    store_inquire(agent_of(inquirer)->store, &inquirer->inquiry, on_report, inquirer);
}

static void start(struct api_call *call, struct str chat_id, enum store_wish wish)
{
    struct inquirer *inquirer = ARENA_NEW(&call->http->arena, struct inquirer, 1);
    struct err err;

    if (!api_take_place(call, PLACE_INQUIRY, &err)) {
        api_reply_error(call, &err);
        return;
    }
    inquirer->call = call;
    inquirer->inquiry = (struct store_inquiry){ { chat_id, call->account->id }, wish };
    inquirer->timer = timer_new(agent_of(inquirer)->loop, ask, inquirer);
    inquirer->stopped_here =
        wish == STORE_TO_STOP && leases_stop(agent_of(inquirer)->store, call->account->id, chat_id);
    http_on_abort(call->http, on_client_left, inquirer);
    ask(inquirer);
}

void elsewhere_listen(struct api_call *call)
{
    start(call, call->parameter, STORE_TO_LISTEN);
}

void elsewhere_stop(struct api_call *call)
{
    start(call, call->parameter, STORE_TO_STOP);
}

void elsewhere_take_over(struct api_call *call, struct str chat_id)
{
    start(call, arena_copy(&call->http->arena, chat_id), STORE_TO_TAKE_OVER);
}
