/* Gathers a turn's events into one JSON reply. A zeroed answer is ready. */
#pragma once

#include "agent/turn/event.h"

struct answer {
    struct buf text;
    struct answer_result *results; /* In the order of their ids. */
    size_t result_count;
    struct buf charts;
    struct arena arena;
};

void answer_event(struct answer *answer, const struct turn_event *event);
void answer_write_json(struct buf *out, const struct answer *answer, struct str chat_id,
                       const struct turn_summary *summary);
void answer_free(struct answer *answer);

/* Appends the nearest verified questions as a Markdown list, if the turn has any. */
void answer_write_suggestions(struct buf *out, const struct turn_summary *summary);
