#include "agent/curate/report.h"

#include "base/json_write.h"

void report_free(struct report *report)
{
    arena_free(&report->arena);
}

void report_add(struct report *report, struct report_list *list, struct catalog_place place,
                const char *format, ...)
{
    va_list args;

    va_start(args, format);
    report_vadd(report, list, place, format, args);
    va_end(args);
}

void report_vadd(struct report *report, struct report_list *list, struct catalog_place place,
                 const char *format, va_list args)
{
    struct buf message = { 0 };

    buf_vprintf(&message, format, args);
    for (size_t i = 0; i < message.len; i++) {
        if ((unsigned char)message.ptr[i] < ' ')
            message.ptr[i] = ' ';
    }
    place.path = arena_copy(&report->arena, place.path);
    *ARENA_PUSH(&report->arena, list->items, list->count) =
        (struct report_item){ place, arena_copy(&report->arena, buf_str(&message)) };
    buf_free(&message);
}

void report_add_hidden(struct report *report, const struct survey *survey,
                       const struct schema_table *table, const struct schema_column *column)
{
    struct str name = survey_table_name(survey, &report->arena, table);

    report_add(report, &report->hidden, (struct catalog_place){ 0 }, "%s%s%s", name.ptr,
               column ? "." : "", column ? column->name.ptr : "");
}

void report_add_all_hidden(struct report *report, const struct survey *survey,
                           const struct schema_table *table)
{
    if (survey_table(survey, table)->hidden)
        report_add_hidden(report, survey, table, NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        if (survey_column(survey, &table->columns[i])->hidden)
            report_add_hidden(report, survey, table, &table->columns[i]);
    }
}

void report_add_survey(struct report *report, const struct survey *survey)
{
    report->tables = survey->schema->table_count;
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct schema_table *table = &survey->schema->tables[i];

        report->relationships += table->join_count;
        for (size_t k = 0; k < table->join_count; k++)
            report->inferred_relationships += table->joins[k].inferred;
        if (survey->tables[i].failure.len)
            report_add(report, &report->warnings, (struct catalog_place){ 0 },
                       "%s was not fully sampled: %s",
                       survey_table_name(survey, &report->arena, table).ptr,
                       survey->tables[i].failure.ptr);
    }
}

static int by_place(const void *left, const void *right)
{
    const struct report_item *a = left, *b = right;
    int order = str_cmp(a->place.path, b->place.path);

    if (order == 0)
        order = (a->place.line > b->place.line) - (a->place.line < b->place.line);
    return order ? order : str_cmp(a->message, b->message);
}

void report_sort(struct report *report)
{
    if (report->findings.count)
        qsort(report->findings.items, report->findings.count, sizeof(struct report_item), by_place);
}

void report_write_count(struct buf *out, size_t count, const char *noun)
{
    buf_printf(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void add_path(struct buf *out, const char *folder, struct str path)
{
    buf_printf(out, "%s%s%.*s", folder, str_ends(str_of(folder), STR("/")) ? "" : "/",
               STR_ARG(path));
}

static void put_list(struct buf *out, const char *key, const struct report_list *list,
                     const char *folder)
{
    struct buf path = { 0 };

    json_key(out, key);
    buf_putc(out, '[');
    for (size_t i = 0; i < list->count; i++) {
        const struct report_item *item = &list->items[i];

        json_comma(out);
        buf_putc(out, '{');
        if (item->place.path.len) {
            path.len = 0;
            add_path(&path, folder, item->place.path);
            json_put_str(out, "file", buf_str(&path));
        }
        if (item->place.line)
            json_put_int(out, "line", item->place.line);
        json_put_str(out, "message", item->message);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
    buf_free(&path);
}

void report_write_json(struct buf *out, const struct report *report, const char *folder)
{
    json_put_text(out, "folder", folder);
    json_put_int(out, "tables", (int64_t)report->tables);
    json_key(out, "hidden");
    buf_putc(out, '[');
    for (size_t i = 0; i < report->hidden.count; i++) {
        json_comma(out);
        json_write_str(out, report->hidden.items[i].message);
    }
    buf_putc(out, ']');
    put_list(out, "changes", &report->changes, folder);
    put_list(out, "findings", &report->findings, folder);
    put_list(out, "warnings", &report->warnings, folder);
}

static void add_lines(struct buf *out, const struct report_list *list, const char *folder,
                      const char *label)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct report_item *item = &list->items[i];

        if (item->place.path.len) {
            add_path(out, folder, item->place.path);
            if (item->place.line)
                buf_printf(out, ":%u", item->place.line);
            buf_puts(out, ": ");
        }
        buf_printf(out, "%s%s\n", label, item->message.ptr);
    }
}

void report_write_text(struct buf *out, const struct report *report, const char *folder)
{
    add_lines(out, &report->changes, folder, "");
    if (report->hidden.count)
        buf_puts(out, "Hidden as possible secrets (write `hidden: false` to show one):\n");
    add_lines(out, &report->hidden, folder, "  ");
    add_lines(out, &report->warnings, folder, "warning: ");
    add_lines(out, &report->findings, folder, "");
}
