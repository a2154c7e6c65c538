/* assay catalog check */
#include "cli/curating.h"

static void summarise(struct buf *out, const struct report *report, const char *folder)
{
    buf_printf(out, "Checked %s against ", folder);
    report_write_count(out, report->tables, "table");
    buf_puts(out, ", with ");
    report_write_count(out, report->queries, "statement");
    buf_puts(out, " planned: ");
    report_write_count(out, report->findings.count, "finding");
    buf_putc(out, '.');
    /* A warning may say that this is the wrong database, which sync would refuse. */
    if (report->findings.count && !report->warnings.count)
        buf_puts(out, " `assay catalog sync` adds what is new.");
}

static int run(struct invocation *invocation)
{
    return curating_run(invocation,
                        &(struct curating){ curate_check, summarise, .only_checks = true });
}

const struct command command_catalog_check = {
    .name = "catalog check",
    .summary = "Compares the catalog with the database; exits 1 if they differ",
    .has_json = true,
    .run = run,
};
