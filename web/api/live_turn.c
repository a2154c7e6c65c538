#include "web/api/live_turn.h"

#include "agent/turn/answer.h"
#include "base/log.h"
#include "web/api/ui_stream.h"

#define MAX_TURNS 10000
#define MAX_LISTENERS 64
#define HEARTBEAT_MS 15000

/* Lives in its call's arena. */
struct listener {
    struct live_turn *live;
    struct api_call *call;
    enum {
        WANTS_STREAM,
        WANTS_ANSWER,
        WANTS_END
    } wants;
    size_t sent;
    void (*then)(struct api_call *call);
    LIST_ENTRY(listener) link;
};

struct live_turn {
    struct api *api;
    struct turn *turn; /* NULL once it has ended. */
    struct store_chat_key chat;
    LIST_ENTRY(live_turn) link;
    LIST_HEAD(, listener) listeners;
    size_t listener_count;

    struct ui_stream stream;
    bool flush_due;
    bool keeps_answer;
    struct answer answer;
    struct timer *timer; /* The next heartbeat, or with no listener, the end of the grace. */
};

struct live_turn *live_turn_find(struct api *api, struct store_chat_key chat)
{
    struct live_turn *live;

    LIST_FOREACH(live, &api->turns, link) {
        if (str_eq(live->chat.id, chat.id) && str_eq(live->chat.owner, chat.owner))
            return live;
    }
    return NULL;
}

struct str live_turn_message_id(const struct live_turn *live)
{
    return turn_message_id(live->turn);
}

bool live_turn_is_abandoned(const struct live_turn *live)
{
    const struct listener *listener;

    LIST_FOREACH(listener, &live->listeners, link) {
        if (listener->wants != WANTS_END)
            return false;
    }
    return true;
}

static struct str unsent(struct listener *listener)
{
    struct str news = str_from(ui_stream_text(&listener->live->stream), listener->sent);

    listener->sent += news.len;
    return news;
}

static void flush(void *ctx)
{
    struct live_turn *live = ctx;
    struct listener *listener;

    live->flush_due = false;
    if (!live->turn) {
        buf_free(&live->stream.bytes);
        answer_free(&live->answer);
        free(live);
        return;
    }
    LIST_FOREACH(listener, &live->listeners, link) {
        if (listener->wants == WANTS_STREAM)
            http_stream_write(listener->call->http, unsent(listener));
    }
}

/* One write for all the events of a turn of the loop. */
static void flush_soon(struct live_turn *live)
{
    if (!live->flush_due)
        loop_defer(live->api->config.agent->loop, flush, live);
    live->flush_due = true;
}

static void on_timer(void *ctx)
{
    struct live_turn *live = ctx;
    struct listener *listener;

    if (live->listener_count == 0) {
        turn_cancel(live->turn);
        return;
    }
    LIST_FOREACH(listener, &live->listeners, link) {
        if (listener->wants == WANTS_STREAM)
            http_stream_write(listener->call->http, STR(": waiting\n\n"));
    }
    timer_start(live->timer, HEARTBEAT_MS);
}

static void remove_listener(struct listener *listener)
{
    LIST_REMOVE(listener, link);
    listener->live->listener_count--;
    http_on_abort(listener->call->http, NULL, NULL);
}

static void on_listener_gone(void *ctx)
{
    struct listener *listener = ctx;
    struct live_turn *live = listener->live;
    /* Only a stream can be resumed. */
    unsigned grace = listener->wants == WANTS_STREAM ? live->api->config.resume_grace_ms : 0;

    remove_listener(listener);
    /* No one will read this: it only ends the exchange. */
    http_stream_end(listener->call->http, STR(""));
    if (live->listener_count == 0)
        timer_start(live->timer, grace);
}

static void add_listener(struct live_turn *live, struct listener wanted)
{
    struct listener *listener = ARENA_NEW(&wanted.call->http->arena, struct listener, 1);

    *listener = wanted;
    listener->live = live;
    LIST_INSERT_HEAD(&live->listeners, listener, link);
    if (live->listener_count++ == 0)
        timer_start(live->timer, HEARTBEAT_MS);
    http_on_abort(wanted.call->http, on_listener_gone, listener);
}

static void release(struct listener *listener, const struct turn_summary *summary)
{
    struct live_turn *live = listener->live;
    struct buf out = { 0 };

    if (listener->wants == WANTS_STREAM) {
        http_stream_end(listener->call->http, unsent(listener));
    } else if (listener->wants == WANTS_END) {
        listener->then(listener->call);
    } else {
        answer_write_json(&out, &live->answer, live->chat.id, summary);
        api_reply(listener->call, &out, turn_summary_ok(summary) ? NULL : &summary->err);
    }
}

static void on_event(void *ctx, const struct turn_event *event)
{
    struct live_turn *live = ctx;
    struct listener *listener;

    ui_stream_event(&live->stream, event);
    if (live->keeps_answer)
        answer_event(&live->answer, event);
    flush_soon(live);
    if (event->type != TURN_END)
        return;

    if (event->summary->status == TURN_FAILED)
        log_err(&event->summary->err);
    live->turn = NULL;
    timer_free(live->timer);
    LIST_REMOVE(live, link);
    live->api->turn_count--;
    for (struct listener *next = LIST_FIRST(&live->listeners); (listener = next);) {
        next = LIST_NEXT(listener, link);
        remove_listener(listener);
        release(listener, event->summary);
    }
    api_turn_ended(live->api);
}

static bool has_room(struct api *api, struct store_chat_key chat, struct err *err)
{
    if (api->closed)
        return err_set(err, ERR_BUSY, "the server is shutting down");
    if (api->turn_count >= MAX_TURNS)
        return err_set(err, ERR_BUSY, "the server is at its limit of %d running turns", MAX_TURNS);
    if (!live_turn_find(api, chat))
        return true;
    err_set(err, ERR_CONFLICT, "this chat is still answering its last question");
    return err_hint(err, "Wait for it, or stop it.");
}

/* NULL if it has replied with an error. */
static struct live_turn *start(struct api_call *call, const struct turn_request *request)
{
    struct api *api = call->api;
    struct live_turn *live = NEW(struct live_turn);
    struct err err;

    if (has_room(api, (struct store_chat_key){ request->chat_id, call->account->id }, &err))
        live->turn = turn_start(api->config.agent, request, on_event, live, &err);
    if (!live->turn) {
        free(live);
        api_reply_error(call, &err);
        return NULL;
    }
    live->api = api;
    live->chat = turn_chat(live->turn);
    live->timer = timer_new(api->config.agent->loop, on_timer, live);
    LIST_INSERT_HEAD(&api->turns, live, link);
    api->turn_count++;
    return live;
}

void live_turn_start_streaming(struct api_call *call, const struct turn_request *request)
{
    struct live_turn *live = start(call, request);

    if (live)
        live_turn_stream(live, call);
}

void live_turn_start_answering(struct api_call *call, const struct turn_request *request)
{
    struct live_turn *live = start(call, request);

    if (live) {
        live->keeps_answer = true;
        add_listener(live, (struct listener){ .call = call, .wants = WANTS_ANSWER });
    }
}

void live_turn_stream(struct live_turn *live, struct api_call *call)
{
    struct err err;

    if (live->listener_count >= MAX_LISTENERS) {
        err_set(&err, ERR_BUSY, "this turn is at its limit of %d listeners", MAX_LISTENERS);
        api_reply_error(call, &err);
        return;
    }
    http_add_header(call->http, "Cache-Control", STR("no-cache"));
    http_add_header(call->http, "X-Vercel-AI-UI-Message-Stream", STR("v1"));
    http_add_header(call->http, "X-Accel-Buffering", STR("no"));
    http_stream_begin(call->http, "text/event-stream");
    add_listener(live, (struct listener){ .call = call, .wants = WANTS_STREAM });
    flush_soon(live);
}

void live_turn_stop(struct live_turn *live, struct api_call *call,
                    void (*then)(struct api_call *call))
{
    add_listener(live, (struct listener){ .call = call, .wants = WANTS_END, .then = then });
    turn_cancel(live->turn);
}

void live_turn_cancel_all(struct api *api)
{
    struct live_turn *live;

    LIST_FOREACH(live, &api->turns, link)
        turn_cancel(live->turn);
}
