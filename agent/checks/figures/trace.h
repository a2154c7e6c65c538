/* The search for the value behind one figure. */
#pragma once

#include "agent/checks/figures/literals.h"

enum fig_step {
    FIG_CELL,
    FIG_TOTAL,
    FIG_AVERAGE,
    FIG_WEIGHTED,
    FIG_SPREAD,
    FIG_MEDIAN,
    FIG_REST,
    FIG_COUNT,
    FIG_DISTINCT,
    FIG_MEETING, /* How many values meet a bound. */
    FIG_BOUND,
    FIG_SHARE,
    FIG_DIFFERENCE,
    FIG_CHANGE,
    FIG_RATIO,
    FIG_SUM,
    FIG_PRODUCT,
};

/* One side of a derivation. Without rows, it is the whole column. */
struct fig_operand {
    const struct fig_rows *rows;
    const struct fig_column *column;
    bool averaged;
};

/* A value that the figure might be, in the figure's units. */
struct fig_candidate {
    double value;
    enum fig_step step;
    struct fig_operand a, b;
    bool open; /* It rests on all the rows of a truncated result. */
    long row;  /* Of a cell. */
    const struct fig_sheet *sheet;
};

struct fig_trace {
    const struct fig_claim *claim;
    struct fig_span spans[2]; /* The magnitudes that the figure may be written for. */
    size_t span_count;
    bool found;
    struct fig_candidate best; /* If not found, the one that was probably meant; or zeroed. */
    long stray;                /* If not found, another row whose cell it is; or -1. */
    double likeness;           /* How probably, from 0. */
};

/* The figure's view of one result. */
struct fig_view {
    struct fig_trace *trace;
    struct fig_sheet *sheet;
    struct fig_subject subject;
    bool *allowed; /* For each column. */
    bool narrowed;
    bool foreign;                   /* The figure is about a row that only other results have. */
    const struct fig_column *cited; /* That of the sentence's previous figure; or NULL. */
    struct fig_literals literals;
    const struct fig_view *views; /* Of all the results, this one among them. */
    size_t view_count;
};

void fig_trace_start(const struct fig_claim *claim, struct fig_trace *trace);
/* Whether the figure may be written for this value, whatever its sign. */
bool fig_trace_fits(const struct fig_trace *trace, double value);
/* True, and the search is over, if the candidate fits. Otherwise it may be kept as a hint. */
bool fig_offer(struct fig_view *view, struct fig_candidate candidate);
/* The factors that turn a column's values into the figure's units, and how many there are. */
size_t fig_factors(const struct fig_view *view, const struct fig_column *column, double factors[3]);
/* The column if the figure may be derived from it; or NULL. */
struct fig_column *fig_measure(const struct fig_view *view, size_t column);

/* Each gives true if it has found the figure. */
bool fig_trace_cells(struct fig_view *view);
bool fig_trace_totals(struct fig_view *view);
bool fig_trace_counts(struct fig_view *view);
bool fig_trace_bounds(struct fig_view *view);
bool fig_trace_shares(struct fig_view *view);
bool fig_trace_rows_compared(struct fig_view *view);
bool fig_trace_results_compared(struct fig_view *view);
bool fig_trace_columns_compared(struct fig_view *view);

/* For a figure that was not found, notes if it is a cell of a row other than the one named. */
void fig_trace_stray(struct fig_view *view);

/* What two values come to, as the figure compares them: a difference, a ratio or a change. Gives
 * how many candidates there are, with only their values and steps set. */
size_t fig_comparisons(const struct fig_claim *claim, double a, double b,
                       struct fig_candidate candidates[3]);

/* Fills in the figure's verdict, source and phrase. */
void fig_describe(struct arena *arena, const struct fig_trace *trace, struct figure *figure);
