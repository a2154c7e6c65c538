/* What a turn reports as it goes. The chat stream, the JSON reply, the terminal and the store all
 * consume this one sequence: TURN_START, any number of steps, then TURN_END. */
#pragma once

#include "agent/tools/tools.h"

enum turn_event_type {
    TURN_START,
    TURN_STEP_START,
    TURN_PROSE_START, /* Prose comes in blocks, one at a time. */
    TURN_PROSE,
    TURN_PROSE_END,
    TURN_CALL,
    TURN_OUTCOME, /* One for each call, before its step ends. */
    TURN_STEP_END,
    TURN_END, /* Sent once the turn is stored. The turn is freed after it. */
};

enum turn_status {
    TURN_COMPLETE,
    TURN_STOPPED,
    TURN_FAILED,
};

enum turn_mode {
    TURN_BY_MODEL,
    TURN_BY_VERIFIED_QUERY,
    TURN_UNANSWERED,
};

struct turn_call {
    struct str id; /* Unique within the turn. */
    struct str name;
    struct str input; /* Valid JSON: a malformed input is given as a string. */
    struct str explanation;
};

struct turn_summary {
    enum turn_status status;
    enum turn_mode mode;
    struct err err; /* Unless complete. */
    struct str time_zone;
    unsigned rounds;
    struct llm_usage usage;
    struct str *suggestions;
    size_t suggestion_count;
};

struct turn_event {
    enum turn_event_type type;
    struct str message_id;              /* TURN_START */
    bool is_reasoning;                  /* The three prose events. */
    unsigned block;                     /* Likewise; counts from 1. */
    struct str delta;                   /* TURN_PROSE */
    const struct turn_call *call;       /* TURN_CALL, TURN_OUTCOME */
    const struct tool_outcome *outcome; /* TURN_OUTCOME */
    const struct turn_summary *summary; /* TURN_END */
};

typedef void (*turn_event_cb)(void *ctx, const struct turn_event *event);

/* Appends the members mode, timeZone and usage. */
void turn_summary_put(struct buf *out, const struct turn_summary *summary);
/* Appends the metadata of an assistant's message. */
void turn_summary_write_metadata(struct buf *out, const struct turn_summary *summary);
