/* How one question went, and the totals of many. */
#pragma once

#include "agent/llm/llm.h"
#include "base/json.h"

enum grade {
    GRADE_RIGHT,
    GRADE_WRONG,    /* It answered, from a wrong result or from none. */
    GRADE_DECLINED, /* It asked back, or said that the data cannot tell. */
    GRADE_FAILED,   /* The turn ended in an error. */
    GRADE_SKIPPED,  /* No gold query gave a whole result, so the model was not asked. */
    GRADE_COUNT,
};

struct score {
    struct str id;
    struct str question;
    enum grade grade;
    struct str reason; /* Empty if it is right. */
    struct str sql;    /* Of the result that was scored. */
    struct str answer;
    struct str confidence; /* Empty if the checks gave none. */
    unsigned rounds;
    struct llm_usage usage;
    uint64_t ms;
};

/* Skipped questions count in nothing but their grade. */
struct totals {
    size_t grades[GRADE_COUNT];
    size_t scored;
    double accuracy; /* From 0 to 1. */
    double median_rounds, median_tokens, median_ms;
    struct llm_usage usage;
    uint64_t ms;
};

static inline uint64_t score_tokens(const struct llm_usage *usage)
{
    return usage->input_tokens + usage->output_tokens;
}

const char *grade_name(enum grade grade);
void score_write_json(struct buf *out, const struct score *score);
/* Reads that form back, borrowing its text. */
MUST_USE bool score_read_json(const cJSON *json, struct score *score);

struct totals totals_of(const struct score *scores, size_t count);
/* Appends its members to an open JSON object. */
void totals_put(struct buf *out, const struct totals *totals);
