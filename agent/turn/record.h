/* Gathers a turn's events into what the store keeps. A zeroed record is ready. */
#pragma once

#include "agent/turn/event.h"

struct record {
    struct record_part *parts;
    size_t part_count;
    struct buf queries; /* Those that succeeded, for the recap. */
    struct buf answer;  /* The last step's text. */
    struct buf joined;
    struct arena arena;
};

void record_event(struct record *record, const struct turn_event *event);
/* The message's parts as a JSON array, as the AI SDK's client assembles them. Call it once. */
struct str record_parts(struct record *record);
/* Appends the turn in a few plain lines. */
void record_write_recap(struct buf *out, const struct record *record, bool complete);
void record_free(struct record *record);

/* Keeps answer equal to the text of the latest step. */
void record_follow_answer(struct buf *answer, const struct turn_event *event);
