/* Traces counts of rows, and the round bounds that rows are counted against. */
#include <math.h>

#include "agent/checks/figures/trace.h"

static bool offer_count(struct fig_view *view, size_t count, struct fig_candidate like)
{
    like.value = (double)count;
    if (fig_is_percent(view->trace->claim->numeral)) {
        like.value *= 100.0 / (double)view->sheet->body->count;
        like.open = view->sheet->body->open;
    }
    return fig_offer(view, like);
}

/* "12 products sold more than 100 units". */
static bool count_meeting(struct fig_view *view, const struct fig_item *bound)
{
    double limit = fig_numeral_value(bound->numeral);
    bool over = bound->numeral->hedge == FIG_OVER;

    for (size_t i = 0; i < view->sheet->column_count; i++) {
        struct fig_column *column = &view->sheet->columns[i];
        double at = fig_is_percent(bound->numeral) && column->magnitude <= 1 ? limit / 100 : limit;

        for (int strict = 0; column->values && !column->key && strict < 2; strict++) {
            double edge = strict ? nextafter(at, over ? INFINITY : -INFINITY) : at;
            struct fig_span span = { over ? edge : -INFINITY, over ? INFINITY : edge };
            size_t count = fig_count_values(view->sheet, column, span);

            if (count && offer_count(view, count,
                                     (struct fig_candidate){ .step = FIG_MEETING,
                                                             .a.column = column,
                                                             .open = view->sheet->body->open }))
                return true;
        }
    }
    return false;
}

static bool count_distinct(struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    struct fig_sentence nouns = { claim->sentence->items + claim->at + 1,
                                  min_size(claim->to - claim->at - 1, 3) };

    for (size_t i = 0; i < view->sheet->column_count; i++) {
        const struct fig_column *column = &view->sheet->columns[i];

        if ((!column->values || column->key) &&
            (fig_words_name(&nouns, column) ||
             (column->dated && fig_beside(claim, 1)->cues & CUE_TIME)) &&
            fig_offer(view, (struct fig_candidate){ (double)fig_count_distinct(view->sheet, column),
                                                    FIG_DISTINCT, .a.column = column,
                                                    .open = view->sheet->body->open }))
            return true;
    }
    return false;
}

/* Whether the figure could be a number of rows, or a percentage of them. */
static bool may_count(const struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_numeral *numeral = claim->numeral;

    if (fig_is_percent(numeral))
        return !view->narrowed && fig_item_is(fig_beside(claim, 1), " of ");
    if (numeral->unit != FIG_PLAIN ||
        (numeral->decimals && numeral->reading_count == 1 && numeral->scale == 1))
        return false;
    if (claim->item->positional || claim->cues & (CUE_CAPPED | CUE_PER))
        return true;
    if (claim->is_counting)
        return claim->is_whole ||
               !(view->narrowed && view->subject.near && view->subject.own->count == 1);
    return !view->narrowed && !(claim->cues & (CUE_EXTREME | CUE_AVERAGE)) && !claim->is_change &&
           !claim->is_gap && view->sheet->row_count != 1 &&
           (view->subject.loose || view->subject.own->count > 1);
}

bool fig_trace_counts(struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    const struct fig_subject *subject = &view->subject;
    struct fig_sheet *sheet = view->sheet;
    struct fig_candidate rows = { .step = FIG_COUNT };

    if (!may_count(view))
        return false;
    if (!sheet->body)
        return !fig_is_percent(claim->numeral) && fig_offer(view, rows);

    /* "The first 1,000" and "more than 1,000" own up to the cut. */
    rows.open = sheet->evidence->rows->cut != DB_WHOLE && claim->numeral->hedge != FIG_OVER &&
                !(claim->wider_cues & CUE_CAPPED) && !claim->item->positional;
    if (((claim->is_counting || subject->loose) && offer_count(view, sheet->body->count, rows)) ||
        (!fig_is_percent(claim->numeral) && count_distinct(view)))
        return true;
    struct fig_sets groups = subject->groups;
    for (size_t i = 0; i < subject->parts.count; i++)
        fig_sets_add(&groups, subject->parts.sets[i]);
    for (size_t i = 0; i < groups.count; i++) {
        const struct fig_rows *group = groups.sets[i];
        /* A group that only gathers the sentence's names is no count, unless a noun says so. */
        bool countable =
            claim->cues & CUE_PER || (group->count > 1 && (claim->is_counting || group->name.len));

        rows.a.rows = group;
        rows.open = group->open;
        if (countable && offer_count(view, group->count, rows))
            return true;
        rows.a.rows = NULL;
        rows.open = sheet->body->open;
        if (claim->cues & CUE_REST && group->count < sheet->body->count &&
            offer_count(view, sheet->body->count - group->count, rows))
            return true;
    }
    for (size_t i = 0; i < claim->sentence->count; i++)
        if (i != claim->at && fig_is_bound(&claim->sentence->items[i]))
            return count_meeting(view, &claim->sentence->items[i]);
    return false;
}

static bool is_round(const struct fig_numeral *numeral)
{
    double digits = numeral->readings[0].digits;

    while (digits >= 10 && fmod(digits, 10) == 0)
        digits /= 10;
    return digits < 100 && (digits < 20 || fmod(digits, 5) == 0 || numeral->scale > 1 ||
                            digits != numeral->readings[0].digits);
}

/* Whether the sentence speaks of several rows at once: "most", "every", "12 products". */
static bool is_sweeping(const struct fig_claim *claim)
{
    for (size_t i = 0; i < claim->at; i++) {
        const struct fig_item *item = &claim->sentence->items[i];

        if (item->cues & CUE_EVERY || fig_meaning_of(&item->token).number ||
            (item->numeral && item->numeral->bare && item->clause == claim->item->clause))
            return true;
    }
    return claim->cues & CUE_EVERY;
}

/* A round bound is not itself in the results, so it counts as found where values lie near it. */
bool fig_trace_bounds(struct fig_view *view)
{
    const struct fig_claim *claim = view->trace->claim;
    double bound = fig_numeral_value(claim->numeral), factors[3];

    if (!(fig_is_bound(claim->item) || claim->item->cues & CUE_RANGE) ||
        !is_round(claim->numeral) || !is_sweeping(claim))
        return false;
    for (size_t i = 0; i < view->sheet->column_count; i++) {
        struct fig_column *column = fig_measure(view, i);
        size_t count = column ? fig_factors(view, column, factors) : 0;

        for (size_t k = 0; k < count; k++) {
            struct fig_span around = { bound / factors[k] / 2, bound / factors[k] * 2 };

            if (fig_find_value(view->sheet, view->sheet->body, column, around) >= 0)
                return fig_offer(view,
                                 (struct fig_candidate){ bound, FIG_BOUND, .a.column = column });
        }
    }
    return false;
}
