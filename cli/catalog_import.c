/* assay catalog import dbt PATH */
#include "agent/curate/dbt/import.h"
#include "cli/curating.h"
#include "cli/source_wiring.h"

static void summarise(struct buf *out, const struct report *report, const char *folder)
{
    buf_puts(out, "Matched ");
    report_write_count(out, report->tables, "table");
    buf_puts(out, " and made ");
    curating_write_outcome(out, report, folder, "conflict");
}

static int run(struct invocation *invocation)
{
    struct str format, path;
    struct report report = { 0 };
    struct err err;
    const char *folder = wire_catalog_folder(&invocation->settings);

    str_cut(str_of(invocation->operand), ' ', &format, &path);
    if (!str_is(format, "dbt") || !path.len) {
        err_set(&err, ERR_INVALID,
                "catalog import needs the word dbt, and then a project's folder or manifest.json");
        return command_misused(invocation, &err);
    }
    bool ok = dbt_import(path.ptr, folder, &report, &err);
    if (ok)
        curating_print(invocation, &report, folder, summarise, NULL);
    report_free(&report);
    return ok ? EXIT_SUCCESS : command_fail(invocation, &err);
}

const struct command command_catalog_import = {
    .name = "catalog import",
    .operand = "dbt PATH",
    .summary = "Merges the documentation of a dbt project or manifest.json",
    .has_json = true,
    .run = run,
};
