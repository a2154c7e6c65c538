/* Wires semantic search, and examines it. These block. */
#pragma once

#include "agent/semantic/semantic.h"
#include "cli/command.h"

/* Sets semantic to NULL if no endpoint is configured. Close it whether or not this succeeds. */
MUST_USE bool embeddings_wire(struct invocation *invocation, struct store *store,
                              struct semantic **semantic, struct err *err);
/* Before its store and the sources close. */
void embeddings_close(uv_loop_t *loop, struct semantic *semantic);

/* A finding's code is ERR_NONE if all is well, and ERR_STALE for a warning. */
typedef void (*embeddings_finding_cb)(void *ctx, const char *name, const struct err *finding);

/* Tests the endpoint and each index, if an endpoint is configured. */
void embeddings_examine(struct invocation *invocation, embeddings_finding_cb found, void *ctx);
