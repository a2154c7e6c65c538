/* assay catalog import dbt PATH */
#include "agent/curate/dbt/import.h"
#include "base/log.h"
#include "cli/curating.h"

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
    const char *folder = curating_folder(invocation);

    str_cut(str_of(invocation->operand), ' ', &format, &path);
    if (!str_is(format, "dbt") || !path.len) {
        log_line("catalog import needs the word dbt, and then a project's folder or manifest.json");
        return EXIT_USAGE;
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
