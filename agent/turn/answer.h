/* Gathers a turn's events into one JSON reply. A zeroed answer is ready. */
#pragma once

#include "agent/turn/event.h"

struct answer {
    struct answer_result *results; /* In the order of their ids. */
    size_t result_count;
    struct buf charts;
    struct arena arena;
};

void answer_event(struct answer *answer, const struct turn_event *event);
void answer_write_json(struct buf *out, const struct answer *answer, struct str chat_id,
                       const struct turn_summary *summary);
/* Leaves it ready. */
void answer_free(struct answer *answer);

/* Appends what follows the answer's own text for a reader with no buttons, as Markdown. */
void answer_write_ending(struct buf *out, const struct turn_summary *summary);
