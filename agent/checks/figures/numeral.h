/* A number as people write it, and the values that it may stand for. */
#pragma once

#include "base/str.h"

enum fig_unit {
    FIG_PLAIN,
    FIG_MONEY,
    FIG_PERCENT,
    FIG_POINTS, /* Percentage points. */
    FIG_TIMES,
};

enum fig_hedge {
    FIG_EXACT,
    FIG_ABOUT,
    FIG_NEARLY,
    FIG_OVER,
    FIG_UNDER,
};

struct fig_reading {
    double digits; /* As a whole number. */
    double step;   /* What its last digit counts. */
};

struct fig_numeral {
    struct str text;
    /* "1.204" is 1204 in some languages, and "3m" may be metres. The likelier comes first. */
    struct fig_reading readings[2];
    size_t reading_count;
    double scale; /* That of its "K" or "million", which the steps include; or 1. */
    int sign;     /* 0 unless one is written. */
    enum fig_unit unit;
    enum fig_hedge hedge;
    bool bare;     /* Nothing but digits. */
    bool decimals; /* It has a fraction. */
    char point;    /* The decimal separator that it shows its writer to use; or 0. */
    bool doubtful; /* Its one separator may be either kind. */
};

struct fig_span {
    double low, high;
};

/* Reads the numeral that starts the text, with its sign, currency, scale and unit. Fails on what
 * only looks like one: "3rd", "1.2.3", "007". */
bool fig_numeral_read(struct str text, struct fig_numeral *numeral);
/* The factor that a word like "K" or "million" stands for; or 0. */
double fig_scale_of(struct str word);
void fig_numeral_rescale(struct fig_numeral *numeral, double scale);
/* The magnitudes that a reading may be written for, given its precision and its hedge. */
struct fig_span fig_numeral_span(const struct fig_numeral *numeral, size_t reading);

/* The magnitude of the likeliest reading. */
static inline double fig_numeral_value(const struct fig_numeral *numeral)
{
    return numeral->readings[0].digits * numeral->readings[0].step;
}
