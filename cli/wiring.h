/* Builds the service's parts from the settings. These block, so they belong to start-up. */
#pragma once

#include "agent/turn/turn.h"
#include "cli/command.h"
#include "cli/source_wiring.h"

/* Assay's folder under an XDG base folder, or NULL if there is no home. */
const char *wire_own_folder(struct arena *arena, const char *variable, const char *in_home);

MUST_USE struct store *wire_store(struct invocation *invocation, struct err *err);
struct jail *wire_jail(struct invocation *invocation);
/* Sets llm to NULL if no model is configured. */
MUST_USE bool wire_model(struct invocation *invocation, struct llm **llm, struct err *err);

/* Fills a zeroed agent. Close it whether or not this succeeds. */
MUST_USE bool wire_agent(struct invocation *invocation, struct agent *agent, struct err *err);
/* The same, but its chats live in memory. It still sees the edits, connections and semantic indexes
 * of the store, if there is one. */
MUST_USE bool wire_forgetful_agent(struct invocation *invocation, struct agent *agent,
                                   struct err *err);
void wire_close_agent(struct agent *agent);

/* The store's file. NULL if it is not one. */
const char *wire_store_path(struct settings *settings);

struct awaited {
    bool done, ok;
    struct err *err;
};

/* A callback whose ctx is a struct awaited. */
void wire_settle(void *ctx, const struct err *err);

/* Runs the loop until it has its answer. */
MUST_USE bool wire_await_source(uv_loop_t *loop, struct source *source, enum source_need need,
                                struct err *err);

/* Starts a worker, to see what confines it. Other work may go on until it is awaited. */
struct jail_probe {
    uv_loop_t *loop;
    struct jail *jail;
    struct awaited awaited;
    struct jail_features features;
    struct err err;
};

void wire_start_jail_probe(struct invocation *invocation, struct jail_probe *probe);
/* Call once for each start. Leaves the features, or if false the err, in the probe. */
bool wire_await_jail_probe(struct jail_probe *probe);
