/* A running turn. Private to agent/turn. */
#pragma once

#include "agent/semantic/gists.h"
#include "agent/turn/record.h"
#include "agent/turn/references.h"
#include "agent/turn/turn.h"
#include "base/map.h"

/* The provider's side of a chat. */
struct conversation {
    struct llm_system *system;
    struct llm_tool tools[TOOLS_MAX_COUNT];
    size_t tool_count;
    struct str key;        /* See store_answer. */
    struct buf transcript; /* The earlier turns', then from own_start this turn's. */
    size_t own_start;
    struct str earlier_key;

    /* What a fresh start is made from. */
    struct buf recaps;
    struct buf latest_results;
    struct buf latest_prompt;
    const float *nearness; /* See search_question. */
    bool lean;             /* The catalog is left out, to fit a small context. */
    bool stale;            /* The transcript cannot go on, and restarts after the running calls. */
};

/* One reply's calls. */
struct calls {
    struct tool_request *requests;
    struct turn_call *shown;
    size_t count;
};

typedef void (*turn_calls_cb)(struct turn *turn, const struct llm_tool_result *results,
                              size_t count);

struct turn {
    const struct agent *agent;
    turn_event_cb on_event;
    void *ctx;
    struct arena arena;

    bool names_source;
    const struct account *account;
    uint64_t new_tokens; /* Without those from before a pause. */
    size_t heard_bytes;  /* Of the reply that is coming. */
    struct store_new_turn asked;
    struct turn_decision *decisions; /* Set if it goes on from a pause. */
    size_t decision_count;
    struct store_answer stored;
    struct turn_summary summary;
    struct record record;
    struct tool_context tools;
    size_t earlier_results;
    struct evidence evidence;

    /* At most one of these is set. While the store works, none is. */
    struct source_op *preparing;
    struct gists_op *comparing;
    struct llm_op *asking;
    struct sql_op *planning;
    struct tool_batch *running;
    bool cancelled;
    uint64_t started_ns;

    bool in_step;
    enum {
        NO_PROSE,
        IN_TEXT,
        IN_REASONING
    } prose;
    unsigned blocks;
    struct references references;
    struct buf written; /* The step's text as the model wrote it, references and all. */

    struct calls calls;
    size_t planned; /* How many of the calls have been weighed for approval. */
    struct map call_ids;
    turn_calls_cb calls_done;
    struct err call_failure;  /* The batch's first, or one that says the database is down. */
    unsigned failed_round;    /* The latest in which a query failed or was rejected; 0 if none. */
    struct str question_back; /* The output of askUser. */

    struct conversation conversation;
    bool answering;   /* The model has been told that this round is its last. */
    bool incomplete;  /* A limit cut the answer short, or it lacks a query that failed. */
    unsigned lapses;  /* Replies in a row that were empty or cut short. */
    bool corrected;   /* It has had its one chance to correct figures. */
    struct str draft; /* As written; it stands if the correction fails. */

    const struct catalog_query *verified;
};

/* turn.c */
/* Stores the turn and ends it. The error is NULL if it is complete, or paused. */
void turn_finish(struct turn *turn, const struct err *err);
/* Ends and frees a turn, storing nothing: it is stored already, or never began. */
void turn_end(struct turn *turn, const struct err *err);
void turn_recall(struct turn *turn, const struct store_turn *earlier, size_t count);
/* Once the store has it as running. */
void turn_begin(struct turn *turn);
struct str turn_new_id(struct arena *arena);
/* Moves the text into the turn's arena. */
struct str turn_keep(struct turn *turn, struct buf *text);

/* accounting.c */
void accounting_note_question(struct turn *turn);
void accounting_note_decisions(struct turn *turn);
/* The reply is NULL if the request failed or was stopped. */
void accounting_note_reply(struct turn *turn, const struct llm_reply *reply);
void accounting_note_end(struct turn *turn);

/* belonging.c */
/* Copies who asks, and goes by this source until the store has named the chat's. */
void turn_set_asker(struct turn *turn, const struct turn_request *request, struct source *source);
/* Goes by the chat's own source, if the request and the account allow it. */
MUST_USE bool turn_adopt_source(struct turn *turn, const struct store_chat *chat, struct err *err);

/* steps.c */
void turn_emit(struct turn *turn, struct turn_event event);
void turn_begin_step(struct turn *turn);
void turn_end_step(struct turn *turn);
void turn_say(struct turn *turn, struct str text, bool is_reasoning);
void turn_end_prose(struct turn *turn);

/* calls.c */
/* Copies the calls into turn->calls, each with this refusal, which may be NULL. */
void turn_take_calls(struct turn *turn, const struct llm_call *calls, size_t count,
                     const struct err *refusal);
void turn_set_input(struct turn *turn, size_t index, struct str input);
void turn_refuse_call(struct turn *turn, size_t index, const struct err *refusal);
void turn_run_calls(struct turn *turn, turn_calls_cb done);

/* approval.c */
/* Runs the calls, or pauses the turn if one needs approval. */
void approval_run_calls(struct turn *turn, turn_calls_cb done);
/* For a resumed turn: what passed as cheap before the pause may need approval by now. */
void approval_refuse_unseen(struct turn *turn);

/* pause.c */
/* Stores the turn, with the calls of summary.approvals waiting. */
void pause_turn(struct turn *turn);
/* Finds the paused turn that the decisions answer, and begins from there. */
void pause_resume(struct turn *turn);

/* conversation.c */
void conversation_recall(struct turn *turn, const struct store_turn *earlier, size_t count);
/* Goes on from a paused turn's own transcript, which was written under this key. */
void conversation_resume(struct turn *turn, const struct store_answer *paused, struct str key);
/* Once the source is ready. Adds the question, unless the turn is resumed. */
void conversation_open(struct turn *turn);
/* Adds one of the prompts as the user's message. */
void conversation_prompt(struct turn *turn, const char *file, const struct prompt_value *values);
void conversation_add_results(struct turn *turn, const struct llm_tool_result *results,
                              size_t count);
/* Shortens it, if by our estimate it has outgrown the model's context. */
void conversation_fit(struct turn *turn);
/* Starts afresh from recaps. False if it cannot be made shorter. */
bool conversation_shorten(struct turn *turn);
/* Fills in the transcript fields of turn->stored. */
void conversation_close(struct turn *turn);
void conversation_free(struct conversation *conversation);

/* review.c */
/* Takes the step's text as the answer, and traces its figures. True if all are supported. */
bool review_figures(struct turn *turn);
void review_write_complaints(struct buf *out, const struct turn *turn);
/* Fills in the summary's warnings, notes, verified query and confidence. */
void review_conclude(struct turn *turn);
void review_add_notes(struct arena *arena, struct turn_notes *notes, struct str input);
void review_add_warnings(struct arena *arena, struct turn_warnings *warnings, unsigned result,
                         const struct sql_warning *items, size_t count);

/* The two ways to answer. Each leads to turn_finish. */
void turn_answer_by_model(struct turn *turn);
void turn_answer_by_verified_query(struct turn *turn);
