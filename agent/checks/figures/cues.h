/* The words that say what kind of figure a number is. */
#pragma once

#include "agent/checks/figures/tokens.h"

#define CUE_ABOUT (1ULL << 0)
#define CUE_NEARLY (1ULL << 1)
#define CUE_OVER (1ULL << 2)
#define CUE_UNDER (1ULL << 3)
#define CUE_UP (1ULL << 4)
#define CUE_DOWN (1ULL << 5)
#define CUE_CHANGE (1ULL << 6)
#define CUE_VERSUS (1ULL << 7)
#define CUE_PLACE (1ULL << 8) /* Ties a figure to the name after it: "860 in Porto". */
#define CUE_LINK (1ULL << 9)  /* Ties a figure to the column before it: "sales of 860". */
#define CUE_ARTICLE (1ULL << 10)
#define CUE_AND (1ULL << 11)
#define CUE_BUT (1ULL << 12)
#define CUE_TOTAL (1ULL << 13)
#define CUE_WHOLE (1ULL << 14)
#define CUE_AVERAGE (1ULL << 15)
#define CUE_MEDIAN (1ULL << 16)
#define CUE_SHARE (1ULL << 17)
#define CUE_PER (1ULL << 18)
#define CUE_HIGH (1ULL << 19)
#define CUE_ANOTHER (1ULL << 20) /* Points to a row without naming it. */
#define CUE_REST (1ULL << 21)
#define CUE_PRONOUN (1ULL << 22)
#define CUE_EVERY (1ULL << 23)
#define CUE_FIRST (1ULL << 24)
#define CUE_LAST (1ULL << 25)
#define CUE_TIME (1ULL << 26)
#define CUE_NUMBERED (1ULL << 27) /* A number after it is an identifier. */
#define CUE_CAPPED (1ULL << 28)
#define CUE_OFFER (1ULL << 29)
#define CUE_IN_ORDER (1ULL << 30)
#define CUE_RUNNING (1ULL << 31)
#define CUE_SINCE (1ULL << 32)
#define CUE_SHORTENED (1ULL << 33) /* Its full stop ends no sentence. */
#define CUE_COUNT (1ULL << 34)
#define CUE_PERCENT (1ULL << 35)
#define CUE_RATE (1ULL << 36)
#define CUE_KEY (1ULL << 37) /* Ends the name of a column whose numbers label rows. */
#define CUE_RANGE (1ULL << 38)
#define CUE_LIMIT (1ULL << 39)
#define CUE_HAD (1ULL << 40) /* What follows is an amount, even if it looks like a year. */
#define CUE_COMMON (1ULL << 41)
#define CUE_LOW (1ULL << 42)
#define CUE_MONEY (1ULL << 43)
#define CUE_YEAR (1ULL << 44)
#define CUE_START (1ULL << 45)
#define CUE_WORTH (1ULL << 46)
#define CUE_SEVERAL (1ULL << 47)
#define CUE_PRICE (1ULL << 48)

#define CUE_EXTREME (CUE_HIGH | CUE_LOW)
#define CUE_ANY_CHANGE (CUE_UP | CUE_DOWN | CUE_CHANGE)

struct fig_meaning {
    uint64_t cues;
    unsigned char month;  /* From 1, if the word names one. */
    unsigned char number; /* If the word spells a small one. */
};

struct fig_meaning fig_meaning_of(const struct fig_token *token);
