#include "cli/eval_report.h"

#include <inttypes.h>

#include "base/json_write.h"
#include "base/utf8.h"
#include "cli/terminal.h"

static void add_id(struct buf *out, struct str id, size_t width)
{
    terminal_add_text(out, id, false);
    buf_printf(out, "%*s", (int)(width - min_size(width, utf8_count(id))), "");
}

void eval_report_head(struct buf *out, size_t width)
{
    add_id(out, STR("id"), width);
    buf_puts(out, "  grade     rounds   tokens  seconds\n");
}

void eval_report_score(struct buf *out, const struct score *score, size_t width)
{
    add_id(out, score->id, width);
    buf_printf(out, "  %-8s %7u %8" PRIu64 " %8.1f%s", grade_name(score->grade), score->rounds,
               score_tokens(&score->usage), (double)score->ms / 1000,
               score->reason.len ? "  " : "");
    terminal_add_text(out, score->reason, false);
    buf_putc(out, '\n');
}

void eval_report_totals(struct buf *out, const struct totals *totals)
{
    buf_printf(out, "\nAccuracy %.1f%% of %zu", totals->accuracy * 100, totals->scored);
    for (enum grade grade = 0; grade < GRADE_SKIPPED; grade++)
        buf_printf(out, "%s %zu %s", grade ? "," : ":", totals->grades[grade], grade_name(grade));
    if (totals->grades[GRADE_SKIPPED])
        buf_printf(out, "; %zu more skipped", totals->grades[GRADE_SKIPPED]);
    buf_printf(out, "\nMedian per question: %g rounds, %.0f tokens, %.1f s\n",
               totals->median_rounds, totals->median_tokens, totals->median_ms / 1000);
    buf_printf(out,
               "In all: %" PRIu64 " tokens in (%" PRIu64 " of them cached), %" PRIu64
               " out, %.1f s\n",
               totals->usage.input_tokens, totals->usage.cached_input_tokens,
               totals->usage.output_tokens, (double)totals->ms / 1000);
}

void eval_report_json(struct buf *out, struct str settings, const struct totals *totals,
                      const struct score *scores, size_t count)
{
    buf_putc(out, '{');
    json_put_raw(out, "settings", settings);
    totals_put(out, totals);
    json_put_raw(out, "questions", STR("["));
    for (size_t i = 0; i < count; i++) {
        json_comma(out);
        score_write_json(out, &scores[i]);
    }
    buf_puts(out, "]}\n");
}
