/* Gathers an engine's rows within the limits. Private to agent/db. */
#pragma once

#include "agent/db/db.h"

/* About how much of a streamed result is held, and worked on without a break for the loop. */
#define COLLECTOR_CHUNK_SIZE (64 * KIB)

struct collector {
    struct db_rows *rows; /* Its cells are filled in by collector_take. */
    struct db_limits limits;
    struct buf cells;
    size_t bytes;
    bool in_chunks;
    size_t rows_passed; /* In earlier chunks. */
    struct arena chunk_text;
};

void collector_start(struct collector *collector, const struct db_request *request);
/* Whether a further row with this much text fits. If so, add its cells next; if not, the rows are
 * marked as cut and no more may be offered. */
MUST_USE bool collector_admit(struct collector *collector, size_t row_bytes);
/* Marks the rows as cut before a further one that does not fit. */
void collector_cut(struct collector *collector);
/* Copies the text. */
void collector_add(struct collector *collector, struct str cell);
/* For a driver that copies text by itself: where that belongs, and room for a row's cells.
 * They count only if the row is then admitted. */
struct arena *collector_arena(struct collector *collector);
struct str *collector_add_cells(struct collector *collector, size_t count);
/* Whether it is time for db_slot_offer. Ask after a whole row. */
bool collector_is_full(const struct collector *collector);
/* The rows since the last chunk, which last until collector_next_chunk. */
struct db_rows *collector_chunk(struct collector *collector);
void collector_next_chunk(struct collector *collector);
/* Hands over the rows; NULL with err set if even the first was too large. */
MUST_USE struct db_rows *collector_take(struct collector *collector, struct err *err);
/* Harmless on one that is zeroed or already taken. */
void collector_discard(struct collector *collector);
