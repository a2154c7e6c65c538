/* Who may use the service, and how much, built from the settings. These run the loop until the
 * store has answered. */
#pragma once

#include "cli/command.h"
#include "web/api/api.h"

/* For a command, which no rule about the last administrator binds. */
MUST_USE struct auth *access_open_for_command(struct invocation *invocation, struct store *store,
                                              struct err *err);

/* Sets the agent's quota, and the config's auth and proxies. Close them whether or not this
 * succeeds, and before the store. */
MUST_USE bool access_open(struct invocation *invocation, struct agent *agent,
                          struct api_config *config, struct err *err);
void access_close(struct agent *agent, struct api_config *config);
