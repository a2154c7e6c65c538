/* Sorts the content of a server that leaves the model's markup in it: a leading <think> block is
 * reasoning, and a call written as text is a call. Private to this module. */
#pragma once

#include "agent/llm/draft.h"

/* Prose is passed on at once. From anything that looks like a call, the rest is held. */
void content_add(struct draft *draft, struct str delta);
void content_finish(struct draft *draft);
