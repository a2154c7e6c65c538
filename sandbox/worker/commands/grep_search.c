#include "sandbox/worker/commands/grep_search.h"

#include "sandbox/worker/text.h"

#define SELECTED ':'
#define CONTEXT '-'

struct scan {
    struct grep_search *search;
    struct str label, text;
    uint64_t selected;
    size_t written_to; /* The end of the last line written; 0 before the first. */
    uint64_t after_due;
    size_t counted_to; /* Line numbers are worked out only as far as they are needed. */
    uint64_t lines_before;
    char mark;
};

static void write_piece(void *ctx, struct str piece)
{
    const struct scan *scan = ctx;
    struct sink *out = scan->search->out;

    if (scan->label.ptr) {
        sink_write(out, scan->label);
        sink_putc(out, scan->mark);
    }
    if (scan->search->line_numbers) {
        sink_number(out, scan->lines_before + 1, 0);
        sink_putc(out, scan->mark);
    }
    sink_write(out, piece);
    sink_putc(out, '\n');
}

/* Writes the line that starts at written_to. */
static void write_next_line(struct scan *scan, char mark)
{
    const struct grep_search *search = scan->search;
    size_t start = scan->written_to;

    scan->written_to = text_line_end(scan->text, start);
    scan->mark = mark;
    if (search->line_numbers) {
        scan->lines_before += text_count_newlines(str_slice(scan->text, scan->counted_to, start));
        scan->counted_to = start;
    }
    struct str line = text_chomp(str_slice(scan->text, start, scan->written_to));
    if (!search->only_matching)
        write_piece(scan, line);
    else if ((mark == SELECTED) != search->invert)
        pattern_each_match(search->pattern, line, write_piece, scan);
}

static void write_after(struct scan *scan, size_t limit)
{
    for (; scan->after_due && scan->written_to < limit; scan->after_due--)
        write_next_line(scan, CONTEXT);
}

static void select_line(struct scan *scan, size_t start)
{
    struct grep_search *search = scan->search;
    size_t from = start;

    scan->selected++;
    if (!search->out)
        return;
    write_after(scan, start);
    for (uint64_t left = search->before; left && from > scan->written_to; left--)
        from = text_line_start(scan->text, from - 1);
    if (search->separate_groups && search->wrote_group &&
        (from > scan->written_to || scan->written_to == 0))
        sink_puts(search->out, "--\n");
    search->wrote_group = true;
    for (scan->written_to = from; scan->written_to < start;)
        write_next_line(scan, CONTEXT);
    write_next_line(scan, SELECTED);
    scan->after_due = search->after;
}

uint64_t grep_search(struct grep_search *search, struct str label, struct str text)
{
    struct scan scan = { .search = search, .label = label, .text = text };

    for (size_t at = 0; at < text.len && scan.selected < search->max_count;) {
        size_t match = at + pattern_find_line(search->pattern, str_from(text, at));

        if (pattern_error(search->pattern))
            return 0;
        if (search->invert) {
            for (; at < match && scan.selected < search->max_count; at = text_line_end(text, at))
                select_line(&scan, at);
        } else if (match < text.len) {
            select_line(&scan, match);
        }
        at = text_line_end(text, match);
    }
    write_after(&scan, text.len);
    return scan.selected;
}
