/* The latest system prompts. Most requests have the same long one, so it is held, hashed and
 * written as JSON once for them all. Private to this module. */
#pragma once

#include "agent/llm/llm.h"

/* A zeroed one is empty and ready. */
struct systems {
    struct llm_system *latest[8];
    size_t next;
};

/* Returns one reference. */
struct llm_system *systems_share(struct systems *systems, struct str text);
void systems_free(struct systems *systems);
