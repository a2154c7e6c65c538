/* Traces a figure to a cell, or to what a column's cells come to. */
#include "agent/checks/figures/trace.h"

#include <math.h>

/* Among more rows than this, some cell is close to almost any number. */
#define FEW_ROWS 60
/* Of a longer result, the model is shown the first rows and each column's extremes. */
#define SHOWN_ROWS 20
#define MAX_RANKING_COLUMNS 8
#define SUMMARISES (CUE_TOTAL | CUE_AVERAGE | CUE_MEDIAN)

void fig_trace_start(const struct fig_claim *claim, struct fig_trace *trace)
{
    *trace = (struct fig_trace){ claim, .span_count = claim->numeral->reading_count, .stray = -1 };
    for (size_t i = 0; i < trace->span_count; i++)
        trace->spans[i] = fig_numeral_span(claim->numeral, i);
}

bool fig_trace_fits(const struct fig_trace *trace, double value)
{
    for (size_t i = 0; i < trace->span_count; i++)
        if (fabs(value) >= trace->spans[i].low && fabs(value) <= trace->spans[i].high)
            return true;
    return false;
}

/* A value is probably the one meant if it is close, or has the right digits at the wrong scale,
 * or is the one cell that the wording points to. */
static double likeness(const struct fig_view *view, const struct fig_candidate *candidate)
{
    double written = fig_numeral_value(view->trace->claim->numeral);
    double apart = fabs(log10(fabs(candidate->value) / written));
    bool pointed = candidate->step == FIG_CELL && view->narrowed &&
                   !view->trace->claim->is_change && !fig_is_percent(view->trace->claim->numeral);

    if (apart < 0.07)
        return 2 - apart;
    if (fabs(apart - round(apart)) < 0.003)
        return 1.5;
    if (pointed || (candidate->step >= FIG_SHARE && view->narrowed))
        return isfinite(apart) ? 1 / (2 + apart) : 0.01;
    return 0;
}

bool fig_offer(struct fig_view *view, struct fig_candidate candidate)
{
    struct fig_trace *trace = view->trace;
    int sign = trace->claim->numeral->sign;
    bool signed_value = candidate.step <= FIG_MEDIAN;
    bool fits =
        fig_trace_fits(trace, candidate.value) && !(signed_value && sign * candidate.value < 0);

    if (!isfinite(candidate.value))
        return false;
    candidate.sheet = view->sheet;
    trace->found = fits && !candidate.open;

    double score = fits ? 3 : candidate.open ? 0 : likeness(view, &candidate);
    if (trace->found || score > trace->likeness) {
        trace->best = candidate;
        trace->likeness = score;
    }
    return trace->found;
}

size_t fig_factors(const struct fig_view *view, const struct fig_column *column, double factors[3])
{
    bool rate = fig_column_is_rate(column), scaled = view->sheet->hundredfold;
    bool percent = column->cues & CUE_PERCENT;
    size_t count = 0;

    if (view->trace->claim->numeral->unit == FIG_TIMES && !rate && !column->fractional)
        return 0;
    if (!fig_is_percent(view->trace->claim->numeral)) {
        factors[count++] = 1;
        if (column->factor != 1)
            factors[count++] = column->factor;
        if (str_is(view->sheet->evidence->rows->columns[column->index].type, "interval")) {
            factors[1] = 24;
            factors[2] = 24 * 60;
            return 3;
        }
        return count;
    }
    if (column->key)
        return 0;
    if (percent || (rate && (scaled || column->magnitude > 1)) ||
        (column->magnitude <= 100 && (scaled || (column->fractional && column->magnitude > 1))))
        factors[count++] = 1;
    if (!(percent && scaled) && (column->magnitude <= 1 ||
                                 (rate && !scaled && column->fractional && column->magnitude < 10)))
        factors[count++] = 100;
    return count;
}

struct fig_column *fig_measure(const struct fig_view *view, size_t column)
{
    struct fig_column *found = &view->sheet->columns[column];

    return view->allowed[column] && found->values && !found->key ? found : NULL;
}

static bool offer_cell(struct fig_view *view, const struct fig_column *column, size_t row,
                       double factor)
{
    return fig_offer(
        view, (struct fig_candidate){
                  column->values[row] * factor, FIG_CELL, { .column = column }, .row = (long)row });
}

static bool find_among(struct fig_view *view, const struct fig_rows *rows,
                       struct fig_column *column, double factor, bool exactly)
{
    const struct fig_numeral *numeral = view->trace->claim->numeral;

    if (rows->count == 1)
        return offer_cell(view, column, rows->rows[0], factor);
    for (size_t i = 0; i < view->trace->span_count; i++) {
        struct fig_span span = view->trace->spans[i];
        struct fig_reading reading = numeral->readings[i];
        /* Four digits or more are seldom matched by chance. */
        double half = reading.step * (reading.digits >= 1000 ? 0.50001 : 1e-6);

        if (exactly)
            span = (struct fig_span){ reading.digits * reading.step - half,
                                      reading.digits * reading.step + half };
        for (int sign = 1; sign >= -1; sign -= 2) {
            double low = sign * span.low / factor, high = sign * span.high / factor;
            long row = fig_find_value(view->sheet, rows, column,
                                      (struct fig_span){ fmin(low, high), fmax(low, high) });

            if (row >= 0 && offer_cell(view, column, (size_t)row, factor))
                return true;
        }
    }
    return false;
}

/* The rows that "the highest" or "the worst" could mean, by any column. */
static bool find_in_extremes(struct fig_view *view, const struct fig_column *column, double factor)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_sheet *sheet = view->sheet;
    uint64_t ends =
        claim->cues & CUE_EXTREME && !(claim->cues & CUE_RANGE) ? claim->cues : CUE_EXTREME;
    /* "The highest is 860" ranks by the figure's own column; "the best month had 860" need not. */
    bool by_any = !claim->is_linked || claim->is_counting || (ends & CUE_EXTREME) == CUE_EXTREME;

    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct fig_column *by = &sheet->columns[i];

        if (by->values && !by->key && (by == column || (by_any && i < MAX_RANKING_COLUMNS)) &&
            ((ends & CUE_HIGH && offer_cell(view, column, by->greatest, factor)) ||
             (ends & CUE_LOW && offer_cell(view, column, by->least, factor))))
            return true;
    }
    return by_any && offer_cell(view, column, sheet->body->rows[0], factor);
}

/* "The highest", but not "the second highest" or "the top 5", where any of several may be meant. */
static bool is_superlative(const struct fig_claim *claim)
{
    for (size_t i = 0; i < claim->at; i++)
        if (claim->sentence->items[i].positional)
            return false;
    return claim->cues & CUE_EXTREME && !claim->sentence->listed &&
           !(claim->cues & (CUE_ANOTHER | CUE_REST | CUE_PER | CUE_RANGE));
}

/* "The gap is 344", "that is 344 fewer". */
static bool is_difference(const struct fig_claim *claim)
{
    return claim->is_gap ||
           (fig_beside(claim, 1)->cues & (CUE_UP | CUE_DOWN) && !fig_beside(claim, 2)->token.key);
}

/* Whether the wording makes the figure something that several rows come to, and no one row's. */
static bool is_about_many(const struct fig_claim *claim, const struct fig_column *column)
{
    if (is_difference(claim))
        return !(column->cues & (CUE_ANY_CHANGE | CUE_VERSUS)) && !fig_column_is_rate(column);
    if (claim->cues & (CUE_ANOTHER | CUE_RANGE))
        return false;
    if (claim->cues & CUE_AVERAGE)
        return !(column->cues & (CUE_AVERAGE | CUE_PER)) && !fig_column_is_rate(column);
    return (claim->is_total || (claim->is_whole && claim->cues & CUE_TOTAL)) &&
           !(claim->cues & (CUE_EXTREME | CUE_PER));
}

/* "Sales range from 415 to 1,204", but not "the rest range from". */
static bool is_full_range(const struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;

    return claim->wider_cues & CUE_RANGE && claim->numeral->hedge == FIG_EXACT &&
           !view->subject.near && fig_item_is(fig_beside(claim, -1), " from to ") &&
           !(claim->sentence->cues &
             (CUE_EVERY | CUE_REST | CUE_ANOTHER | CUE_FIRST | CUE_AVERAGE | CUE_PRONOUN));
}

static bool find_unnamed(struct fig_view *view, struct fig_column *column, double factor)
{
    const struct fig_claim *claim = view->trace->claim;
    struct fig_sheet *sheet = view->sheet;

    if (sheet->summary && offer_cell(view, column, sheet->summary->rows[0], factor))
        return true;
    /* A contrast is of two rows in one column, or of two columns in the named row. */
    if (view->subject.contrasted && view->cited && view->cited != column)
        return false;
    if (view->foreign || column->key ||
        (claim->is_change && view->subject.own && !fig_column_is_rate(column)))
        return false;
    if ((claim->cues & (CUE_EXTREME | CUE_RANGE) || is_full_range(view)) &&
        find_in_extremes(view, column, factor))
        return true;
    if (is_superlative(claim) || is_full_range(view) || is_about_many(claim, column))
        return false;
    if (sheet->row_count <= FEW_ROWS)
        return find_among(view, sheet->all, column, factor, false);
    return find_in_extremes(view, column, factor) ||
           find_among(view, fig_rows_run(sheet, 0, SHOWN_ROWS), column, factor, false) ||
           find_among(view, sheet->all, column, factor, true);
}

static bool find_named(struct fig_view *view, struct fig_column *column, double factor)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_subject *subject = &view->subject;

    /* The id that names a row is not also its amount. */
    uint64_t id;
    if (column->key && str_to_u64(subject->name, &id))
        return false;
    /* The same in every row, as in a single row or a window's total, it belongs to any. */
    if (column->values[column->least] == column->values[column->greatest] &&
        (view->sheet->row_count == 1 || !claim->is_total || column->cues & (CUE_TOTAL | CUE_WHOLE)))
        return offer_cell(view, column, subject->own ? subject->own->rows[0] : column->least,
                          factor);
    if (!subject->own ||
        (subject->loose && is_superlative(claim) && claim->is_linked && !subject->near))
        return false;

    /* One row may have a total of its own: "Lyon took 1,204 in total". */
    bool own_total = subject->own->count == 1
                         ? !subject->loose || (column->cues & CUE_TOTAL && !claim->is_whole)
                         : !subject->loose && !claim->is_whole;
    if (is_about_many(claim, column) && (is_difference(claim) || !own_total))
        return false;
    return find_among(view, subject->own, column, factor, subject->own->count > FEW_ROWS);
}

/* A number inside a named row's text, as in "Spring sale, 20% off". */
static bool find_in_text(struct fig_view *view, const struct fig_column *column)
{
    const struct fig_rows *rows =
        view->sheet->row_count == 1 ? view->sheet->all : view->subject.own;
    struct str written = view->trace->claim->numeral->text;

    if (!rows || rows->count > 1 || column->values || column->dated)
        return false;

    struct str cell = db_cell(view->sheet->evidence->rows, rows->rows[0], column->index);
    const char *at = cell.ptr ? memmem(cell.ptr, cell.len, written.ptr, written.len) : NULL;
    if (!at || (at > cell.ptr && !strchr(" ([{:,\"", at[-1])) ||
        !strchr(" )]},;\"", at[written.len]))
        return false;

    const struct fig_numeral *numeral = view->trace->claim->numeral;
    return fig_offer(
        view, (struct fig_candidate){ fig_numeral_value(numeral) * (numeral->sign < 0 ? -1 : 1),
                                      FIG_CELL,
                                      { .column = column },
                                      .row = rows->rows[0] });
}

/* Rows like "AOV, 81.77" and "Users, 300", which are not things of one kind. */
static bool lists_measures(const struct fig_sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct fig_column *column = &sheet->columns[i];

        if (column->word_count == 1 && (fig_column_has_word(column, fig_key_of("metric")) ||
                                        fig_column_has_word(column, fig_key_of("value"))))
            return true;
    }
    return false;
}

/* The rows that the figure is said of alike: names that "each" follows, or all that its noun stands
 * for. NULL if there are no such rows. */
static const struct fig_rows *rows_alike(const struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_item *each = claim->each;
    const struct fig_subject *subject = &view->subject;

    if (!each)
        return NULL;
    if (each > claim->sentence->items && each[-1].namings)
        return subject->loose ? NULL : subject->own;
    for (size_t i = 0; i < view->sheet->column_count; i++) {
        const struct fig_column *column = &view->sheet->columns[i];

        if ((!column->values || column->key) && fig_column_has_word(column, each[1].token.key))
            return subject->loose ? view->sheet->body : subject->own;
    }
    /* "Each market sold 860" has another word for the rows, unless some row has been named. */
    bool opens = each == claim->sentence->items && !fig_item_is(each, " both ");
    return opens && !subject->own && !claim->is_total && !lists_measures(view->sheet)
               ? view->sheet->body
               : NULL;
}

/* A row that lacks the value is offered, for the hint. */
static bool find_in_all(struct fig_view *view, const struct fig_rows *rows,
                        const struct fig_column *column, double factor)
{
    size_t at = 0;

    while (at + 1 < rows->count &&
           fig_trace_fits(view->trace, column->values[rows->rows[at]] * factor))
        at++;
    return offer_cell(view, column, rows->rows[at], factor);
}

bool fig_trace_cells(struct fig_view *view)
{
    const struct fig_subject *subject = &view->subject;
    const struct fig_rows *alike = rows_alike(view);
    double factors[3];

    for (int unnamed = 0; unnamed <= subject->loose; unnamed++)
        for (size_t i = 0; i < view->sheet->column_count; i++) {
            struct fig_column *column = &view->sheet->columns[i];
            size_t count =
                view->allowed[i] && column->values ? fig_factors(view, column, factors) : 0;

            for (size_t k = 0; k < count; k++)
                if (alike     ? find_in_all(view, alike, column, factors[k])
                    : unnamed ? find_unnamed(view, column, factors[k])
                              : find_named(view, column, factors[k]))
                    return true;
            if (find_in_text(view, column))
                return true;
        }
    return false;
}

void fig_trace_stray(struct fig_view *view)
{
    struct fig_trace *trace = view->trace, elsewhere = *trace;
    const struct fig_rows *own = view->subject.own;
    double factors[3];

    /* Among many rows, a slip of a digit is likelier, though some cell has the slipped value. */
    if (view->subject.loose || own->count > 1 || trace->claim->is_change || trace->best.open ||
        (view->sheet->row_count > FEW_ROWS && trace->likeness > 1))
        return;
    view->trace = &elsewhere;
    for (size_t i = 0; i < view->sheet->column_count && !elsewhere.found; i++) {
        struct fig_column *column = fig_measure(view, i);

        if (!column || !fig_factors(view, column, factors) || isnan(column->values[own->rows[0]]) ||
            !find_among(view, view->sheet->body, column, factors[0], false))
            continue;
        trace->stray = elsewhere.best.row;
        trace->best = elsewhere.best;
        trace->best.row = own->rows[0];
        trace->best.value = column->values[own->rows[0]] * factors[0];
    }
    view->trace = trace;
}

static bool offer_totals(struct fig_view *view, struct fig_rows *rows, struct fig_column *column,
                         double factor)
{
    const struct fig_claim *claim = view->trace->claim;
    struct fig_sheet *sheet = view->sheet;
    struct fig_sum sum = fig_sum_of(sheet, rows, column);
    struct fig_candidate base = { .a = { rows == sheet->body ? NULL : rows, column },
                                  .open = rows->open };
    bool averaged = claim->is_mean || claim->cues & CUE_TIME || claim->is_unknown ||
                    (claim->is_total && fig_column_is_rate(column));
    bool summed = !(claim->cues & CUE_AVERAGE) || claim->cues & CUE_TOTAL || claim->is_whole;
    /* "Lyon and Porto all came to" may give their total, but "each came to" does not. */
    bool apart = rows == rows_alike(view) && !fig_item_is(claim->each, " all ");
    struct fig_sum all = claim->wider_cues & CUE_REST && rows != sheet->body
                             ? fig_sum_of(sheet, sheet->body, column)
                             : sum;
    const struct {
        bool wanted;
        enum fig_step step;
        double value;
    } ways[] = {
        { rows->count > 1 && summed && !apart, FIG_TOTAL, sum.total },
        { rows->count > 1 && averaged, FIG_AVERAGE, sum.total / (double)sum.count },
        { all.count > sum.count, FIG_REST, all.total - sum.total },
        { all.count > sum.count && averaged, FIG_REST,
          (all.total - sum.total) / (double)(all.count - sum.count) },
    };

    for (size_t i = 0; i < ARRAY_LEN(ways); i++) {
        base.step = ways[i].step;
        base.value = ways[i].value * factor;
        base.open = base.step == FIG_REST ? sheet->body->open : rows->open;
        if (ways[i].wanted && fig_offer(view, base))
            return true;
    }
    if (rows != sheet->body || !(claim->wider_cues & (CUE_MEDIAN | CUE_AVERAGE)))
        return false;
    base.step = FIG_MEDIAN;
    base.value = fig_median_of(sheet, column) * factor;
    return (claim->wider_cues & CUE_MEDIAN || claim->numeral->hedge == FIG_ABOUT) &&
           fig_offer(view, base);
}

/* An average of averages or of ratings, weighted by a column of counts. */
static bool offer_weighted(struct fig_view *view, struct fig_column *column)
{
    struct fig_sheet *sheet = view->sheet;
    double factors[3];
    size_t count = fig_factors(view, column, factors);

    if (!column->values || sheet->row_count > FEW_ROWS ||
        !(column->key || column->cues & CUE_AVERAGE || fig_column_is_rate(column)))
        return false;
    for (size_t i = 0; i < min_size(sheet->column_count, MAX_RANKING_COLUMNS); i++) {
        const struct fig_column *weights = &sheet->columns[i];
        double sum = 0;

        if (!weights->values || weights->key || weights->fractional || weights == column)
            continue;
        for (size_t k = 0; k < sheet->body->count; k++)
            sum += column->values[sheet->body->rows[k]] * weights->values[sheet->body->rows[k]];
        sum /= fig_sum_of(sheet, sheet->body, weights).total;
        for (size_t k = 0; k < count; k++)
            if (fig_offer(view,
                          (struct fig_candidate){ sum * factors[k], FIG_WEIGHTED,
                                                  .a.column = column, .open = sheet->body->open }))
                return true;
    }
    return false;
}

/* "€3,479 a day", over the period that the SQL covers. */
static bool offer_spread(struct fig_view *view, const struct fig_column *column)
{
    struct fig_rows *rows = view->subject.loose ? view->sheet->body : view->subject.own;
    double parts = fig_literals_parts(&view->literals, view->trace->claim);

    return rows && parts > 1 &&
           fig_offer(view, (struct fig_candidate){
                               fig_sum_of(view->sheet, rows, column).total * column->factor / parts,
                               FIG_SPREAD, .a.column = column, .open = rows->open });
}

bool fig_trace_totals(struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_subject *subject = &view->subject;
    struct fig_sets sets = { 0 };
    double factors[3];

    if (claim->numeral->unit == FIG_TIMES ||
        (is_superlative(claim) && claim->is_linked && !subject->own && !claim->is_total &&
         !(claim->cues & SUMMARISES)))
        return false;
    if (subject->loose || claim->is_whole || claim->is_reference || claim->cues & CUE_WHOLE ||
        (!subject->near && (claim->item->clause > 0 || claim->cues & SUMMARISES)) ||
        (claim->cues & SUMMARISES && claim->from > 0 && !claim->sentence->header) ||
        (claim->cues & (CUE_AVERAGE | CUE_MEDIAN) && claim->compares))
        fig_sets_add(&sets, view->sheet->body);
    for (size_t i = 0; i < subject->groups.count; i++)
        fig_sets_add(&sets, subject->groups.sets[i]);
    for (size_t i = 0; i < subject->parts.count; i++)
        fig_sets_add(&sets, subject->parts.sets[i]);
    if (subject->own && claim->wider_cues & CUE_RUNNING)
        fig_sets_add(&sets,
                     fig_rows_between(view->sheet, subject->own, fig_rows_run(view->sheet, 0, 1)));
    for (size_t i = 0; i < view->sheet->column_count; i++) {
        struct fig_column *column = fig_measure(view, i);
        size_t count = column ? fig_factors(view, column, factors) : 0;

        for (size_t k = 0; k < count; k++)
            for (size_t set = 0; set < sets.count; set++)
                if (offer_totals(view, sets.sets[set], column, factors[k]))
                    return true;
        if (column && offer_spread(view, column))
            return true;
        if (view->allowed[i] && subject->loose && claim->wider_cues & (CUE_AVERAGE | CUE_WHOLE) &&
            offer_weighted(view, &view->sheet->columns[i]))
            return true;
    }
    return false;
}
