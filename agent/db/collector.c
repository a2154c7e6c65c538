#include "agent/db/collector.h"

#include "agent/db/driver.h"

void collector_start(struct collector *collector, const struct db_request *request)
{
    *collector = (struct collector){ .rows = db_rows_new(),
                                     .limits = request->limits,
                                     .in_chunks = request->on_chunk != NULL };
}

static bool has_all_rows(const struct collector *collector)
{
    return collector->rows_passed + collector->rows->row_count == collector->limits.max_rows;
}

void collector_cut(struct collector *collector)
{
    collector->rows->cut = has_all_rows(collector) ? DB_CUT_AT_ROWS : DB_CUT_AT_BYTES;
}

bool collector_admit(struct collector *collector, size_t row_bytes)
{
    size_t room = collector->limits.max_bytes - (collector->in_chunks ? 0 : collector->bytes);

    if (has_all_rows(collector) || row_bytes > room) {
        collector_cut(collector);
        return false;
    }
    collector->rows->row_count++;
    collector->bytes += row_bytes;
    return true;
}

struct arena *collector_arena(struct collector *collector)
{
    return collector->in_chunks ? &collector->chunk_text : &collector->rows->arena;
}

struct str *collector_add_cells(struct collector *collector, size_t count)
{
    void *cells = buf_reserve(&collector->cells, count * sizeof(struct str));

    collector->cells.len += count * sizeof(struct str);
    return cells;
}

void collector_add(struct collector *collector, struct str cell)
{
    struct str *kept = collector_add_cells(collector, 1);

    *kept = cell.ptr ? arena_copy(collector_arena(collector), cell) : cell;
}

bool collector_is_full(const struct collector *collector)
{
    return collector->in_chunks && collector->rows->cut == DB_WHOLE &&
           collector->bytes + collector->cells.len >= COLLECTOR_CHUNK_SIZE;
}

struct db_rows *collector_chunk(struct collector *collector)
{
    collector->rows->cells = (struct str *)(void *)collector->cells.ptr;
    return collector->rows;
}

void collector_next_chunk(struct collector *collector)
{
    collector->rows_passed += collector->rows->row_count;
    collector->rows->row_count = collector->cells.len = collector->bytes = 0;
    arena_reset(&collector->chunk_text);
}

struct db_rows *collector_take(struct collector *collector, struct err *err)
{
    struct db_rows *rows = NULL;

    if (collector->rows->cut == DB_CUT_AT_BYTES && collector->rows->row_count == 0) {
        db_err_too_large(err, &collector->limits);
    } else {
        rows = db_rows_ref(collector->rows);
        rows->cells = rows->cell_storage = mem_realloc(collector->cells.ptr, collector->cells.len);
        collector->cells = (struct buf){ 0 };
        if (collector->in_chunks)
            arena_copy_each(&rows->arena, rows->cells, rows->row_count * rows->column_count);
    }
    collector_discard(collector);
    return rows;
}

void collector_discard(struct collector *collector)
{
    db_rows_unref(collector->rows);
    collector->rows = NULL;
    buf_free(&collector->cells);
    arena_free(&collector->chunk_text);
}
