/* What a turn reports as it goes. The chat stream, the JSON reply, the terminal and the store all
 * consume this one sequence: TURN_START, any number of steps, then TURN_END. A turn that cannot
 * begin has TURN_END alone. */
#pragma once

#include "agent/tools/tools.h"
#include "agent/turn/summary.h"

enum turn_event_type {
    TURN_START,
    TURN_STEP_START,
    TURN_PROSE_START, /* Prose comes in blocks, one at a time. */
    TURN_PROSE,
    TURN_PROSE_END,
    TURN_SUPERSEDED, /* This step's text was a draft, which a later step's replaces. */
    TURN_CALL,
    TURN_APPROVAL_REQUEST, /* The call waits for the user, and the turn pauses. */
    TURN_OUTCOME,          /* One for each other call, before its step ends. */
    TURN_STEP_END,
    TURN_END, /* Sent once the turn is stored. The turn is freed after it. */
};

struct turn_call {
    struct str id; /* Unique within the turn. */
    struct str name;
    struct str input; /* Valid JSON: a malformed input is given as a string. */
    struct str explanation;
    struct str approval_id; /* Empty if it needed none. */
    bool rejected;          /* By the user. */
    struct str reason;      /* For the user's decision; may be empty. */
};

struct turn_event {
    enum turn_event_type type;
    struct str message_id;              /* TURN_START */
    bool is_reasoning;                  /* The three prose events. */
    unsigned block;                     /* Likewise; counts from 1. */
    struct str delta;                   /* TURN_PROSE */
    const struct turn_call *call;       /* TURN_CALL, TURN_APPROVAL_REQUEST, TURN_OUTCOME */
    const struct tool_outcome *outcome; /* TURN_OUTCOME */
    const struct turn_summary *summary; /* TURN_END */
};

typedef void (*turn_event_cb)(void *ctx, const struct turn_event *event);
