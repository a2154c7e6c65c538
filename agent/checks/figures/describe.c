/* Says, for a person, where a figure was found or why it was not. */
#include <math.h>

#include "agent/checks/figures/trace.h"
#include "base/buf.h"

static void add_rows(struct buf *out, const struct fig_sheet *sheet, const struct fig_rows *rows)
{
    if (rows->name.len)
        buf_add(out, rows->name);
    else if (rows->count == 1)
        buf_add(out, fig_row_name(sheet, rows->rows[0]));
    else
        buf_printf(out, "%zu rows", rows->count);
}

/* "sales", or "sales for Lyon". */
static void add_cells(struct buf *out, const struct fig_sheet *sheet, struct fig_operand operand)
{
    buf_add(out, operand.column->name);
    if (operand.rows && sheet->row_count > 1) {
        buf_puts(out, " for ");
        add_rows(out, sheet, operand.rows);
    }
}

/* "Lyon less Porto in orders", or "sales less cost for Lyon". */
static void add_pair(struct buf *out, const struct fig_candidate *candidate, const char *joint)
{
    if (candidate->a.column != candidate->b.column) {
        buf_printf(out, "%.*s %s ", STR_ARG(candidate->a.column->name), joint);
        add_cells(out, candidate->sheet, candidate->b);
        if (str_eq(candidate->a.column->name, candidate->b.column->name))
            buf_puts(out, " in another result");
        return;
    }
    for (const struct fig_operand *side = &candidate->a;; side = &candidate->b) {
        buf_puts(out, side->averaged ? side->rows ? "the average of " : "the average" : "");
        if (side->rows)
            add_rows(out, candidate->sheet, side->rows);
        if (side == &candidate->b)
            break;
        buf_printf(out, " %s ", joint);
    }
    buf_printf(out, ", in %.*s", STR_ARG(candidate->a.column->name));
}

static void add_source(struct buf *out, const struct fig_candidate *candidate)
{
    static const char *const phrases[] = {
        [FIG_TOTAL] = "the total of ",
        [FIG_AVERAGE] = "the average of ",
        [FIG_WEIGHTED] = "the weighted average of ",
        [FIG_SPREAD] = "the average over the query's period of ",
        [FIG_MEDIAN] = "the median of ",
        [FIG_REST] = "what is left without ",
        [FIG_DISTINCT] = "the number of different values of ",
        [FIG_MEETING] = "the rows that meet the bound on ",
        [FIG_BOUND] = "a round bound near values of ",
        [FIG_SHARE] = "the share of ",
        [FIG_DIFFERENCE] = "less",
        [FIG_CHANGE] = "against",
        [FIG_RATIO] = "divided by",
        [FIG_SUM] = "plus",
        [FIG_PRODUCT] = "times",
    };
    uint32_t row = (uint32_t)candidate->row;
    struct fig_rows cell = { &row, 1 };

    if (!candidate->a.column) {
        buf_puts(out, "the number of rows");
        if (candidate->a.rows && candidate->a.rows->name.len)
            buf_printf(out, " for %.*s", STR_ARG(candidate->a.rows->name));
    } else if (candidate->step == FIG_CELL) {
        add_cells(out, candidate->sheet, (struct fig_operand){ &cell, candidate->a.column });
    } else if (candidate->step >= FIG_DIFFERENCE) {
        add_pair(out, candidate, phrases[candidate->step]);
    } else {
        buf_puts(out, phrases[candidate->step]);
        add_cells(out, candidate->sheet, candidate->a);
    }
}

static void add_value(struct buf *out, double value, const struct fig_numeral *like)
{
    buf_printf(out, fabs(value) >= 1e15 || fabs(value) < 1 ? "%.4g" : "%.2f", value);
    if (fabs(value) >= 1 && str_ends(buf_str(out), STR(".00")))
        out->len -= 3;
    buf_puts(out, like->unit == FIG_PERCENT ? "%" : "");
}

void fig_describe(struct arena *arena, const struct fig_trace *trace, struct figure *figure)
{
    const struct fig_candidate *best = &trace->best;
    const struct fig_numeral *numeral = trace->claim->numeral;
    struct buf how = { 0 };

    figure->supported = trace->found;
    if (!best->sheet) {
        figure->how = STR("not found in the results");
        return;
    }
    figure->result = best->sheet->evidence->number;
    figure->column = best->a.column ? (long)best->a.column->index : -1;
    if (best->step == FIG_CELL)
        figure->row = best->row;
    else if (best->a.rows && best->a.rows->count == 1)
        figure->row = best->a.rows->rows[0];

    double error = fabs(fabs(best->value) - fig_numeral_value(numeral));
    bool rounded = error > fabs(best->value) * 1e-12;
    if (trace->found && best->step == FIG_CELL) {
        figure->how = rounded ? STR("a cell, rounded") : STR("a cell");
        return;
    }
    if (trace->found) {
        add_source(&how, best);
    } else if (best->open) {
        buf_puts(&how, "the result is truncated, so it does not show ");
        add_source(&how, best);
    } else {
        if (trace->stray >= 0)
            buf_printf(&how, "that is the cell for %.*s; ",
                       STR_ARG(fig_row_name(best->sheet, (size_t)trace->stray)));
        else
            buf_puts(&how, "not found in the results; ");
        add_source(&how, best);
        buf_puts(&how, " is ");
        add_value(&how, best->value, numeral);
    }
    figure->how = arena_copy(arena, buf_str(&how));
    buf_free(&how);
}
