#include "cli/relay.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static bool may_retry(void)
{
    return errno == EINTR || errno == EAGAIN;
}

static bool send_all(int fd, struct str bytes)
{
    while (bytes.len) {
        ssize_t count = write(fd, bytes.ptr, bytes.len);

        if (count >= 0)
            bytes = str_from(bytes, (size_t)count);
        else if (may_retry())
            poll(&(struct pollfd){ fd, POLLOUT }, 1, -1);
        else
            return false;
    }
    return true;
}

static void *copy(void *ctx)
{
    struct relay *relay = ctx;
    /* With no events asked for, poll reports only that the far side has gone. */
    struct pollfd ends[] = { { relay->from, POLLIN }, { relay->to } };
    char bytes[64 * KIB];

    for (;;) {
        if (poll(ends, ARRAY_LEN(ends), -1) < 0)
            continue;
        if (ends[1].revents)
            break;
        ssize_t count = read(relay->from, bytes, sizeof(bytes));
        if (count < 0 && may_retry())
            continue;
        if (count <= 0 || !send_all(relay->to, (struct str){ bytes, (size_t)count }))
            break;
    }
    close(relay->own_end);
    return NULL;
}

bool relay_start(struct relay *relay, uv_loop_t *loop, int fd, struct err *err)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return err_sys(err, "make a socket pair");
    relay->own_end = ends[1];
    relay->from = fd == STDIN_FILENO ? fd : relay->own_end;
    relay->to = fd == STDIN_FILENO ? relay->own_end : fd;
    errno = pthread_create(&relay->thread, NULL, copy, relay);
    if (errno) {
        err_sys(err, "start a thread");
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    uv_pipe_init(loop, &relay->stream, 0);
    uv_pipe_open(&relay->stream, ends[0]);
    return true;
}

static void on_closed(uv_handle_t *handle)
{
    *(bool *)handle->data = true;
}

void relay_stop(struct relay *relay)
{
    bool closed = false;

    relay->stream.data = &closed;
    uv_close((uv_handle_t *)&relay->stream, on_closed);
    while (!closed)
        uv_run(relay->stream.loop, UV_RUN_NOWAIT);
    relay->stream.data = NULL;
    pthread_join(relay->thread, NULL);
}
