#include "agent/curate/dbt/import.h"

#include <unistd.h>

#include "agent/curate/dbt/merge.h"

static bool read_project(struct dbt_project *project, const char *path, struct err *err)
{
    const char *inside = arena_printf(&project->arena, "%s/manifest.json", path).ptr;
    const char *settings = arena_printf(&project->arena, "%s/dbt_project.yml", path).ptr;

    /* The target folder stands for its manifest. */
    if (access(inside, F_OK) == 0 && access(settings, F_OK) < 0)
        path = inside;
    bool is_manifest = str_is_nocase(str_of(strrchr(path, '.')), ".json");

    if (!(is_manifest ? dbt_read_manifest : dbt_read_files)(project, path, err))
        return false;
    if (project->node_count)
        return true;
    err_set(err, ERR_INVALID, "%s describes no dbt model, source, seed or snapshot", path);
    return err_hint(err,
                    "Give the folder that holds dbt_project.yml, or its target/manifest.json.");
}

static bool merge_into(const struct dbt_project *project, const char *path, bool save,
                       struct err *err)
{
    struct catalog *catalog = catalog_load(path, err);
    struct workspace folder = { .path = path, .catalog = catalog };
    struct dbt_merge merge = { project, &folder };
    bool ok = catalog && dbt_merge_tables(&merge, err) && dbt_merge_joins(&merge, err) &&
              (!save || workspace_save(&folder, err));

    arena_free(&merge.arena);
    workspace_free(&folder);
    catalog_unref(catalog);
    return ok;
}

/* The changes moved lines, so the conflicts are found again. */
static bool renew_findings(struct dbt_project project, const char *folder, struct err *err)
{
    struct report *report = project.report, again = { 0 };

    project.report = &again;
    bool ok = merge_into(&project, folder, false, err);
    report->findings = (struct report_list){ 0 };
    for (size_t i = 0; i < again.findings.count; i++)
        report_add(report, &report->findings, again.findings.items[i].place, "%s",
                   again.findings.items[i].message.ptr);
    report_free(&again);
    return ok;
}

bool dbt_import(const char *path, const char *folder, struct report *report, struct err *err)
{
    struct dbt_project project = { report };

    if (workspace_check_unused(folder, err)) {
        err_set(err, ERR_NOT_FOUND, "there is no catalog in %s to import into", folder);
        return err_hint(err, "Set DATABASE_URL to the database that dbt builds, run `assay catalog "
                             "init`, and then import again.");
    }
    bool ok = read_project(&project, path, err) && merge_into(&project, folder, true, err);
    if (ok && report->changes.count && report->findings.count)
        ok = renew_findings(project, folder, err);
    report_sort(report);
    arena_free(&project.arena);
    return ok;
}
