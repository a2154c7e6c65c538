/* The shape of each result in a chat: all that a chart needs, in this turn or a later one. */
#pragma once

#include "agent/db/rows.h"
#include "base/buf.h"

struct outline {
    unsigned number;
    struct db_column *columns; /* Names and kinds alone. */
    size_t column_count;
    size_t row_count;
};

/* A zeroed one is empty and ready. */
struct outlines {
    struct outline *items;
    size_t count;
    struct arena arena;
};

void outlines_add(struct outlines *outlines, unsigned number, const struct db_rows *rows);
const struct outline *outlines_find(const struct outlines *outlines, uint64_t number);
/* Of the outlines from index first on. They keep their numbers, but cannot be charted. */
void outlines_forget_columns(struct outlines *outlines, size_t first);
/* The highest number, or 0. */
unsigned outlines_latest(const struct outlines *outlines);

/* The stored form of the outlines from index first on, and its reader. */
void outlines_write(struct buf *out, const struct outlines *outlines, size_t first);
void outlines_read(struct outlines *outlines, struct str stored);
