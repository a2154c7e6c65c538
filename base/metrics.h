/* The process's counters and timings, for Prometheus. They belong to the loop's thread. */
#pragma once

#include "base/buf.h"

/* Define one with static storage, giving the first members. It is listed from its first use on. */
struct metric {
    const char *name;
    const char *help;
    const char *label; /* What tells its series apart; NULL if there is only one. */

    bool is_timing;
    struct metric_series *series;
    struct metric *next;
};

/* The label's value is one of a few words of ours, never a user's text. */
void metric_add(struct metric *metric, const char *label_value, uint64_t amount);
void metric_time(struct metric *metric, const char *label_value, double seconds);

/* Appends every metric in Prometheus's text format. */
void metrics_write(struct buf *out);
/* Appends one that is read when it is asked for. The type is "gauge" or "counter". */
void metrics_write_reading(struct buf *out, const char *name, const char *type, const char *help,
                           double value);
