/* A result, read once into the numbers, dates and sets of rows that figures are traced to. */
#pragma once

#include "agent/checks/figures.h"
#include "agent/checks/figures/dates.h"
#include "agent/checks/figures/numeral.h"
#include "base/map.h"

#define FIG_COLUMN_WORDS 6

struct fig_column {
    size_t index;
    struct str name;
    uint64_t words[FIG_COLUMN_WORDS]; /* The keys of the telling words of its name. */
    size_t word_count;
    uint64_t cues;  /* Of all the words of its name. */
    double *values; /* One a row, NaN for NULL. NULL unless the column holds numbers. */
    bool key;       /* Its numbers label rows, like ids and years, and do not add up. */
    bool dated;
    bool fractional;
    double factor;           /* What its name says that it counts: 0.01 for cents; else 1. */
    size_t least, greatest;  /* Rows. */
    double magnitude;        /* The greatest, whatever its sign. */
    struct fig_rank *ranked; /* Made when first needed. */
    size_t ranked_count;
};

/* Never empty. */
struct fig_rows {
    uint32_t *rows; /* Ascending. */
    size_t count;
    struct str name;
    bool open;               /* A truncated result may have more rows that belong here. */
    struct fig_rows *latest; /* Where "March" is in several years, those of the last. */
    struct fig_sum *sums;
};

struct fig_sum {
    double total;
    size_t count; /* Of cells that are not NULL. */
    bool known;
};

struct fig_sheet {
    struct arena *arena;
    const struct figure_evidence *evidence;
    size_t row_count;
    struct fig_column *columns;
    size_t column_count;
    struct fig_date **dates; /* For each column of dates, one a row. */
    size_t date_count;
    struct fig_rows *all;     /* NULL if there are no rows. */
    struct fig_rows *summary; /* A first or last row that totals the others, as ROLLUP adds. */
    struct fig_rows *body;    /* All but that. */
    bool hundredfold;         /* Its SQL may have made percentages of fractions. */
    struct map made;          /* Sets of rows, by what they were made from. */
    struct map sql_words;     /* By their keys. Made when first needed. */
    bool sql_read;
};

void fig_sheet_read(struct arena *arena, const struct figure_evidence *evidence,
                    struct fig_sheet *sheet);
bool fig_column_has_word(const struct fig_column *column, uint64_t key);
/* Whether the SQL has the name's first word, as it does where it filters on that name. */
bool fig_sql_mentions(struct fig_sheet *sheet, struct str name);
/* What a person would call the row. */
struct str fig_row_name(const struct fig_sheet *sheet, size_t row);

/* These give NULL for no rows. Asking again gives the same set, and so costs little. */
struct fig_rows *fig_rows_run(struct fig_sheet *sheet, size_t first, size_t count);
struct fig_rows *fig_rows_both(struct fig_sheet *sheet, struct fig_rows *a, struct fig_rows *b);
/* Either may be NULL. */
struct fig_rows *fig_rows_either(struct fig_sheet *sheet, struct fig_rows *a, struct fig_rows *b);
/* From the first row of a or b to the last. */
struct fig_rows *fig_rows_between(struct fig_sheet *sheet, const struct fig_rows *a,
                                  const struct fig_rows *b);
struct fig_rows *fig_rows_dated(struct fig_sheet *sheet, struct fig_date date, struct str name);
struct fig_rows *fig_rows_keyed(struct fig_sheet *sheet, struct fig_column *column, double key);
/* The row with the same labels and the latest date that is at least this far before the row's. */
struct fig_rows *fig_rows_earlier(struct fig_sheet *sheet, size_t row, int distance);

struct fig_sum fig_sum_of(struct fig_sheet *sheet, struct fig_rows *rows,
                          const struct fig_column *column);
double fig_median_of(struct fig_sheet *sheet, struct fig_column *column);
/* One of the rows whose value lies in the span; or -1. */
long fig_find_value(struct fig_sheet *sheet, const struct fig_rows *rows, struct fig_column *column,
                    struct fig_span span);
size_t fig_count_values(struct fig_sheet *sheet, struct fig_column *column, struct fig_span span);
size_t fig_count_distinct(struct fig_sheet *sheet, const struct fig_column *column);
