/* What differs when Assay is a container's own process. */
#pragma once

#include "cli/command.h"

/* With the container setting, fails unless all that must outlive the instance is set: the store,
 * and to serve, the token and the key as well. */
MUST_USE bool container_check(const struct invocation *invocation, struct err *err);

/* The kernel drops a signal that process 1 has no handler for. This makes SIGINT and SIGTERM end
 * it as they end any other, until a command takes them over. */
void container_obey_signals(void);
