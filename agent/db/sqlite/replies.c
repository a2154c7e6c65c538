#include "agent/db/sqlite/replies.h"

#include <limits.h>

#include "agent/db/sqlite_worker/protocol.h"

void sqlite_replies_start(struct sqlite_replies *replies, const struct db_request *request)
{
    *replies = (struct sqlite_replies){ .may_list_reads = request->vet != NULL };
    collector_start(&replies->collector, request);
}

void sqlite_replies_resume(struct sqlite_replies *replies)
{
    replies->is_paused = false;
    collector_next_chunk(&replies->collector);
}

void sqlite_replies_free(struct sqlite_replies *replies)
{
    collector_discard(&replies->collector);
    arena_free(&replies->arena);
}

static bool receive_reads(struct sqlite_replies *replies, struct wire_reader *message)
{
    struct arena *arena = &replies->arena;

    if (!replies->may_list_reads)
        return false;
    replies->may_list_reads = false;
    while (message->rest.len && !message->failed) {
        struct db_read *read = ARENA_PUSH(arena, replies->reads, replies->read_count);

        read->table = arena_copy(arena, wire_get_str(message));
        read->column = arena_copy(arena, wire_get_str(message));
        read->view = arena_copy(arena, wire_get_str(message));
        read->view_column = arena_copy(arena, wire_get_str(message));
    }
    return !message->failed;
}

/* Every message of one result must agree on it. */
static bool receive_column_count(struct db_rows *rows, struct wire_reader *message)
{
    uint32_t count = wire_get_u32(message);

    if (count == 0 || count > INT16_MAX || (rows->column_count && rows->column_count != count))
        return false;
    rows->column_count = count;
    return true;
}

/* The message is copied whole, and the cells point into the copy. */
static bool receive_rows(struct collector *collector, struct wire_reader *message)
{
    if (!receive_column_count(collector->rows, message))
        return false;

    struct wire_reader copy = { .rest = arena_copy(collector_arena(collector), message->rest) };
    size_t count = collector->rows->column_count;
    while (copy.rest.len) {
        struct str *cells = collector_add_cells(collector, count);
        size_t bytes = 0;

        for (size_t i = 0; i < count; i++) {
            cells[i] = wire_get_terminated(&copy);
            bytes += cells[i].len;
        }
        /* The worker keeps to the limits, so a row past them voids the whole result. */
        if (copy.failed || !collector_admit(collector, bytes))
            return false;
    }
    return true;
}

/* Only after the last row is it known that a column holds nothing but 0 and 1. */
static void spell_booleans(struct db_rows *rows)
{
    for (size_t column = 0; column < rows->column_count; column++) {
        if (rows->columns[column].kind != DB_KIND_BOOLEAN)
            continue;
        for (size_t row = 0; row < rows->row_count; row++) {
            struct str *cell = &rows->cells[row * rows->column_count + column];

            if (cell->ptr)
                *cell = str_is(*cell, "0") ? STR("false") : STR("true");
        }
    }
}

static bool receive_columns(struct collector *collector, struct arena *arena,
                            struct wire_reader *message)
{
    struct db_rows *rows = collector->rows;

    if (!receive_column_count(rows, message))
        return false;
    if (wire_get_u32(message))
        collector_cut(collector);
    rows->columns = ARENA_NEW(arena, struct db_column, rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        rows->columns[i].name = arena_copy(arena, wire_get_str(message));
        rows->columns[i].type = arena_copy(arena, wire_get_str(message));

        uint32_t kind = wire_get_u32(message);
        if (message->failed || kind > DB_KIND_BOOLEAN)
            return false;
        rows->columns[i].kind = kind;
    }
    return true;
}

static bool receive_chunk(struct sqlite_replies *replies, struct wire_reader *message)
{
    struct collector *collector = &replies->collector;

    if (!collector->in_chunks || !receive_columns(collector, &collector->chunk_text, message))
        return false;
    spell_booleans(collector_chunk(collector));
    replies->is_paused = true;
    return true;
}

static bool receive_end(struct sqlite_replies *replies, struct wire_reader *message)
{
    struct collector *collector = &replies->collector;

    if (!receive_columns(collector, &collector->rows->arena, message))
        return false;
    replies->rows = collector_take(collector, &replies->err);
    if (replies->rows)
        spell_booleans(replies->rows);
    return true;
}

static bool receive_error(struct err *err, struct wire_reader *message)
{
    uint32_t code = wire_get_u32(message), position = wire_get_u32(message);
    bool was_vetted = wire_get_u32(message);
    struct str text = wire_get_str(message), hint = wire_get_str(message);

    if (message->failed || code == ERR_NONE || code > ERR_INTERNAL || position > INT_MAX)
        return false;
    err_set(err, code, "%.*s", STR_ARG(text));
    err_hint(err, "%.*s", STR_ARG(hint));
    err->position = (int)position;
    err->quotes_rows = was_vetted && (code == ERR_SQL || code == ERR_REFUSED);
    return true;
}

enum sqlite_news sqlite_replies_read(struct sqlite_replies *replies, struct wire_reader *message)
{
    /* More rows would move the chunk while it is lent. */
    if (replies->is_paused)
        return NEWS_MALFORMED;
    switch (wire_get_u32(message)) {
    case REPLY_READS:
        return receive_reads(replies, message) ? NEWS_READS : NEWS_MALFORMED;
    case REPLY_ROWS:
        return receive_rows(&replies->collector, message) ? NEWS_UNFINISHED : NEWS_MALFORMED;
    case REPLY_CHUNK:
        return receive_chunk(replies, message) ? NEWS_CHUNK : NEWS_MALFORMED;
    case REPLY_END:
        return receive_end(replies, message) ? NEWS_OVER : NEWS_MALFORMED;
    case REPLY_ERROR:
        return receive_error(&replies->err, message) ? NEWS_OVER : NEWS_MALFORMED;
    default:
        return NEWS_MALFORMED;
    }
}
