#include "agent/net/multi.h"

#include "base/mem.h"

#define IDLE_CONNECTIONS 64L

struct multi {
    uv_loop_t *loop;
    CURLM *curl;
    struct timer *timer;
    multi_done_cb on_done;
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

static void on_ready(uv_poll_t *watcher, int status, int events)
{
    uv_os_fd_t fd;

    uv_fileno((uv_handle_t *)watcher, &fd);
    /* After an error libcurl must still read: a server may answer, then reset the connection. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    act(watcher->data, fd,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_watcher_closed(uv_handle_t *watcher)
{
    free(watcher);
}

static int on_socket_change(CURL *easy, curl_socket_t fd, int wanted, void *ctx, void *assigned)
{
    struct multi *multi = ctx;
    uv_poll_t *watcher = assigned;

    (void)easy;
    if (wanted == CURL_POLL_REMOVE) {
        if (watcher)
            uv_close((uv_handle_t *)watcher, on_watcher_closed);
        return 0;
    }
    if (!watcher) {
        watcher = NEW(uv_poll_t);
        if (uv_poll_init_socket(multi->loop, watcher, fd) < 0) {
            /* Failing here would end every transfer; this one alone times out instead. */
            free(watcher);
            return 0;
        }
        watcher->data = multi;
        curl_multi_assign(multi->curl, fd, watcher);
    }
    uv_poll_start(watcher,
                  (wanted & CURL_POLL_IN ? UV_READABLE : 0) |
                      (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0),
                  on_ready);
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
