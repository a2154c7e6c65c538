#include "base/metrics.h"

#include <inttypes.h>

#include "base/arena.h"

#define METRIC_BUCKETS 14

struct metric_series {
    struct str label_value;
    uint64_t count;
    double sum;
    uint64_t buckets[METRIC_BUCKETS];
    struct metric_series *next;
};

static const double bounds[METRIC_BUCKETS] = { 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                               0.5,   1,     2.5,  5,     10,   30,  120 };

static struct metric *listed;
static struct arena arena;

static struct metric_series *find_series(struct metric *metric, const char *label_value)
{
    struct metric_series **place = &metric->series;

    if (!*place) {
        metric->next = listed;
        listed = metric;
    }
    while (*place && !str_is((*place)->label_value, label_value))
        place = &(*place)->next;
    if (!*place) {
        *place = ARENA_NEW(&arena, struct metric_series, 1);
        (*place)->label_value = arena_copy(&arena, str_of(label_value));
    }
    return *place;
}

void metric_add(struct metric *metric, const char *label_value, uint64_t amount)
{
    find_series(metric, label_value)->count += amount;
}

void metric_time(struct metric *metric, const char *label_value, double seconds)
{
    struct metric_series *series = find_series(metric, label_value);

    metric->is_timing = true;
    series->count++;
    series->sum += seconds;
    for (size_t i = 0; i < METRIC_BUCKETS; i++)
        series->buckets[i] += seconds <= bounds[i];
}

static void write_heading(struct buf *out, const char *name, const char *type, const char *help)
{
    buf_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_timing(struct buf *out, const char *name, const char *labels,
                         const struct metric_series *series)
{
    const char *comma = labels[0] ? "," : "";

    for (size_t i = 0; i < METRIC_BUCKETS; i++)
        buf_printf(out, "%s_bucket{%s%sle=\"%g\"} %" PRIu64 "\n", name, labels, comma, bounds[i],
                   series->buckets[i]);
    buf_printf(out, "%s_bucket{%s%sle=\"+Inf\"} %" PRIu64 "\n", name, labels, comma, series->count);
    buf_printf(out, "%s_sum{%s} %.6f\n", name, labels, series->sum);
    buf_printf(out, "%s_count{%s} %" PRIu64 "\n", name, labels, series->count);
}

void metrics_write(struct buf *out)
{
    struct buf labels = { 0 };

    for (const struct metric *metric = listed; metric; metric = metric->next) {
        write_heading(out, metric->name, metric->is_timing ? "histogram" : "counter", metric->help);
        for (const struct metric_series *series = metric->series; series; series = series->next) {
            labels.len = 0;
            if (metric->label)
                buf_printf(&labels, "%s=\"%s\"", metric->label, series->label_value.ptr);
            if (metric->is_timing)
                write_timing(out, metric->name, buf_cstr(&labels), series);
            else
                buf_printf(out, "%s{%s} %" PRIu64 "\n", metric->name, buf_cstr(&labels),
                           series->count);
        }
    }
    buf_free(&labels);
}

void metrics_write_reading(struct buf *out, const char *name, const char *type, const char *help,
                           double value)
{
    write_heading(out, name, type, help);
    buf_printf(out, "%s %.15g\n", name, value);
}
