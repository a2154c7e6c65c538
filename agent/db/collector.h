/* Gathers an engine's rows within the limits. Private to agent/db. */
#pragma once

#include "agent/db/db.h"

struct collector {
    struct db_rows *rows; /* Its cells are filled in by collector_take. */
    struct db_limits limits;
    struct buf cells;
    size_t bytes;
};

void collector_start(struct collector *collector, const struct db_limits *limits);
/* Whether a further row with this much text fits. If so, add its cells next; if not, the rows are
 * marked as cut and no more may be offered. */
MUST_USE bool collector_admit(struct collector *collector, size_t row_bytes);
/* Marks the rows as cut before a further one that does not fit. */
void collector_cut(struct collector *collector);
/* Copies the text. */
void collector_add(struct collector *collector, struct str cell);
/* Hands over the rows; NULL with err set if even the first was too large. */
MUST_USE struct db_rows *collector_take(struct collector *collector, struct err *err);
/* Harmless on one that is zeroed or already taken. */
void collector_discard(struct collector *collector);
