/* Samples a survey's wanted columns with little load on the database: two queries at a time, each
 * bounded in pages, rows and time. A table that fails loses its own samples and nothing else. */
#pragma once

#include "agent/curate/survey.h"

struct sample_op;

/* Fails only if the database is lost. */
typedef void (*sample_cb)(void *ctx, const struct err *err);

/* False of what is empty, and of all but plain tables: the cost of a view or a foreign table has no
 * bound, and even a materialised view can show a hidden column under another name. */
bool sample_can_read(const struct schema_table *table);

/* The survey and the plan must outlive the operation. */
struct sample_op *sample_start(uv_loop_t *loop, struct db *db, struct survey *survey,
                               const struct survey_plan *plan, sample_cb done, void *ctx);
/* Hastens completion, keeping what has been sampled. */
void sample_stop(struct sample_op *op);
