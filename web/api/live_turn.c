#include "web/api/live_turn.h"

#include "agent/turn/answer.h"
#include "base/log.h"
#include "base/map.h"
#include "web/api/elsewhere.h"
#include "web/api/ui_stream.h"

#define MAX_TURNS 10000
#define MAX_LISTENERS 64
#define FOLLOWER_CHECK_MS 1000
/* A write costs more than all else that an event does, and no one reads faster than this. */
#define FLUSH_GAP_MS 25

/* Lives in its call's arena. */
struct listener {
    struct live_turn *live;
    struct api_call *call;
    enum {
        WANTS_STREAM,
        WANTS_ANSWER,
        WANTS_END
    } wants;
    bool has_asked;
    size_t sent;
    void (*then)(struct api_call *call);
    LIST_ENTRY(listener) link;
};

struct live_turn {
    struct api *api;
    struct turn *turn; /* NULL once it has ended. */
    struct store_chat_key chat;
    char *credential; /* The asker's. */
    LIST_ENTRY(live_turn) link;
    LIST_HEAD(, listener) listeners;
    size_t listener_count;

    struct ui_stream stream;
    bool has_begun; /* Until then a failure is a reply of its own, with its status. */
    bool flush_due;
    uint64_t flushed_at;
    struct timer *straggler; /* Sends what was held back, if no later event does. */
    bool keeps_answer;
    struct answer answer;
    struct timer *timer; /* The next heartbeat, or with no listener, the end of the grace. */
};

static struct live_turns *bucket_of(struct api *api, struct store_chat_key chat)
{
    return &api->turns[map_hash(chat.id) % ARRAY_LEN(api->turns)];
}

struct live_turn *live_turn_find(struct api *api, struct store_chat_key chat)
{
    struct live_turn *live;

    LIST_FOREACH(live, bucket_of(api, chat), link) {
        if (str_eq(live->chat.id, chat.id) && str_eq(live->chat.owner, chat.owner))
            return live;
    }
    return NULL;
}

bool live_turn_is_abandoned(const struct live_turn *live)
{
    const struct listener *listener;

    LIST_FOREACH(listener, &live->listeners, link) {
        if (listener->wants != WANTS_END)
            return false;
    }
    return !lease_is_followed(turn_lease(live->turn));
}

void live_turns_stop_revoked(struct api *api)
{
    struct live_turn *live;

    for (size_t i = 0; i < ARRAY_LEN(api->turns); i++) {
        LIST_FOREACH(live, &api->turns[i], link) {
            if (auth_is_revoked(api->config.auth, str_of(live->credential)))
                turn_cancel(live->turn);
        }
    }
}

/* The reply's head goes out with the first of it. */
static struct str unsent(struct listener *listener)
{
    struct str news = str_from(ui_stream_text(&listener->live->stream), listener->sent);

    if (listener->sent == 0)
        ui_stream_begin(listener->call->http);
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
        free(live->credential);
        free(live);
        return;
    }
    live->flushed_at = uv_now(live->api->config.agent->loop);
    timer_stop(live->straggler);
    LIST_FOREACH(listener, &live->listeners, link) {
        if (listener->wants == WANTS_STREAM && live->has_begun)
            http_stream_write(listener->call->http, unsent(listener));
    }
}

/* One write for all the events of a turn of the loop. */
static void flush_soon(void *ctx)
{
    struct live_turn *live = ctx;

    if (!live->flush_due)
        loop_defer(live->api->config.agent->loop, flush, live);
    live->flush_due = true;
}

/* An event that closely follows a write waits for a later one, or for twice the gap. */
static void flush_in_time(struct live_turn *live)
{
    uint64_t waited = uv_now(live->api->config.agent->loop) - live->flushed_at;

    if (waited >= FLUSH_GAP_MS)
        flush_soon(live);
    else
        timer_start(live->straggler, FLUSH_GAP_MS + (FLUSH_GAP_MS - waited));
}

static void on_timer(void *ctx)
{
    struct live_turn *live = ctx;
    struct listener *listener;

    if (live->listener_count == 0) {
        if (live_turn_is_abandoned(live))
            turn_cancel(live->turn);
        else
            timer_start(live->timer,
                        max_size(live->api->config.resume_grace_ms, FOLLOWER_CHECK_MS));
        return;
    }
    LIST_FOREACH(listener, &live->listeners, link) {
        if (listener->sent)
            http_stream_write(listener->call->http, UI_STREAM_HEARTBEAT);
    }
    timer_start(live->timer, UI_STREAM_HEARTBEAT_MS);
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
    listener->call->awaits_own_turn = wanted.has_asked;
    LIST_INSERT_HEAD(&live->listeners, listener, link);
    if (live->listener_count++ == 0)
        timer_start(live->timer, UI_STREAM_HEARTBEAT_MS);
    http_on_abort(wanted.call->http, on_listener_gone, listener);
}

static bool is_busy_elsewhere(const struct live_turn *live, const struct turn_summary *summary)
{
    return !live->has_begun && summary->err.code == ERR_CONFLICT && summary->err.retry_after_s;
}

static void release(struct listener *listener, const struct turn_summary *summary)
{
    struct live_turn *live = listener->live;
    struct buf out = { 0 };

    if (listener->wants == WANTS_END) {
        listener->then(listener->call);
    } else if (is_busy_elsewhere(live, summary) && listener->has_asked) {
        elsewhere_take_over(listener->call, live->chat.id);
    } else if (!live->has_begun) {
        api_reply_error(listener->call, &summary->err);
    } else if (listener->wants == WANTS_STREAM) {
        http_stream_end(listener->call->http, unsent(listener));
    } else {
        answer_write_json(&out, &live->answer, live->chat.id, summary);
        api_reply(listener->call, &out, turn_summary_ok(summary) ? NULL : &summary->err);
    }
}

static void on_event(void *ctx, const struct turn_event *event)
{
    struct live_turn *live = ctx;
    struct listener *listener;

    if (event->type == TURN_START) {
        live->has_begun = true;
        LIST_FOREACH(listener, &live->listeners, link) {
            if (listener->has_asked)
                api_forget_body(listener->call);
        }
    }
    ui_stream_event(&live->stream, event);
    if (live->keeps_answer)
        answer_event(&live->answer, event);
    if (event->type != TURN_END) {
        flush_in_time(live);
        return;
    }

    flush_soon(live);
    if (event->summary->status == TURN_FAILED && !is_busy_elsewhere(live, event->summary))
        log_err(&event->summary->err);
    live->turn = NULL;
    timer_free(live->timer);
    timer_free(live->straggler);
    LIST_REMOVE(live, link);
    live->api->turn_count--;
    for (struct listener *next = LIST_FIRST(&live->listeners); (listener = next);) {
        next = LIST_NEXT(listener, link);
        remove_listener(listener);
        release(listener, event->summary);
    }
}

static bool has_room(struct api *api, struct store_chat_key chat, struct err *err)
{
    if (api->turn_count >= MAX_TURNS)
        return err_set(err, ERR_BUSY, "the server is at its limit of %d running turns", MAX_TURNS);
    return !live_turn_find(api, chat) || store_chat_is_busy(err);
}

static struct str stream_so_far(void *live)
{
    return ui_stream_text(&((struct live_turn *)live)->stream);
}

static bool is_abandoned(void *live)
{
    return live_turn_is_abandoned(live);
}

static const struct lease_host host = { stream_so_far, is_abandoned };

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
    live->credential = mem_strdup(call->credential.ptr);
    lease_set_host(turn_lease(live->turn), &host, live);
    live->timer = timer_new(api->config.agent->loop, on_timer, live);
    live->straggler = timer_new(api->config.agent->loop, flush_soon, live);
    LIST_INSERT_HEAD(bucket_of(api, live->chat), live, link);
    api->turn_count++;
    return live;
}

void live_turn_start_streaming(struct api_call *call, const struct turn_request *request)
{
    struct live_turn *live = start(call, request);

    if (live)
        add_listener(live,
                     (struct listener){ .call = call, .wants = WANTS_STREAM, .has_asked = true });
}

void live_turn_start_answering(struct api_call *call, const struct turn_request *request)
{
    struct live_turn *live = start(call, request);

    if (live) {
        live->keeps_answer = true;
        add_listener(live,
                     (struct listener){ .call = call, .wants = WANTS_ANSWER, .has_asked = true });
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
    add_listener(live, (struct listener){ .call = call, .wants = WANTS_STREAM });
    flush_soon(live);
}

void live_turn_stop(struct live_turn *live, struct api_call *call,
                    void (*then)(struct api_call *call))
{
    add_listener(live, (struct listener){ .call = call, .wants = WANTS_END, .then = then });
    turn_cancel(live->turn);
}
