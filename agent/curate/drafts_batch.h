/* One request's worth of missing descriptions: what is asked, and what the reply gave. */
#pragma once

#include "agent/curate/workspace.h"

struct draft {
    const struct catalog_table *table;
    const struct catalog_column *column; /* NULL for the table itself. */
    struct str table_name;               /* As the request spells it. */
    struct str text;                     /* Empty until the model gives one. */
};

/* A table's drafts are next to each other. */
struct drafts_batch {
    struct draft *drafts;
    size_t count;
    struct str message;
};

struct drafts_plan {
    struct drafts_batch *batches;
    size_t count;
};

/* Nothing hidden is in the plan. It lives in the arena, and borrows from the folder's catalog. */
MUST_USE bool drafts_plan(struct arena *arena, const struct workspace *folder, bool is_private,
                          struct drafts_plan *plan, struct err *err);
/* Takes the drafts that were asked for out of a reply, however it is wrapped or cut, and returns
 * how many. Their texts live in the arena. */
size_t drafts_read_reply(struct arena *arena, struct drafts_batch *batch, struct str reply);
