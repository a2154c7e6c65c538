/* assay catalog sync */
#include "cli/curating.h"

static void summarise(struct buf *out, const struct report *report, const char *folder)
{
    buf_puts(out, "Made ");
    report_write_count(out, report->changes.count, "change");
    buf_printf(out, " to %s", folder);
    if (report->findings.count) {
        buf_puts(out, ", and left ");
        report_write_count(out, report->findings.count, "finding");
        buf_puts(out, " to mend by hand");
    }
    buf_putc(out, '.');
}

static int run(struct invocation *invocation)
{
    return curating_run(invocation, &(struct curating){ curate_sync, summarise });
}

const struct command command_catalog_sync = {
    .name = "catalog sync",
    .summary = "Applies the database's changes to the catalog, keeping people's edits",
    .has_json = true,
    .options = { CURATING_DESCRIBE },
    .run = run,
};
