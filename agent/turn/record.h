/* Gathers a turn's events into what the store keeps. A zeroed record is ready. */
#pragma once

#include "agent/turn/event.h"

struct record {
    struct record_part *parts;
    size_t part_count;
    size_t step_start;  /* The index of the latest step's first part. */
    struct buf queries; /* Those that succeeded, for the recap. */
    struct buf answer;  /* The last step's text. */
    struct buf joined;
    struct arena arena;
};

void record_event(struct record *record, const struct turn_event *event);
/* The message's parts as a JSON array, as the AI SDK's client assembles them. Call it once. */
struct str record_parts(struct record *record);
/* How many bytes of that array the parts so far will take, without its last bracket. */
size_t record_size(const struct record *record);
/* Starts from the first size bytes of a stored array. */
void record_resume(struct record *record, struct str parts, size_t size);
/* Appends the turn in a few plain lines. The answer is empty if there was none. */
void record_write_recap(struct buf *out, const struct record *record, struct str answer);
void record_free(struct record *record);
