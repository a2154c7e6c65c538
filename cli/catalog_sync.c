/* assay catalog sync */
#include "cli/curating.h"

static void summarise(struct buf *out, const struct report *report, const char *folder)
{
    buf_puts(out, "Made ");
    curating_write_outcome(out, report, folder, "finding");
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
