#pragma once

#include "web/api/api.h"

/* Refuses new turns, and runs the loop until every request is answered and every turn stored. When
 * the grace period is nearly over, or at another signal, it stops the turns and waits only for
 * them. */
void drain_turns(struct agent *agent, const struct api *api, unsigned grace_ms);
