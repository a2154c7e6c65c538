/* Runs command lines over a catalog snapshot in pooled, confined worker processes. */
#pragma once

#include "base/loop.h"
#include "catalog/snapshot.h"

struct jail;
struct jail_op;

struct jail_features {
    bool seccomp;
    bool namespaces;
    bool landlock;
};

struct jail_config {
    /* Seccomp is always required. With this, a worker without the other two is refused too. */
    bool strict;
    /* Zero gives each of the rest its default. */
    size_t max_workers;
    size_t max_waiting;
    uint64_t timeout_ms; /* For one command line, once a worker has it. */
    uint64_t idle_ms;    /* Until an unused worker is retired. */
    const char *program; /* Must outlive the jail. */
};

struct jail_request {
    struct snapshot *snapshot; /* Seen as /catalog, where every command line starts. */
    struct str user;           /* A worker never serves two users. */
    struct str command;
    /* Of each stream, and never above 32 MiB. Output is cut at the end of a line where it can be.
     */
    size_t max_output;
    bool is_last; /* No command will follow on this snapshot, so its worker is not kept. */
};

struct jail_output {
    struct str out;
    struct str errors;
    int status;
    /* Standard output was cut if it is shorter than total_bytes. */
    uint64_t total_bytes;
    uint64_t total_lines;
    struct jail_features features; /* What confined the worker that ran it. */
};

/* A command that fails or cannot be parsed is an output with a status, as in a shell. An err is a
 * time-out, a cancellation, a full queue, or a worker that died or could not be confined. */
typedef void (*jail_cb)(void *ctx, const struct jail_output *output, const struct err *err);

/* Starts no process until the first command. An empty command line succeeds, so running one
 * probes the jail. */
struct jail *jail_new(uv_loop_t *loop, const struct jail_config *config);
/* Call once every operation has called back. */
void jail_close(struct jail *jail);

struct jail_op *jail_run(struct jail *jail, const struct jail_request *request, jail_cb done,
                         void *ctx);
void jail_cancel(struct jail_op *op);
