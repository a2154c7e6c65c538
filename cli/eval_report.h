/* What assay eval prints. */
#pragma once

#include "agent/eval/score.h"

/* Appends the head of the table, whose first column is this wide. */
void eval_report_head(struct buf *out, size_t width);
void eval_report_score(struct buf *out, const struct score *score, size_t width);
void eval_report_totals(struct buf *out, const struct totals *totals);
/* Appends the whole run. The settings are JSON. */
void eval_report_json(struct buf *out, struct str settings, const struct totals *totals,
                      const struct score *scores, size_t count);
