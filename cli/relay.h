/* Standard input and output as streams on the loop. They may be files or terminals, which the loop
 * cannot watch or must leave blocking, so a thread copies each through a socket. */
#pragma once

#include <pthread.h>
#include <uv.h>

#include "base/err.h"

struct relay {
    uv_pipe_t stream;
    pthread_t thread;
    int from, to;
    int own_end;
};

/* The descriptor is standard input, which the stream then yields, or standard output, which gets
 * what is written to it. Reading an output's stream gives its end, once no one reads the output or
 * all was copied after uv_shutdown. */
MUST_USE bool relay_start(struct relay *relay, uv_loop_t *loop, int fd, struct err *err);
/* Blocks until the thread has ended and the stream is closed. */
void relay_stop(struct relay *relay);
