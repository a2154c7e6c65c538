#include "agent/net/multi.h"

#include <stdbool.h>
#include <sys/ioctl.h>

#include "base/mem.h"

#define IDLE_CONNECTIONS 64L
#define NO_BODY UINT64_MAX

struct multi {
    uv_loop_t *loop;
    CURLM *curl;
    struct timer *timer;
    multi_done_cb on_done;
    /* The least of the transfers that the read under way has served: HTTP/2 shares a socket. */
    uint64_t patience_ms;
};

struct watcher {
    uv_poll_t poll; /* Stopped during a rest. */
    struct multi *multi;
    curl_socket_t fd;
    int events;
    struct timer *rest;
    uint64_t body_at;
};

static void act(struct multi *multi, curl_socket_t fd, int events)
{
    int count;
    const CURLMsg *message;

    curl_multi_socket_action(multi->curl, fd, events, &count);
    while ((message = curl_multi_info_read(multi->curl, &count)))
        multi->on_done(message->easy_handle, message->data.result);
}

static void on_due(void *ctx)
{
    act(ctx, CURL_SOCKET_TIMEOUT, 0);
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void watch(struct watcher *watcher)
{
    timer_stop(watcher->rest);
    uv_poll_start(&watcher->poll, watcher->events, on_ready);
}

static bool has_unread_bytes(const struct watcher *watcher)
{
    int count;

    return ioctl(watcher->fd, FIONREAD, &count) < 0 || count > 0;
}

/* Waking for a piece of a stream costs more than handling it, so a socket on which pieces come fast
 * rests between reads. 0 for no rest. */
static uint64_t choose_rest_ms(struct watcher *watcher, bool has_rested)
{
    uint64_t now = uv_now(watcher->multi->loop);
    uint64_t patience = watcher->multi->patience_ms;

    if (patience == NO_BODY)
        return 0;
    bool comes_fast = has_rested || now - watcher->body_at < patience;
    watcher->body_at = now;
    return comes_fast && watcher->events == UV_READABLE && !has_unread_bytes(watcher) ? patience
                                                                                      : 0;
}

static void serve(struct watcher *watcher, int events)
{
    struct multi *multi = watcher->multi;

    multi->patience_ms = NO_BODY;
    act(multi, watcher->fd,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
    if (uv_is_closing((uv_handle_t *)&watcher->poll))
        return;

    bool is_watched = uv_is_active((uv_handle_t *)&watcher->poll);
    uint64_t rest_ms = choose_rest_ms(watcher, !is_watched);
    if (rest_ms) {
        if (is_watched)
            uv_poll_stop(&watcher->poll);
        timer_start(watcher->rest, rest_ms);
    } else if (!is_watched) {
        watch(watcher);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    /* After an error libcurl must still read: a server may answer, then reset the connection. */
    serve(poll->data, status < 0 ? UV_READABLE | UV_WRITABLE : events);
}

static void on_rested(void *watcher)
{
    serve(watcher, UV_READABLE);
}

static void on_watcher_closed(uv_handle_t *poll)
{
    free(poll->data);
}

static struct watcher *watcher_new(struct multi *multi, curl_socket_t fd)
{
    struct watcher *watcher = NEW(struct watcher);

    if (uv_poll_init_socket(multi->loop, &watcher->poll, fd) < 0) {
        free(watcher);
        return NULL;
    }
    watcher->poll.data = watcher;
    watcher->multi = multi;
    watcher->fd = fd;
    watcher->rest = timer_new(multi->loop, on_rested, watcher);
    curl_multi_assign(multi->curl, fd, watcher);
    return watcher;
}

static int on_socket_change(CURL *easy, curl_socket_t fd, int wanted, void *ctx, void *assigned)
{
    struct watcher *watcher = assigned;

    (void)easy;
    if (wanted == CURL_POLL_REMOVE) {
        if (watcher) {
            timer_free(watcher->rest);
            uv_close((uv_handle_t *)&watcher->poll, on_watcher_closed);
        }
        return 0;
    }
    /* Failing here would end every transfer; this one alone times out instead. */
    if (!watcher && !(watcher = watcher_new(ctx, fd)))
        return 0;
    watcher->events =
        (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0);
    watch(watcher);
    return 0;
}

static int on_timer_change(CURLM *curl, long ms, void *ctx)
{
    struct multi *multi = ctx;

    (void)curl;
    if (ms < 0)
        timer_stop(multi->timer);
    else
        timer_start(multi->timer, (uint64_t)ms);
    return 0;
}

struct multi *multi_new(uv_loop_t *loop, multi_done_cb on_done)
{
    struct multi *multi = NEW(struct multi);

    /* Never undone, since an abandoned name lookup may outlive the client. */
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(multi->curl = curl_multi_init()))
        abort();
    multi->loop = loop;
    multi->timer = timer_new(loop, on_due, multi);
    multi->on_done = on_done;
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERFUNCTION, on_timer_change);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERDATA, multi);
    curl_multi_setopt(multi->curl, CURLMOPT_MAXCONNECTS, IDLE_CONNECTIONS);
    return multi;
}

void multi_free(struct multi *multi)
{
    if (!multi)
        return;
    curl_multi_cleanup(multi->curl);
    timer_free(multi->timer);
    free(multi);
}

void multi_add(struct multi *multi, CURL *easy)
{
    curl_multi_add_handle(multi->curl, easy);
}

void multi_remove(struct multi *multi, CURL *easy)
{
    curl_multi_remove_handle(multi->curl, easy);
}

void multi_note_body(struct multi *multi, uint64_t patience_ms)
{
    multi->patience_ms = min_size(multi->patience_ms, patience_ms);
}
