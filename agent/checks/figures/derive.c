/* Traces a figure to two values: a share, a difference, a ratio or a change. */
#include <math.h>

#include "agent/checks/figures/trace.h"

/* With more, the columns to be combined must be named. */
#define FEW_MEASURES 5
#define FIRST_COLUMNS 10
#define MAX_PAIRED_COLUMNS 8

static double total_of(struct fig_view *view, struct fig_rows *rows,
                       const struct fig_column *column)
{
    return fig_sum_of(view->sheet, rows, column).total;
}

static double average_of(struct fig_view *view, struct fig_rows *rows,
                         const struct fig_column *column)
{
    struct fig_sum sum = fig_sum_of(view->sheet, rows, column);

    return sum.total / (double)sum.count;
}

static struct fig_rows *one_row(struct fig_view *view, size_t row)
{
    return fig_rows_run(view->sheet, row, 1);
}

static bool says(const struct fig_claim *claim, uint64_t cues)
{
    return (claim->sentence->cues | claim->heading.cues) & cues;
}

/* Each further column adds chance matches, so past the first few the sentence must name it. */
static const struct fig_column *derivable(const struct fig_view *view, size_t index)
{
    const struct fig_column *column = fig_measure(view, index);

    return column && (index < FIRST_COLUMNS || view->narrowed ||
                      fig_words_name(view->trace->claim->sentence, column))
               ? column
               : NULL;
}

/* The rows that words like "the leader", "the lowest" and "the latest month" stand for. */
static void add_implied(struct fig_view *view, const struct fig_column *column,
                        struct fig_sets *sets)
{
    uint64_t cues = view->trace->claim->wider_cues;
    const struct fig_rows *body = view->sheet->body;

    if (view->foreign)
        return;
    fig_sets_add(sets, one_row(view, body->rows[0]));
    if (view->sheet->date_count || body->count == 2)
        fig_sets_add(sets, one_row(view, body->rows[body->count - 1]));
    if (cues & (CUE_EXTREME | CUE_RANGE)) {
        fig_sets_add(sets, one_row(view, column->greatest));
        fig_sets_add(sets, one_row(view, column->least));
    }
    if (cues & CUE_ANOTHER && !view->sheet->columns->dated)
        fig_sets_add(sets, one_row(view, body->rows[0] + 1));
}

/* For "the top three are within €500". */
static void add_ends(struct fig_view *view, const struct fig_rows *rows, struct fig_sets *sets)
{
    fig_sets_add(sets, one_row(view, rows->rows[0]));
    fig_sets_add(sets, one_row(view, rows->rows[rows->count - 1]));
}

/* What the figure may be a share or a comparison of. */
static struct fig_sets parts_of(struct fig_view *view, const struct fig_column *column)
{
    const struct fig_subject *subject = &view->subject;
    struct fig_sets parts = subject->parts;

    for (size_t i = 0; i < subject->groups.count; i++)
        if (!subject->near || view->trace->claim->wider_cues & (CUE_WHOLE | CUE_TOTAL | CUE_REST) ||
            subject->own->count > 1)
            fig_sets_add(&parts, subject->groups.sets[i]);
    /* Where the wording leaves open which name is meant, each of them may be. */
    for (size_t i = 0; subject->own && subject->own->count > 1 && i < subject->others.count; i++)
        if (fig_rows_both(view->sheet, subject->own, subject->others.sets[i]))
            fig_sets_add(&parts, subject->others.sets[i]);
    if (subject->own && view->trace->claim->wider_cues & CUE_RUNNING)
        fig_sets_add(&parts, fig_rows_between(view->sheet, subject->own, one_row(view, 0)));
    if (subject->own && subject->own->count > 1 && view->trace->claim->wider_cues & CUE_CHANGE)
        add_ends(view, subject->own, &parts);
    if (subject->loose && !subject->near &&
        (subject->others.count < 2 ||
         view->trace->claim->wider_cues & (CUE_EXTREME | CUE_ANOTHER | CUE_RANGE)))
        add_implied(view, column, &parts);
    return parts;
}

static bool offer_share(struct fig_view *view, struct fig_candidate share, double whole)
{
    share.value = 100 * share.value / whole;
    if (fig_offer(view, share))
        return true;
    share.value = 100 - share.value;
    share.step = FIG_REST;
    return view->trace->claim->wider_cues & CUE_REST && fig_offer(view, share);
}

/* A total that another query gave, alone in its row. */
static bool share_of_other_result(struct fig_view *view, struct fig_candidate share)
{
    for (size_t k = 0; k < view->view_count; k++) {
        const struct fig_sheet *other = view->views[k].sheet;

        for (size_t i = 0; other != view->sheet && other->row_count == 1 &&
                           i < min_size(other->column_count, MAX_PAIRED_COLUMNS);
             i++) {
            share.b = (struct fig_operand){ .column = &other->columns[i] };
            if (other->columns[i].values && other->columns[i].values[0] > share.value &&
                offer_share(view, share, other->columns[i].values[0]))
                return true;
        }
    }
    return false;
}

bool fig_trace_shares(struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    struct fig_sets wholes = { 0 };

    if (claim->numeral->unit != FIG_PERCENT || claim->is_change)
        return false;
    fig_sets_add(&wholes, view->sheet->body);
    for (size_t i = 0; i < view->subject.groups.count; i++)
        fig_sets_add(&wholes, view->subject.groups.sets[i]);
    for (size_t i = 0; i < view->sheet->column_count; i++) {
        const struct fig_column *column = derivable(view, i);

        if (!column || column->cues & (CUE_PERCENT | CUE_AVERAGE) ||
            (fig_column_is_rate(column) && column->magnitude <= 100))
            continue;

        struct fig_candidate everything = { 100, FIG_SHARE, { .column = column } };
        if (claim->cues & (CUE_TOTAL | CUE_WHOLE) && !view->subject.near &&
            fig_numeral_value(claim->numeral) == 100 && fig_offer(view, everything))
            return true;

        struct fig_sets parts = parts_of(view, column);
        for (size_t p = 0; p < parts.count; p++) {
            struct fig_rows *part = parts.sets[p];
            struct fig_candidate share = {
                total_of(view, part, column), FIG_SHARE, { part, column }, .open = part->open
            };

            if (share_of_other_result(view, share))
                return true;
            for (size_t w = 0; w < wholes.count; w++) {
                struct fig_rows *whole = wholes.sets[w];

                share.b = (struct fig_operand){ w ? whole : NULL, column };
                share.open = whole->open;
                if (whole->count > part->count &&
                    offer_share(view, share, total_of(view, whole, column)))
                    return true;
            }
        }
    }
    return false;
}

size_t fig_comparisons(const struct fig_claim *claim, double a, double b,
                       struct fig_candidate candidates[3])
{
    double low = fmin(fabs(a), fabs(b)), high = fmax(fabs(a), fabs(b)), gap = fabs(a - b);
    enum fig_unit unit = claim->numeral->unit;
    size_t count = 0;

    if (isnan(gap))
        return 0;
    if (claim->is_multiple) {
        candidates[count++] = (struct fig_candidate){ high / low, FIG_RATIO };
        if (a < b)
            candidates[count++] = (struct fig_candidate){ low / high, FIG_RATIO };
        return count;
    }
    if (unit != FIG_PERCENT) {
        candidates[0] = (struct fig_candidate){ gap, FIG_DIFFERENCE };
        return claim->compares;
    }
    if (claim->compares && claim->direction >= 0)
        candidates[count++] = (struct fig_candidate){ 100 * gap / low, FIG_CHANGE };
    if (claim->compares && claim->direction <= 0)
        candidates[count++] = (struct fig_candidate){ 100 * gap / high, FIG_CHANGE };
    if (claim->is_fraction)
        candidates[count++] = (struct fig_candidate){ 100 * low / high, FIG_RATIO };
    return count;
}

static bool offer_comparisons(struct fig_view *view, struct fig_candidate like, double a, double b)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_column *column = like.a.column;
    struct fig_candidate candidates[3];
    size_t count = fig_comparisons(claim, a, b, candidates);

    if (a < b && !(claim->direction < 0 && fig_is_percent(claim->numeral))) {
        struct fig_operand larger = like.b;

        like.b = like.a;
        like.a = larger;
    }
    for (size_t i = 0; i < count; i++) {
        like.step = candidates[i].step;
        like.value = candidates[i].value * (like.step == FIG_DIFFERENCE ? column->factor : 1);
        if (claim->numeral->unit != FIG_POINTS && fig_offer(view, like))
            return true;
    }
    /* Rates differ by points, which people also write as "3.7%" or "3.7 points". */
    like.step = FIG_DIFFERENCE;
    like.value = fabs(a - b) * (column->magnitude <= 1 ? 100 : 1);
    return claim->compares && (fig_column_is_rate(column) || column->magnitude <= 1) &&
           fig_offer(view, like);
}

static bool compare_rows(struct fig_view *view, struct fig_rows *a, struct fig_rows *b,
                         const struct fig_column *column)
{
    const struct fig_claim *claim = view->trace->claim;
    struct fig_candidate like = { .a = { a, column },
                                  .b = { b == view->sheet->body ? NULL : b, column },
                                  .open = a->open || b->open };

    if (a == b || (a->count == 1 && b->count == 1 && a->rows[0] == b->rows[0]))
        return false;
    if (b != view->sheet->body &&
        offer_comparisons(view, like, total_of(view, a, column), total_of(view, b, column)))
        return true;
    like.a.averaged = a->count > 1;
    like.b.averaged = b->count > 1;
    return (claim->wider_cues & CUE_AVERAGE || fig_column_is_rate(column)) &&
           a->count + b->count > 2 &&
           offer_comparisons(view, like, average_of(view, a, column), average_of(view, b, column));
}

/* What a part is compared with: the other names, or else what the wording implies. */
static struct fig_sets partners_of(struct fig_view *view, const struct fig_rows *part,
                                   const struct fig_column *column)
{
    const struct fig_claim *claim = view->trace->claim;
    struct fig_sets partners = view->subject.others;
    size_t row = part->rows[0], named = 0;
    uint64_t cues = claim->cues | fig_item_at(claim->sentence, claim->to)->cues;

    for (size_t i = claim->to; i < min_size(claim->to + 6, claim->sentence->count); i++)
        cues |= claim->sentence->items[i].cues;
    for (size_t i = 0; i < claim->sentence->count; i++)
        named += claim->sentence->items[i].namings && !claim->sentence->items[i].vague;
    for (size_t i = 0; i < view->subject.groups.count && claim->sentence->cues & CUE_WHOLE; i++)
        fig_sets_add(&partners, view->subject.groups.sets[i]);
    if (cues & CUE_AVERAGE)
        fig_sets_add(&partners, view->sheet->body);
    if (part->count > 1)
        return partners;
    if (view->subject.own && view->subject.own->count > 1 && claim->wider_cues & CUE_CHANGE)
        add_ends(view, view->subject.own, &partners);
    if (view->sheet->date_count && (named < 2 || cues & CUE_ANOTHER || claim->sentence->listed ||
                                    partners.count < 2 || says(claim, CUE_YEAR | CUE_TIME))) {
        fig_sets_add(&partners, fig_rows_earlier(view->sheet, row, 1));
        if (says(claim, CUE_YEAR))
            fig_sets_add(&partners, fig_rows_earlier(view->sheet, row, FIG_YEAR_APART));
    }
    if (cues & CUE_ANOTHER && !view->sheet->columns->dated)
        fig_sets_add(&partners, one_row(view, row + 1));
    if (!view->subject.own || cues & (CUE_EXTREME | CUE_FIRST) || says(claim, CUE_START))
        add_implied(view, column, &partners);
    return partners;
}

bool fig_trace_rows_compared(struct fig_view *view)
{
    struct fig_candidate unused[3];

    if (view->sheet->row_count < 2 || fig_comparisons(view->trace->claim, 1, 2, unused) == 0)
        return false;
    for (size_t i = 0; i < view->sheet->column_count; i++) {
        const struct fig_column *column = derivable(view, i);
        struct fig_sets parts = column ? parts_of(view, column) : (struct fig_sets){ 0 };

        for (size_t p = 0; p < parts.count; p++) {
            struct fig_sets partners = partners_of(view, parts.sets[p], column);

            for (size_t k = 0; k < partners.count; k++)
                if (compare_rows(view, parts.sets[p], partners.sets[k], column))
                    return true;
        }
    }
    return false;
}

/* The one row that the figure can be about; or NULL. */
static const struct fig_rows *sole_row(const struct fig_view *view)
{
    const struct fig_rows *rows = view->subject.own ? view->subject.own : view->sheet->all;

    return rows && rows->count == 1 ? rows : NULL;
}

/* The same thing from two queries, as for this month and the last. */
bool fig_trace_results_compared(struct fig_view *view)
{
    const struct fig_rows *mine = sole_row(view);

    for (const struct fig_view *other = view->views; mine && other < view; other++)
        for (size_t i = 0;
             sole_row(other) && i < min_size(view->sheet->column_count, other->sheet->column_count);
             i++) {
            const struct fig_column *a = fig_measure(view, i), *b = &other->sheet->columns[i];

            if (a && b->values && !b->key &&
                offer_comparisons(view, (struct fig_candidate){ .a = { mine, a }, .b.column = b },
                                  a->values[mine->rows[0]], b->values[sole_row(other)->rows[0]]))
                return true;
        }
    return false;
}

static bool combine_columns(struct fig_view *view, struct fig_rows *rows,
                            const struct fig_column *first, const struct fig_column *second)
{
    const struct fig_claim *claim = view->trace->claim;
    double a = total_of(view, rows, first), b = total_of(view, rows, second);
    const struct fig_rows *named = rows == view->sheet->body ? NULL : rows;
    struct fig_candidate like = {
        a / b, FIG_RATIO, { named, first }, { named, second }, rows->open
    };
    bool percent = claim->numeral->unit == FIG_PERCENT;
    bool rates = (first->cues | second->cues) & (CUE_PERCENT | CUE_AVERAGE);

    bool unit_price = claim->numeral->unit == FIG_MONEY && says(claim, CUE_PRICE) &&
                      !view->narrowed && first->cues & CUE_MONEY && !(second->cues & CUE_MONEY);

    like.value *= percent ? 100 : first->factor;
    if (!rates && (percent ? !claim->is_change && a <= b : claim->is_mean || unit_price) &&
        fig_offer(view, like))
        return true;
    like.value = 100 - like.value;
    if (percent && !rates && a <= b && claim->wider_cues & CUE_REST && fig_offer(view, like))
        return true;
    like.value = 100 * a / (a + b);
    if (percent && !rates && !claim->is_change && view->sheet->row_count == 1 &&
        fig_offer(view, like))
        return true;
    /* Counts, money and fractions are not added to or taken from each other. */
    bool unlike = ((fig_column_is_count(first) || fig_column_is_count(second)) &&
                   (first->cues ^ second->cues) & (CUE_MONEY | CUE_AVERAGE)) ||
                  (fig_column_is_rate(first) != fig_column_is_rate(second) &&
                   (first->magnitude <= 1) != (second->magnitude <= 1));
    /* Something that no column is called, like the cost in revenue and profit. */
    like.value = a - b;
    like.step = FIG_DIFFERENCE;
    if (!percent && !rates && !unlike && !view->narrowed && a > b &&
        claim->numeral->readings[0].digits >= 100 && b >= a / 20 && fig_offer(view, like))
        return true;
    if (first > second)
        return false;
    like.value = a * b;
    like.step = FIG_PRODUCT;
    if (rows->count == 1 && claim->numeral->unit == FIG_MONEY && says(claim, CUE_WORTH) &&
        fig_offer(view, like))
        return true;
    if (unlike)
        return false;
    like.value = a + b;
    like.step = FIG_SUM;
    if (!percent && claim->cues & (CUE_TOTAL | CUE_WHOLE) && view->allowed[first->index] &&
        view->allowed[second->index] && fig_offer(view, like))
        return true;
    /* Where rows are compared, columns are not. */
    return (view->subject.others.count < 2 || claim->sentence->listed || claim->heading.count ||
            (!view->narrowed && !claim->is_multiple)) &&
           (view->allowed[first->index] || view->allowed[second->index]) &&
           offer_comparisons(view, like, a, b);
}

/* Two cells of one row, as in revenue per order, or this year against last. */
bool fig_trace_columns_compared(struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_column *columns[MAX_PAIRED_COLUMNS];
    struct fig_sets parts = view->subject.parts;
    size_t count = 0, measures = 0;

    for (size_t i = 0; i < view->sheet->column_count; i++)
        measures += view->sheet->columns[i].values && !view->sheet->columns[i].key;
    for (size_t i = 0; i < view->sheet->column_count && count < MAX_PAIRED_COLUMNS; i++) {
        const struct fig_column *column = &view->sheet->columns[i];

        if (column->values && !column->key &&
            (measures <= FEW_MEASURES || fig_words_name(claim->sentence, column) ||
             fig_words_name(&claim->heading, column)))
            columns[count++] = column;
    }

    if (!view->subject.near || claim->cues & CUE_WHOLE)
        fig_sets_add(&parts, view->sheet->body);
    /* "28–31% in every category". */
    for (size_t row = 0; claim->item->cues & CUE_RANGE && !view->subject.near &&
                         row < min_size(view->sheet->row_count, FIG_MAX_SETS);
         row++)
        fig_sets_add(&parts, one_row(view, row));
    for (size_t p = 0; p < parts.count; p++)
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < count; b++)
                if (a != b && combine_columns(view, parts.sets[p], columns[a], columns[b]))
                    return true;
    return false;
}
