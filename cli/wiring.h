/* Builds the service's parts from the settings. These block, so they belong to start-up. */
#pragma once

#include "agent/turn/turn.h"
#include "cli/command.h"

#define DEFAULT_CATALOG "semantic-catalog"

MUST_USE struct source *wire_source(struct invocation *invocation, struct err *err);
/* The same database with the catalog in this folder; for NULL, a generated one or the demo's. */
MUST_USE struct source *wire_source_with(struct invocation *invocation, const char *folder,
                                         struct err *err);
MUST_USE struct store *wire_store(struct invocation *invocation, struct err *err);
struct jail *wire_jail(struct invocation *invocation);
/* Sets llm to NULL if no model is configured. */
MUST_USE bool wire_model(struct invocation *invocation, struct llm **llm, struct err *err);

/* Fills a zeroed agent. Close it whether or not this succeeds. */
MUST_USE bool wire_agent(struct invocation *invocation, struct agent *agent, struct err *err);
void wire_close_agent(struct agent *agent);

/* The store's file. NULL if it is not one. */
const char *wire_store_path(struct settings *settings);

struct awaited {
    bool done, ok;
    struct err *err;
    struct jail_features features;
};

/* A callback whose ctx is a struct awaited. */
void wire_settle(void *ctx, const struct err *err);

/* These run the loop until they have their answer. */
MUST_USE bool wire_await_source(uv_loop_t *loop, struct source *source, enum source_need need,
                                struct err *err);
/* Starts a worker, to see what confines it. */
MUST_USE bool wire_probe_jail(uv_loop_t *loop, struct jail *jail, struct jail_features *features,
                              struct err *err);
