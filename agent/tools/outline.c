#include "agent/tools/outline.h"

#include "base/json.h"
#include "base/json_write.h"

static struct outline *add(struct outlines *outlines, unsigned number, size_t row_count)
{
    struct outline *outline = ARENA_PUSH(&outlines->arena, outlines->items, outlines->count);

    outline->number = number;
    outline->row_count = row_count;
    return outline;
}

static void add_column(struct arena *arena, struct outline *outline, struct str name,
                       enum db_kind kind)
{
    *ARENA_PUSH(arena, outline->columns, outline->column_count) =
        (struct db_column){ .name = arena_copy(arena, name), .kind = kind };
}

void outlines_add(struct outlines *outlines, unsigned number, const struct db_rows *rows)
{
    struct outline *outline = add(outlines, number, rows->row_count);

    for (size_t i = 0; i < rows->column_count; i++)
        add_column(&outlines->arena, outline, rows->columns[i].name, rows->columns[i].kind);
}

const struct outline *outlines_find(const struct outlines *outlines, uint64_t number)
{
    for (size_t i = 0; i < outlines->count; i++) {
        if (outlines->items[i].number == number)
            return &outlines->items[i];
    }
    return NULL;
}

void outlines_forget_columns(struct outlines *outlines, size_t first)
{
    for (size_t i = first; i < outlines->count; i++)
        outlines->items[i].column_count = 0;
}

unsigned outlines_latest(const struct outlines *outlines)
{
    size_t latest = 0;

    for (size_t i = 0; i < outlines->count; i++)
        latest = max_size(latest, outlines->items[i].number);
    return (unsigned)latest;
}

void outlines_write(struct buf *out, const struct outlines *outlines, size_t first)
{
    buf_putc(out, '[');
    for (size_t i = first; i < outlines->count; i++) {
        const struct outline *outline = &outlines->items[i];

        json_comma(out);
        buf_putc(out, '{');
        json_put_int(out, "number", outline->number);
        json_put_int(out, "rows", (int64_t)outline->row_count);
        json_put_raw(out, "columns", STR("["));
        for (size_t j = 0; j < outline->column_count; j++) {
            json_comma(out);
            buf_putc(out, '{');
            json_put_str(out, "name", outline->columns[j].name);
            json_put_text(out, "kind", db_kind_name(outline->columns[j].kind));
            buf_putc(out, '}');
        }
        buf_puts(out, "]}");
    }
    buf_putc(out, ']');
}

void outlines_read(struct outlines *outlines, struct str stored)
{
    struct arena scratch = { 0 };
    struct err ignored; /* An interrupted turn stored none. */

    JSON_EACH(item, json_parse(&scratch, stored, &ignored)) {
        struct outline *outline = add(outlines, (unsigned)json_get_int(item, "number", 0),
                                      (size_t)json_get_int(item, "rows", 0));

        JSON_EACH(column, json_get(item, "columns"))
            add_column(&outlines->arena, outline, json_get_str(column, "name"),
                       db_kind_named(json_get_str(column, "kind")));
    }
    arena_free(&scratch);
}
