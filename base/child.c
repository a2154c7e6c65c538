#include "base/child.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/stream.h"

#define READ_SIZE (320 * KIB)

struct child {
    uv_pipe_t channel;
    uv_signal_t watcher; /* SIGCHLD works where pidfds do not, as under gVisor. */
    int open_handles;
    pid_t pid; /* 0 once reaped. */
    bool closed;
    const char *fault; /* Why we killed it. */
    struct buf incoming;
    struct child_options options;
};

static const char *find_program(struct arena *arena, const char *program, struct err *err)
{
    char folder[PATH_MAX];
    size_t size = sizeof(folder);

    if (uv_exepath(folder, &size) < 0) {
        err_set(err, ERR_INTERNAL, "cannot locate %s: /proc is not mounted", program);
        return NULL;
    }
    *strrchr(folder, '/') = '\0';

    const char *beside = arena_printf(arena, "%s/%s", folder, program).ptr;
    const char *installed = arena_printf(arena, "%s/../libexec/assay/%s", folder, program).ptr;
    if (access(beside, F_OK) == 0)
        return beside;
    if (access(installed, F_OK) == 0)
        return installed;
    err_set(err, ERR_INTERNAL, "the helper program %s is missing", beside);
    err_hint(err, "Keep assay-jail, assay-sqlite and assay-xlsx beside assay, or in "
                  "../libexec/assay.");
    return NULL;
}

/* posix_spawn, because uv_spawn forks, which holds the loop longer the larger we are. */
static int spawn(pid_t *pid, char **argv, int channel, int shared_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO);
    if (shared_fd > 0)
        posix_spawn_file_actions_adddup2(&actions, shared_fd, CHILD_SHARED_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHILD_SHARED_FD + (shared_fd > 0));

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* Its own group, so that Ctrl-C reaches the service alone and the service winds it down. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    int error = posix_spawn(pid, argv[0], &actions, &attributes, argv, (char *[]){ NULL });
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns our end of the channel, or -1. */
static int start_process(const struct child_options *options, pid_t *pid, struct err *err)
{
    struct arena arena = { 0 };
    int ends[2] = { -1, -1 };
    char **argv = NULL;
    size_t argc = 0;
    const char *path = find_program(&arena, options->program, err);

    if (!path)
        goto out;
    *ARENA_PUSH(&arena, argv, argc) = (char *)path;
    for (const char *const *arg = options->args; arg && *arg; arg++)
        *ARENA_PUSH(&arena, argv, argc) = (char *)*arg;
    *ARENA_PUSH(&arena, argv, argc) = NULL;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        err_sys(err, "start %s", path);
        goto out;
    }
    errno = spawn(pid, argv, ends[1], options->shared_fd);
    if (errno) {
        err_sys(err, "start %s", path);
        close(ends[0]);
        ends[0] = -1;
    }
    close(ends[1]);
out:
    arena_free(&arena);
    return ends[0];
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct child *child = handle->data;

    if (--child->open_handles == 0) {
        buf_free(&child->incoming);
        free(child);
    }
}

static void kill_child(struct child *child, const char *fault)
{
    uv_read_stop((uv_stream_t *)&child->channel);
    child->fault = fault;
    if (child->pid)
        kill(child->pid, SIGKILL);
}

static void deliver(struct child *child)
{
    struct wire_reader pending = { .rest = buf_str(&child->incoming) };

    while (!child->closed && pending.rest.len >= WIRE_HEADER_LEN) {
        struct wire_reader next = pending;
        uint32_t length = wire_get_u32(&next);

        if (length > child->options.max_message) {
            kill_child(child, "sent a reply past its size limit");
            return;
        }
        if (next.rest.len < length)
            break;
        pending.rest = str_from(next.rest, length);
        next.rest.len = length;
        child->options.on_message(child->options.ctx, &next);
    }
    buf_drop(&child->incoming, child->incoming.len - pending.rest.len);
    if (child->incoming.len == 0)
        buf_free(&child->incoming);
}

static void lend_buffer(uv_handle_t *channel, size_t suggested, uv_buf_t *buffer)
{
    struct buf *incoming = &((struct child *)channel->data)->incoming;

    (void)suggested;
    *buffer = uv_buf_init(buf_reserve(incoming, READ_SIZE), READ_SIZE);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct child *child = stream->data;

    (void)buffer;
    if (count < 0) {
        kill_child(child, NULL);
        return;
    }
    child->incoming.len += (size_t)count;
    deliver(child);
}

/* Its last words may still be in the channel when the signal arrives. */
static void read_remains(struct child *child)
{
    uv_handle_t *channel = (uv_handle_t *)&child->channel;
    uv_os_fd_t fd;
    uv_buf_t buffer;

    while (!child->closed && !child->fault && uv_fileno(channel, &fd) == 0) {
        lend_buffer(channel, 0, &buffer);

        ssize_t count = recv(fd, buffer.base, buffer.len, MSG_DONTWAIT);
        if (count <= 0)
            return;
        on_read((uv_stream_t *)channel, count, &buffer);
    }
}

static void on_sigchld(uv_signal_t *watcher, int number)
{
    struct child *child = watcher->data;
    char how[64];
    int status;

    (void)number;
    if (waitpid(child->pid, &status, WNOHANG) != child->pid)
        return;
    child->pid = 0;
    uv_close((uv_handle_t *)watcher, on_handle_closed);
    read_remains(child);
    if (child->closed)
        return;
    if (WIFSIGNALED(status)) {
        const char *name = sigabbrev_np(WTERMSIG(status));

        snprintf(how, sizeof(how), "was killed by SIG%s", name ? name : "RT");
    } else {
        snprintf(how, sizeof(how), "exited with status %d", WEXITSTATUS(status));
    }
    child->options.on_exit(child->options.ctx, child->fault ? child->fault : how);
}

struct child *child_spawn(uv_loop_t *loop, const struct child_options *options, struct err *err)
{
    struct child *child = NEW(struct child);

    child->options = *options;
    child->watcher.data = child->channel.data = child;
    child->open_handles = 1;
    /* Watch first: the child may exit before posix_spawn returns. */
    uv_signal_init(loop, &child->watcher);
    uv_signal_start(&child->watcher, on_sigchld, SIGCHLD);

    int fd = start_process(options, &child->pid, err);
    if (fd < 0) {
        uv_close((uv_handle_t *)&child->watcher, on_handle_closed);
        return NULL;
    }
    child->open_handles++;
    uv_pipe_init(loop, &child->channel, 0);
    uv_pipe_open(&child->channel, fd);
    uv_read_start((uv_stream_t *)&child->channel, lend_buffer, on_read);
    return child;
}

void child_send(struct child *child, struct buf *message)
{
    struct str bytes = wire_end(message);

    if (!stream_write((uv_stream_t *)&child->channel, &bytes, 1, NULL))
        kill_child(child, NULL);
}

void child_close(struct child *child)
{
    if (!child)
        return;
    child->closed = true;
    kill_child(child, NULL);
    uv_close((uv_handle_t *)&child->channel, on_handle_closed);
}
