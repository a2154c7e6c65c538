/* The one registry of tools, and the running of a reply's calls. */
#pragma once

#include "agent/llm/llm.h"
#include "agent/semantic/semantic.h"
#include "agent/store/audit.h"
#include "agent/tools/outline.h"
#include "sandbox/jail.h"

#define TOOL_SQL "executeSQL"

#define TOOLS_MAX_CALLS 32
#define TOOLS_MAX_COUNT 8

/* Flags that narrow what a model is offered and told. */
enum tool_policy {
    TOOLS_PRIVATE = 1,   /* No value from the database reaches it. */
    TOOLS_APPROVED = 2,  /* Its queries may need approval, so no tool composes one for it. */
    TOOLS_PLAIN = 4,     /* No search, asking back or checks: a baseline to measure against. */
    TOOLS_SEES_ALL = 8,  /* Its prompt holds the whole catalog, so a search finds nothing new. */
    TOOLS_OUTSIDE = 64,  /* It is an MCP client: it has its own user, and gets whole results. */
    TOOLS_INDEXED = 128, /* Some column can be searched by meaning. */
};

/* What the calls of one turn share. It outlives them. */
struct tool_context {
    uv_loop_t *loop;
    struct source *source;
    struct catalog *catalog; /* The turn's own revision. */
    struct jail *jail;
    struct semantic *semantic; /* NULL without an embeddings endpoint. */
    struct str user;           /* The account's id. */
    struct actor actor;
    unsigned policy;
    struct outlines results; /* Of the whole chat. */
    size_t result_bytes;     /* Of this turn's results, as JSON. */
};

enum tool_product {
    TOOL_MAKES_TEXT,
    TOOL_MAKES_RESULT,
    TOOL_MAKES_CHART,
    TOOL_MAKES_QUESTION, /* For the user, whose reply is the next turn. */
};

struct tool_outcome {
    const struct err *err; /* NULL on success. */
    enum tool_product product;
    struct str output;    /* For the user: JSON with every row, or the error in words. */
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

struct tool_request {
    struct llm_call call;
    const struct err *refusal; /* If set, the call is not run, and fails with this. */
    struct str preface;        /* Told to the model before the outcome. */
};

/* Fills list with the tools that the policy offers, and returns how many. */
size_t tools_list(unsigned policy, struct llm_tool list[TOOLS_MAX_COUNT]);

/* Runs the calls concurrently, except that a chart waits for the queries before it. Copies them. */
struct tool_batch *tools_run(struct tool_context *context, const struct tool_request *requests,
                             size_t count, const struct tool_handlers *handlers, void *ctx);
/* Unfinished calls fail with ERR_CANCELLED. */
void tools_cancel(struct tool_batch *batch);
