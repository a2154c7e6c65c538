/* One question and its answer, from the store's history to the stored reply. */
#pragma once

#include "agent/auth/quota.h"
#include "agent/source/sources.h"
#include "agent/store/chats.h"
#include "agent/turn/event.h"
#include "agent/turn/prompts.h"

#define TURN_MAX_QUESTION (32 * KIB)

struct turn;

#define APPROVAL_NAMES "never|always|costly"

enum approval {
    APPROVAL_NEVER,
    APPROVAL_ALWAYS,
    APPROVAL_COSTLY,
};

/* What turns run on. It outlives them. */
struct agent {
    uv_loop_t *loop;
    struct sources *sources;
    struct jail *jail;
    struct store *store;
    struct quota *quota;       /* NULL for a command, which has no limits. */
    struct llm *llm;           /* NULL when only verified queries answer. */
    struct semantic *semantic; /* NULL without an embeddings endpoint. */
    struct prompts *prompts;
    unsigned max_steps;
    unsigned context_tokens;
    bool is_private; /* No value from the database reaches the model. */
    bool is_plain;   /* Explore, then query: no informed first request and no checks. */
    enum approval approval;
    double approval_cost; /* What APPROVAL_COSTLY lets pass. */
    bool is_draining;     /* No turn may start. */
};

/* The first source, which for a command is the only one. */
static inline struct source *agent_source(const struct agent *agent)
{
    return sources_find(agent->sources, STR(""), &account_operator, &(struct err){ 0 });
}

/* The flags of enum tool_policy that its settings call for. */
unsigned agent_tool_policy(const struct agent *agent);
/* Given that approval is on. */
bool agent_needs_approval(const struct agent *agent, const struct sql_plan *plan);

/* The user's reply to a request for approval. */
struct turn_decision {
    struct str id;
    bool approved;
    struct str sql; /* The user's own edit; ptr is NULL if there is none. */
    struct str reason;
};

struct turn_request {
    const struct account *account;
    const char *via;    /* See struct actor. */
    struct str source;  /* Its name. Empty for the chat's own, or the account's first. */
    struct str chat_id; /* Empty starts a new chat. */
    struct str question;
    struct str question_id;  /* The client's name for its message; may be empty. */
    bool replaces;           /* See store_new_turn. */
    struct catalog *catalog; /* In place of the source's; may be NULL. */
    /* In place of a question: goes on with the chat's paused turn. */
    const struct turn_decision *decisions;
    size_t decision_count;
};

/* Copies the request. Returns NULL, with no event, if the request is unfit. */
MUST_USE struct turn *turn_start(const struct agent *agent, const struct turn_request *request,
                                 turn_event_cb on_event, void *ctx, struct err *err);
/* Ends the model's stream and any query. TURN_END still follows. */
void turn_cancel(struct turn *turn);

struct store_chat_key turn_chat(const struct turn *turn);
struct lease *turn_lease(const struct turn *turn);
