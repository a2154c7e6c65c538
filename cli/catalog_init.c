/* assay catalog init */
#include "cli/curating.h"

static void summarise(struct buf *out, const struct report *report, const char *folder)
{
    buf_puts(out, "Wrote ");
    report_write_count(out, report->tables, "table");
    buf_puts(out, " and ");
    report_write_count(out, report->relationships, "relationship");
    if (report->inferred_relationships)
        buf_printf(out, " (%zu inferred from names)", report->inferred_relationships);
    buf_printf(out, " to %s. Add descriptions where a name does not say enough.", folder);
}

static int run(struct invocation *invocation)
{
    return curating_run(invocation, &(struct curating){ curate_init, summarise });
}

const struct command command_catalog_init = {
    .name = "catalog init",
    .summary = "Writes a new catalog from the database",
    .has_json = true,
    .options = { CURATING_DESCRIBE },
    .run = run,
};
