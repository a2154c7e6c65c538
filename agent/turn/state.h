/* A running turn. Private to agent/turn. */
#pragma once

#include "agent/turn/record.h"
#include "agent/turn/turn.h"
#include "base/map.h"

/* The provider's side of a chat. */
struct conversation {
    struct buf system;
    struct str key;        /* See store_answer. */
    struct buf transcript; /* The earlier turns', then from own_start this turn's. */
    size_t own_start;
    struct str earlier_key;
    struct buf recaps; /* The earlier turns in plain words, for a fresh start. */
    bool shortened;
};

typedef void (*turn_calls_cb)(struct turn *turn, const struct llm_tool_result *results,
                              size_t count);

struct turn {
    const struct agent *agent;
    turn_event_cb on_event;
    void *ctx;
    struct arena arena;

    struct store_new_turn asked;
    struct store_answer stored;
    struct turn_summary summary;
    struct record record;
    struct tool_context tools;
    size_t earlier_results;

    /* At most one of these is set. While the store works, none is. */
    struct source_op *preparing;
    struct llm_op *asking;
    struct tool_batch *running;
    bool cancelled;

    bool in_step;
    enum {
        NO_PROSE,
        IN_TEXT,
        IN_REASONING
    } prose;
    unsigned blocks;
    struct turn_call *calls; /* Of the running batch. */
    struct map call_ids;
    turn_calls_cb calls_done;
    struct err call_failure; /* The batch's first, or one that says the database is down. */

    struct conversation conversation;
    bool answering;  /* The model has been told that this round is its last. */
    unsigned lapses; /* Replies in a row that were empty or cut short. */

    const struct catalog_query *verified;
};

/* turn.c */
/* Stores the turn and ends it. The error is NULL if it is complete. */
void turn_finish(struct turn *turn, const struct err *err);

/* steps.c */
void turn_emit(struct turn *turn, struct turn_event event);
void turn_begin_step(struct turn *turn);
void turn_end_step(struct turn *turn);
void turn_say(struct turn *turn, struct str text, bool is_reasoning);
void turn_run_calls(struct turn *turn, const struct llm_call *calls, size_t count,
                    const struct err *refusal, turn_calls_cb done);

/* conversation.c */
void conversation_recall(struct turn *turn, const struct store_chat *chat);
/* Adds the question, once the source is ready. */
void conversation_open(struct turn *turn);
/* Adds one of the prompts as the user's message. */
void conversation_prompt(struct turn *turn, const char *file);
/* Starts afresh from recaps, to fit the model's context. False if that would not shorten it. */
bool conversation_shorten(struct turn *turn);
/* Fills in the transcript fields of turn->stored. */
void conversation_close(struct turn *turn);
void conversation_free(struct conversation *conversation);

/* The two ways to answer. Each leads to turn_finish. */
void turn_answer_by_model(struct turn *turn);
void turn_answer_by_verified_query(struct turn *turn);
