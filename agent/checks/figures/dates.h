/* Dates as people and databases write them, with whatever parts they give. */
#pragma once

#include "base/str.h"

/* A part that is not given is 0. A quarter or a half year has several months. */
struct fig_date {
    short year;
    unsigned char first_month, last_month, day;
    bool either_order; /* Like 3/4/2026, whose day and month may be the other way round. */
};

/* The length of the date that starts the text, with its time of day; or 0. A year alone is left
 * to the caller, who knows whether it could be an amount. */
size_t fig_date_read(struct str text, struct fig_date *date);
/* The length of the time of day that starts the text; or 0. */
size_t fig_time_len(struct str text);
/* Whether the written date means a row that has the other. */
bool fig_date_covers(struct fig_date written, struct fig_date cell);

/* Later dates give greater numbers, and a year adds FIG_YEAR_APART. */
#define FIG_YEAR_APART 512

static inline int fig_date_order(struct fig_date date)
{
    return date.year * FIG_YEAR_APART + date.first_month * 32 + date.day;
}

static inline bool fig_is_year(double value)
{
    return value >= 1900 && value < 2100;
}
