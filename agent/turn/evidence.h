/* The results that an answer may rest on: this turn's, and those of the last few turns. A zeroed
 * set is ready. */
#pragma once

#include "agent/sql/result.h"

struct exhibit {
    unsigned number;
    struct sql_result *result;
    struct str input; /* Of the call that made it, as JSON. */
    unsigned round;   /* The model round of this turn that asked for it; 0 if none. */
    bool cited;       /* By a figure, a reference or a chart. */
};

struct evidence {
    struct exhibit *items; /* Oldest first. */
    size_t count;
    struct str *stored; /* Earlier messages' parts, not yet read. */
    size_t stored_count;
    struct arena arena;
};

/* Takes a reference to the result, and borrows the input. */
void evidence_add(struct evidence *evidence, struct exhibit exhibit);
/* Copies a stored message's parts. Most answers never need them, so they are read on demand. */
void evidence_remember(struct evidence *evidence, struct str parts);
/* Reads them. False if there were none left. Pointers to items do not survive it. */
bool evidence_recall(struct evidence *evidence);
/* Recalls if it must. NULL if there is no such result. */
struct exhibit *evidence_find(struct evidence *evidence, uint64_t number);
void evidence_free(struct evidence *evidence);
