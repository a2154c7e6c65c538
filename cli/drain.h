#pragma once

#include "agent/turn/turn.h"

/* Refuses new turns, and runs the loop until those that are running have been stored. They are
 * stopped when the grace period is nearly over, or at another signal. */
void drain_turns(struct agent *agent, unsigned grace_ms);
