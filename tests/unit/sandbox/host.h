/* Starts programs as they would start on other kinds of host. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum host_policy {
    HOST_AS_IT_IS,
    HOST_DENIES_NAMESPACES,    /* Docker's default profile. */
    HOST_DENIES_CAPABILITIES,  /* Ubuntu 24.04: the namespace is granted, and mounting fails. */
    HOST_KILLS_FOR_MOUNTING,   /* systemd's SystemCallFilter. */
    HOST_LACKS_LANDLOCK,       /* gVisor, or an older kernel. */
    HOST_DENIES_WRITABLE_CODE, /* systemd's MemoryDenyWriteExecute, which rules out a JIT. */
    HOST_DENIES_FILTERS,       /* It has seccomp, but will load nothing. */
    HOST_DENIES_SECCOMP,
};

struct host {
    enum host_policy policy;
    bool as_root;
};

/* Runs argv[0] from beside this program, with shared_fd as CHILD_SHARED_FD. Its standard input and
 * output are the other end of channel. */
pid_t host_start(struct host host, char *const *argv, int shared_fd, int *channel);
/* The exit status, or minus the signal that killed it. */
int host_wait(pid_t pid);
/* The layers that a worker should get there, found without the worker's own code. */
unsigned host_layers(struct host host);
