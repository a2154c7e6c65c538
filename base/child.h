/* A helper process that exchanges base/wire.h messages over its standard input and output. It
 * starts with an empty environment, default signals and a process group of its own. */
#pragma once

#include <uv.h>

#include "base/err.h"
#include "base/wire.h"

#define CHILD_SHARED_FD 3

struct child;

struct child_options {
    /* A file beside this program, or in ../libexec/assay. */
    const char *program;
    /* NULL-terminated, without the program's name; may be NULL. */
    const char *const *args;
    /* If above 0, the child gets this descriptor as CHILD_SHARED_FD. */
    int shared_fd;
    /* A longer message kills the child. */
    size_t max_message;
    void (*on_message)(void *ctx, struct wire_reader *message);
    /* The child died by itself or broke the protocol; how reads like "was killed by SIGSYS". The
     * owner still calls child_close, here or later. */
    void (*on_exit)(void *ctx, const char *how);
    void *ctx;
};

/* Call on the loop's thread: a parent-death signal follows the thread that spawned. */
MUST_USE struct child *child_spawn(uv_loop_t *loop, const struct child_options *options,
                                   struct err *err);
/* Sends a message started with wire_begin. A failure shows as on_exit. */
void child_send(struct child *child, struct buf *message);
/* Kills, reaps and frees it. No callback follows. May be called from either callback. */
void child_close(struct child *child);
