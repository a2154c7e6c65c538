#include "agent/checks/figures.h"

#include <math.h>

#include "agent/checks/figures/trace.h"

#define MAX_STATED 8
#define MAX_QUESTION_NUMBERS 100
/* A figure takes a step for each column of each result, and a few for the result itself. One that
 * is not found has been through every search, and takes several times as many. */
#define MAX_STEPS 2000000
#define STEPS_PER_RESULT 8
#define WEIGHT_OF_MISS 8

/* A figure of the sentence in hand or of the one before. */
struct stated {
    const struct fig_sentence *sentence;
    size_t at;
    struct figure figure;
    bool known; /* It is a quantity, from a result or the question. */
    bool is_reference;
    struct fig_candidate source;
};

struct checker {
    struct arena *arena; /* The caller's. */
    struct fig_reader reader;
    struct fig_view *views;
    size_t steps, steps_per_figure;

    double asked[MAX_QUESTION_NUMBERS];
    size_t asked_count;
};

static void read_question(struct checker *checker, struct str question)
{
    struct fig_numeral numeral;
    struct fig_token token;

    while (checker->asked_count < MAX_QUESTION_NUMBERS && fig_token_next(&question, &token)) {
        struct str text = { token.text.ptr, token.text.len + question.len };

        if (fig_is_digit(text.ptr[0]) && fig_numeral_read(text, &numeral)) {
            checker->asked[checker->asked_count++] = fig_numeral_value(&numeral);
            question = str_from(text, numeral.text.len);
        } else if (fig_meaning_of(&token).number) {
            checker->asked[checker->asked_count++] = fig_meaning_of(&token).number;
        }
    }
}

static bool is_asked(const struct checker *checker, const struct fig_claim *claim)
{
    double value = fig_numeral_value(claim->numeral);

    for (size_t i = 0; i < checker->asked_count; i++)
        if (fabs(checker->asked[i] - value) <= value * 1e-9)
            return true;
    return false;
}

static bool is_bound(const struct fig_claim *claim)
{
    return fig_is_bound(claim->item) || claim->cues & CUE_LIMIT;
}

/* The question's number is no answer to what a cell holds: "Lyon sold 100", "the count is 3". */
static bool may_quote(const struct checker *checker, const struct fig_claim *claim)
{
    if (claim->item->positional || claim->is_reference ||
        fig_beside(claim, -1)->cues & (CUE_ARTICLE | CUE_LAST) ||
        fig_item_is(fig_beside(claim, -1), " not "))
        return true;
    for (size_t i = 0; i < checker->reader.sheet_count; i++)
        if (checker->views[i].subject.near && (checker->views[i].narrowed || !claim->is_counting))
            return false;
    return claim->is_counting || claim->numeral->unit != FIG_PLAIN ||
           fig_numeral_value(claim->numeral) > 12;
}

static void open_views(struct checker *checker, struct fig_trace *trace,
                       const struct fig_column *cited)
{
    size_t count = checker->reader.sheet_count;
    struct str name = { 0 };

    for (struct fig_view *view = checker->views; view < checker->views + count; view++) {
        view->trace = trace;
        view->cited = cited;
        view->narrowed = fig_claim_columns(trace->claim, view->sheet, view->allowed);
        fig_subject_find(trace->claim, view->sheet, &view->subject);
        /* Any result may be about a date, whether or not its SQL spells it. */
        if (view->subject.name.len && !view->sheet->date_count)
            name = view->subject.name;
    }
    for (struct fig_view *view = checker->views; view < checker->views + count; view++)
        view->foreign = name.len && !view->subject.own && !fig_sql_mentions(view->sheet, name);
}

/* The plainest explanation wins, and then the newest result. */
static void search_results(struct checker *checker)
{
    static bool (*const searches[])(struct fig_view *) = {
        fig_trace_cells,
        fig_trace_totals,
        fig_trace_counts,
        fig_trace_shares,
        fig_trace_bounds,
        fig_trace_rows_compared,
        fig_trace_results_compared,
        fig_trace_columns_compared,
    };

    for (size_t i = 0; i < ARRAY_LEN(searches); i++)
        for (size_t k = checker->reader.sheet_count; k-- > 0;) {
            struct fig_view *view = &checker->views[k];

            if ((view->sheet->body || searches[i] == fig_trace_counts) && searches[i](view))
                return;
        }
    for (size_t k = 0; k < checker->reader.sheet_count; k++)
        fig_trace_stray(&checker->views[k]);
}

static void support(struct figure *figure, unsigned result, struct str how)
{
    *figure = (struct figure){ figure->text, figure->offset, true, result, -1, -1, how };
}

static void check(struct checker *checker, struct stated *stated, const struct fig_column *cited)
{
    struct fig_claim claim;
    struct fig_trace trace;

    if (checker->steps > MAX_STEPS) {
        stated->figure.how = STR("not checked: the answer has too many figures for its results");
        return;
    }
    fig_claim_read(stated->sentence, stated->at, &claim);
    stated->is_reference = claim.is_reference;
    for (size_t i = checker->reader.sheet_count; i-- > 0;) {
        const char *how = fig_literals_find(&checker->views[i].literals, &claim);

        if (how) {
            support(&stated->figure, checker->reader.sheets[i].evidence->number, str_of(how));
            return;
        }
    }
    if (claim.item->namings) {
        support(&stated->figure, claim.item->namings->sheet->evidence->number,
                STR("a number of rows"));
        return;
    }
    fig_trace_start(&claim, &trace);
    open_views(checker, &trace, cited);

    bool asked = is_asked(checker, &claim);
    if (!asked || !is_bound(&claim))
        search_results(checker);
    checker->steps += checker->steps_per_figure * (trace.found ? 1 : WEIGHT_OF_MISS);
    if (!trace.found && asked && (is_bound(&claim) || may_quote(checker, &claim))) {
        support(&stated->figure, 0, STR("from the question"));
        stated->known = true;
        stated->source.value = fig_numeral_value(claim.numeral);
        return;
    }
    fig_describe(checker->arena, &trace, &stated->figure);
    stated->known = trace.found && trace.best.step != FIG_BOUND;
    stated->source = trace.best;
}

/* Two rows' cells of one column are compared where the rows are named, which is stricter. */
static bool may_combine(const struct fig_claim *claim, const struct stated *a,
                        const struct stated *b)
{
    const struct fig_numeral *x = a->sentence->items[a->at].numeral;
    const struct fig_numeral *y = b->sentence->items[b->at].numeral;
    bool cells = a->source.step == FIG_CELL && b->source.step == FIG_CELL;
    size_t names = 0;

    for (size_t i = 0; i < claim->sentence->count; i++)
        names += claim->sentence->items[i].namings && !claim->sentence->items[i].vague;
    /* A difference and one side of it also give a value that is not the other side. */
    if (!fig_is_percent(claim->numeral) && names > 1 &&
        (a->source.step == FIG_DIFFERENCE || b->source.step == FIG_DIFFERENCE))
        return false;
    if (a->source.value == b->source.value || fig_is_percent(x) != fig_is_percent(y) ||
        (a->sentence != b->sentence && names > 1))
        return false;
    /* The text itself compares "620 against 462". */
    return names < 2 || (b == a + 1 && b->is_reference && a->sentence == claim->sentence) ||
           (a->sentence == claim->sentence && (!cells || a->source.a.column != b->source.a.column));
}

static bool combines(const struct fig_trace *trace, const struct stated *first,
                     const struct stated *second)
{
    const struct fig_claim *claim = trace->claim;
    const struct fig_numeral *like = first->sentence->items[first->at].numeral;
    double a = first->source.value, b = second->source.value;
    double low = fmin(fabs(a), fabs(b)), high = fmax(fabs(a), fabs(b));
    bool alike = like->unit == second->sentence->items[second->at].numeral->unit;
    bool percent = claim->numeral->unit == FIG_PERCENT;
    struct fig_candidate candidates[3];
    size_t count = alike ? fig_comparisons(claim, a, b, candidates) : 0;

    for (size_t i = 0; i < count; i++)
        if (fig_trace_fits(trace, candidates[i].value))
            return true;
    if (percent && !fig_is_percent(like))
        return alike && !claim->is_change && fig_trace_fits(trace, 100 * low / high);
    if (claim->is_mean && !percent && fig_trace_fits(trace, high / low))
        return true;
    return alike && claim->wider_cues & (CUE_TOTAL | CUE_WHOLE) && fig_trace_fits(trace, a + b);
}

/* "€120K, up 20% from €100K": a figure may follow from two beside it, even of different results. */
static void check_against_neighbours(struct checker *checker, struct stated *all, size_t from,
                                     size_t to, struct stated *stated)
{
    struct fig_claim claim;
    struct fig_trace trace;

    fig_claim_read(stated->sentence, stated->at, &claim);
    fig_trace_start(&claim, &trace);
    for (const struct stated *a = all + from; a < all + to; a++)
        for (const struct stated *b = a + 1; a->known && b < all + to; b++)
            if (b->known && may_combine(&claim, a, b) && combines(&trace, a, b)) {
                support(&stated->figure, a->figure.result,
                        arena_printf(checker->arena, "from %.*s and %.*s", STR_ARG(a->figure.text),
                                     STR_ARG(b->figure.text)));
                return;
            }
}

static void start(struct checker *checker, struct str answer,
                  const struct figure_evidence *evidence)
{
    struct fig_reader *reader = &checker->reader;
    size_t count = reader->sheet_count;

    reader->sheets = ARENA_NEW(reader->arena, struct fig_sheet, count);
    checker->views = ARENA_NEW(reader->arena, struct fig_view, count);

    for (size_t i = 0; i < count; i++) {
        fig_sheet_read(reader->arena, &evidence[i], &reader->sheets[i]);

        checker->views[i] = (struct fig_view){
            .sheet = &reader->sheets[i],
            .allowed = ARENA_NEW(reader->arena, bool, evidence[i].rows->column_count),
            .views = checker->views,
            .view_count = count,
        };
        fig_literals_read(reader->arena, evidence[i].sql, &checker->views[i].literals);
        checker->steps_per_figure += STEPS_PER_RESULT + evidence[i].rows->column_count;
    }
    fig_labels_read(reader->arena, reader->sheets, count, answer, &reader->labels);
}

static bool has_digit(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (fig_is_digit(text.ptr[i]))
            return true;
    return false;
}

size_t figures_check(struct arena *arena, struct str answer, struct str question,
                     const struct figure_evidence *evidence, size_t count, struct figure **figures)
{
    struct arena scratch = { 0 };
    struct checker checker = { arena, { &scratch, .sheet_count = count } };
    struct stated *all = NULL;
    size_t stated_count = 0, previous = 0, figure_count = 0;

    *figures = NULL;
    if (!has_digit(answer))
        return 0;
    start(&checker, answer, evidence);
    read_question(&checker, question);
    for (const struct fig_sentence *sentence = fig_prose_read(&checker.reader, answer); sentence;
         sentence = sentence->next) {
        size_t first = stated_count, known = 0;

        for (size_t at = 0; at < sentence->count; at++) {
            if (!sentence->items[at].numeral)
                continue;

            struct str text = sentence->items[at].token.text;
            struct stated *stated = ARENA_PUSH(&scratch, all, stated_count);
            *stated = (struct stated){
                sentence, at, { text, (size_t)(text.ptr - answer.ptr), .row = -1, .column = -1 }
            };
            check(&checker, stated, stated > all + first ? stated[-1].source.a.column : NULL);
            known += stated->known;
        }
        /* A sentence with two figures of its own to work from needs none of the one before. */
        if (known > 1 || (sentence->listed && sentence->opens))
            previous = first;
        for (size_t i = first; i < stated_count; i++) {
            if (!all[i].figure.supported)
                check_against_neighbours(&checker, all,
                                         max_size(previous, i - min_size(i, MAX_STATED)),
                                         min_size(stated_count, i + MAX_STATED), &all[i]);
            if (all[i].figure.supported || !sentence->items[all[i].at].optional)
                *ARENA_PUSH(arena, *figures, figure_count) = all[i].figure;
        }
        previous = first;
    }
    arena_free(&scratch);
    return figure_count;
}
