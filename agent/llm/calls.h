/* Makes the calls of a finished draft fit to run and to echo. Private to this module. */
#pragma once

#include "agent/llm/draft.h"

/* Gives each an id of its own and a valid_input, and lists them in the reply. */
void calls_settle(struct draft *draft, struct llm_reply *reply);
