/* What the service and a worker say to each other, as base/wire.h messages.
 *
 *   greeting  u32 layers, str why it could not be confined (empty if it was)
 *   request   u32 max_output, str command line
 *   reply     u32 status, u64 total bytes, u64 total lines, str output, str errors
 *
 * The greeting comes first, so it is written before the worker has read anything untrusted. */
#pragma once

#include "base/macros.h"

enum jail_layer {
    JAIL_SECCOMP = 1,
    JAIL_NAMESPACES = 2,
    JAIL_LANDLOCK = 4,
};

#define JAIL_MAX_COMMAND (64 * KIB)
#define JAIL_MAX_OUTPUT (32 * MIB)
/* Over a worker's whole life. The pool retires a worker before it gets there. */
#define JAIL_CPU_SECONDS 120
