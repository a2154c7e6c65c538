/* The one registry of tools, and the running of a reply's calls. */
#pragma once

#include "agent/llm/llm.h"
#include "agent/source/source.h"
#include "agent/tools/outline.h"
#include "sandbox/jail.h"

#define TOOLS_MAX_CALLS 32

/* What the calls of one turn share. It outlives them. */
struct tool_context {
    uv_loop_t *loop;
    struct source *source;
    struct catalog *catalog; /* The turn's own revision. */
    struct jail *jail;
    struct str user;
    struct outlines results; /* Of the whole chat. */
};

enum tool_product {
    TOOL_MAKES_TEXT,
    TOOL_MAKES_RESULT,
    TOOL_MAKES_CHART,
};

struct tool_outcome {
    const struct err *err; /* NULL on success. */
    enum tool_product product;
    struct str output;    /* On success: JSON for the user, with every row. */
    struct str for_model; /* Bounded text, also on failure. */
    struct sql_result *result;
    unsigned result_number;
};

struct tool_batch;

struct tool_handlers {
    /* Once for each call, in the order that they finish. */
    void (*on_outcome)(void *ctx, size_t index, const struct tool_outcome *outcome);
    /* One result for each call, in the order of the calls. */
    void (*on_done)(void *ctx, const struct llm_tool_result *results, size_t count);
};

/* The tools as a model is told of them. */
const struct llm_tool *tools_list(size_t *count);

/* Runs the calls concurrently, except that a chart waits for the queries before it. Copies them.
 * Given a refusal, it runs none and fails each with that error. */
struct tool_batch *tools_run(struct tool_context *context, const struct llm_call *calls,
                             size_t count, const struct err *refusal,
                             const struct tool_handlers *handlers, void *ctx);
/* Unfinished calls fail with ERR_CANCELLED. */
void tools_cancel(struct tool_batch *batch);
