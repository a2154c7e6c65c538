#include "agent/db/collector.h"

#include "agent/db/driver.h"

void collector_start(struct collector *collector, const struct db_limits *limits)
{
    *collector = (struct collector){ .rows = db_rows_new(), .limits = *limits };
}

static bool has_all_rows(const struct collector *collector)
{
    return collector->rows->row_count == collector->limits.max_rows;
}

void collector_cut(struct collector *collector)
{
    collector->rows->cut = has_all_rows(collector) ? DB_CUT_AT_ROWS : DB_CUT_AT_BYTES;
}

bool collector_admit(struct collector *collector, size_t row_bytes)
{
    if (has_all_rows(collector) || row_bytes > collector->limits.max_bytes - collector->bytes) {
        collector_cut(collector);
        return false;
    }
    collector->rows->row_count++;
    collector->bytes += row_bytes;
    return true;
}

void collector_add(struct collector *collector, struct str cell)
{
    if (cell.ptr)
        cell = arena_copy(&collector->rows->arena, cell);
    buf_add(&collector->cells, (struct str){ (const char *)&cell, sizeof(cell) });
}

struct db_rows *collector_take(struct collector *collector, struct err *err)
{
    struct db_rows *rows = NULL;
    struct str cells = buf_str(&collector->cells);

    if (collector->rows->cut == DB_CUT_AT_BYTES && collector->rows->row_count == 0) {
        db_err_too_large(err, &collector->limits);
    } else {
        rows = db_rows_ref(collector->rows);
        rows->cells = memcpy(arena_alloc(&rows->arena, cells.len), cells.ptr, cells.len);
    }
    collector_discard(collector);
    return rows;
}

void collector_discard(struct collector *collector)
{
    db_rows_unref(collector->rows);
    collector->rows = NULL;
    buf_free(&collector->cells);
}
