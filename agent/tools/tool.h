/* What a tool implements. Private to agent/tools. */
#pragma once

#include "agent/tools/tools.h"
#include "base/json.h"

struct tool_call {
    struct tool_batch *batch;
    struct tool_context *context;
    const struct tool *tool;
    struct llm_call asked;
    const struct err *refusal;
    struct str preface;
    const cJSON *input;
    enum {
        CALL_WAITING,
        CALL_RUNNING,
        CALL_FINISHED
    } state;
    bool failed;
    /* A query's own number; for a chart, that of the result it takes by default. */
    unsigned result_number;
    struct buf statement; /* Of tool_query, as is answered. */
    sql_cb answered;

    /* For the tool to fill. */
    void *op;
    struct buf output;
    struct buf for_model;
    struct sql_result *result; /* Borrowed until tool_finish returns. */
};

struct tool {
    const char *name;
    const char *description;
    const char *schema;
    enum tool_product product;
    unsigned withheld_by; /* Policy flags. */
    unsigned needs;
    /* Leads to one tool_finish, now or later. */
    void (*start)(struct tool_call *call);
    /* NULL for a tool that always finishes inside start. */
    void (*cancel)(struct tool_call *call);
};

/* The schema of an input with these properties and required names, and an explanation. That comes
 * last, because a small model that writes it first copies the tool's description into it. */
#define TOOL_SCHEMA(properties, required)                                                       \
    "{\"type\":\"object\",\"properties\":{" properties ",\"explanation\":{\"type\":\"string\"," \
    "\"description\":\"A few words for the user on what this step does\"}},"                    \
    "\"required\":[" required ",\"explanation\"]}"

extern const struct tool tool_command, tool_search, tool_values, tool_sql, tool_chart,
    tool_question, tool_nearby;

/* NULL, with an error that lists the tools, if the policy offers none of that name. */
const struct tool *tool_find(struct str name, unsigned policy, struct err *err);
void tool_finish(struct tool_call *call, const struct err *err);
/* A required argument. If it is missing or not text, fails the call and returns false. */
MUST_USE bool tool_text_argument(struct tool_call *call, const char *name, struct str *value);
/* Runs a statement through the gateway as the call's op, and audits it. The ctx is the call. */
void tool_query(struct tool_call *call, struct str sql, sql_cb done);
/* An sql_cb that finishes the call in ctx with the result. */
void tool_give_result(void *ctx, struct sql_result *result, const struct err *err);
/* The cancel of a tool whose op is a statement in the gateway. */
void tool_cancel_sql(struct tool_call *call);
