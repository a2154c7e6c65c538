#include "cli/verdict.h"

#include "agent/turn/answer.h"
#include "cli/terminal.h"

static void add_line(struct buf *out, const char *label, struct str text)
{
    buf_printf(out, "%s: ", label);
    terminal_add_text(out, text, false);
    buf_putc(out, '\n');
}

static void add_remarks(struct buf *out, struct turn_notes notes, struct turn_warnings warnings)
{
    for (size_t i = 0; i < warnings.count; i++)
        add_line(out, "Warning", warnings.items[i].message);
    for (size_t i = 0; i < notes.assumptions.count; i++)
        add_line(out, "Assumes", notes.assumptions.items[i]);
    for (size_t i = 0; i < notes.caveats.count; i++)
        add_line(out, "Caveat", notes.caveats.items[i]);
}

/* Returns how many figures are supported. */
static size_t add_marked_answer(struct buf *out, const struct turn_summary *summary)
{
    struct buf text = { 0 };
    size_t copied = 0, supported = 0;

    for (size_t i = 0; i < summary->figure_count; i++) {
        const struct figure *figure = &summary->figures[i];
        size_t end = figure->offset + figure->text.len;

        supported += figure->supported;
        if (figure->supported)
            continue;
        buf_add(&text, str_slice(summary->answer, copied, end));
        buf_puts(&text, " [unsupported]");
        copied = end;
    }
    buf_add(&text, str_from(summary->answer, copied));
    answer_write_ending(&text, summary);
    terminal_add_text(out, str_trim(buf_str(&text)), true);
    buf_putc(out, '\n');
    buf_free(&text);
    return supported;
}

void verdict_write(struct buf *out, const struct turn_summary *summary)
{
    size_t supported = add_marked_answer(out, summary);

    if (summary->confidence == CONFIDENCE_NONE)
        return;
    buf_putc(out, '\n');
    for (size_t i = 0; i < summary->figure_count; i++) {
        const struct figure *figure = &summary->figures[i];

        if (figure->supported)
            continue;
        buf_puts(out, "Not found in the results: ");
        terminal_add_text(out, figure->text, false);
        add_line(out, "", figure->how);
    }
    add_remarks(out, summary->notes, summary->warnings);
    if (summary->verified)
        add_line(out, "Verified query", summary->verified->question);
    if (summary->figure_count)
        buf_printf(out, "Figures found in the results: %zu of %zu. ", supported,
                   summary->figure_count);
    buf_printf(out, "Confidence: %s. Time zone: %.*s.\n", turn_confidence_name(summary->confidence),
               STR_ARG(summary->time_zone));
}

void verdict_write_approval(struct buf *out, const struct turn_approval *approval)
{
    buf_puts(out, "This query needs your approval:\n\n");
    terminal_add_text(out, str_trim(approval->sql), true);
    buf_puts(out, "\n\n");
    for (size_t i = 0; i < approval->tables.count; i++)
        add_line(out, "Reads", approval->tables.items[i]);
    add_remarks(out, approval->notes, approval->warnings);
    if (approval->rows >= 0)
        buf_printf(out, "Estimated rows: %.0f\n", approval->rows);
    if (approval->cost >= 0)
        buf_printf(out, "Estimated cost: %.0f\n", approval->cost);
}
