#include "agent/eval/score.h"

#include <stdlib.h>

#include "base/json_write.h"

const char *grade_name(enum grade grade)
{
    static const char *const names[] = {
        [GRADE_RIGHT] = "right",   [GRADE_WRONG] = "wrong",     [GRADE_DECLINED] = "declined",
        [GRADE_FAILED] = "failed", [GRADE_SKIPPED] = "skipped",
    };

    return names[grade];
}

static void put_if_any(struct buf *out, const char *key, struct str text)
{
    if (text.len)
        json_put_str(out, key, text);
}

static void put_cost(struct buf *out, const struct llm_usage *usage, uint64_t ms)
{
    json_put_int(out, "inputTokens", (int64_t)usage->input_tokens);
    json_put_int(out, "cachedInputTokens", (int64_t)usage->cached_input_tokens);
    json_put_int(out, "outputTokens", (int64_t)usage->output_tokens);
    json_put_int(out, "ms", (int64_t)ms);
}

void score_write_json(struct buf *out, const struct score *score)
{
    buf_putc(out, '{');
    json_put_str(out, "id", score->id);
    json_put_str(out, "question", score->question);
    json_put_text(out, "grade", grade_name(score->grade));
    put_if_any(out, "reason", score->reason);
    put_if_any(out, "sql", score->sql);
    put_if_any(out, "answer", score->answer);
    put_if_any(out, "confidence", score->confidence);
    json_put_int(out, "rounds", score->rounds);
    put_cost(out, &score->usage, score->ms);
    buf_putc(out, '}');
}

bool score_read_json(const cJSON *json, struct score *score)
{
    *score = (struct score){
        .id = json_get_str(json, "id"),
        .question = json_get_str(json, "question"),
        .reason = json_get_str(json, "reason"),
        .sql = json_get_str(json, "sql"),
        .answer = json_get_str(json, "answer"),
        .confidence = json_get_str(json, "confidence"),
        .rounds = (unsigned)json_get_int(json, "rounds", 0),
        .usage = { (uint64_t)json_get_int(json, "inputTokens", 0),
                   (uint64_t)json_get_int(json, "cachedInputTokens", 0),
                   (uint64_t)json_get_int(json, "outputTokens", 0) },
        .ms = (uint64_t)json_get_int(json, "ms", 0),
    };
    for (; score->grade < GRADE_COUNT; score->grade++) {
        if (str_is(json_get_str(json, "grade"), grade_name(score->grade)))
            return score->id.len > 0;
    }
    return false;
}

static int order_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), order_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct totals totals_of(const struct score *scores, size_t count)
{
    struct totals totals = { 0 };
    struct arena arena = { 0 };
    double *rounds = ARENA_NEW(&arena, double, count), *tokens = ARENA_NEW(&arena, double, count);
    double *times = ARENA_NEW(&arena, double, count);

    for (size_t i = 0; i < count; i++) {
        const struct score *score = &scores[i];

        totals.grades[score->grade]++;
        if (score->grade == GRADE_SKIPPED)
            continue;
        rounds[totals.scored] = score->rounds;
        tokens[totals.scored] = (double)score_tokens(&score->usage);
        times[totals.scored++] = (double)score->ms;
        totals.usage.input_tokens += score->usage.input_tokens;
        totals.usage.cached_input_tokens += score->usage.cached_input_tokens;
        totals.usage.output_tokens += score->usage.output_tokens;
        totals.ms += score->ms;
    }
    if (totals.scored) {
        totals.accuracy = (double)totals.grades[GRADE_RIGHT] / (double)totals.scored;
        totals.median_rounds = median(rounds, totals.scored);
        totals.median_tokens = median(tokens, totals.scored);
        totals.median_ms = median(times, totals.scored);
    }
    arena_free(&arena);
    return totals;
}

static void put_number(struct buf *out, const char *key, double value)
{
    json_key(out, key);
    buf_printf(out, "%.10g", value);
}

void totals_put(struct buf *out, const struct totals *totals)
{
    put_number(out, "accuracy", totals->accuracy);
    for (enum grade grade = 0; grade < GRADE_COUNT; grade++)
        json_put_int(out, grade_name(grade), (int64_t)totals->grades[grade]);
    put_number(out, "medianRounds", totals->median_rounds);
    put_number(out, "medianTokens", totals->median_tokens);
    put_number(out, "medianMs", totals->median_ms);
    put_cost(out, &totals->usage, totals->ms);
}
