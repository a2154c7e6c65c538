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

/* Leaves the changes in the folder, unsaved. */
static bool merge_into(const struct dbt_project *project, struct workspace *folder, struct err *err)
{
    struct dbt_merge merge = { project, folder };
    bool ok = dbt_merge_tables(&merge, err) && dbt_merge_joins(&merge, err);

    arena_free(&merge.arena);
    return ok;
}

/* The changes moved lines, so the conflicts are found again. */
static bool renew_findings(struct dbt_project project, const struct catalog *revised,
                           struct err *err)
{
    struct report *report = project.report, again = { 0 };
    struct workspace folder = { .catalog = revised };

    project.report = &again;
    bool ok = merge_into(&project, &folder, err);
    report->findings = (struct report_list){ 0 };
    for (size_t i = 0; i < again.findings.count; i++)
        report_add(report, &report->findings, again.findings.items[i].place, "%s",
                   again.findings.items[i].message.ptr);
    report_free(&again);
    workspace_free(&folder);
    return ok;
}

static bool update_folder(const struct dbt_project *project, const char *path, struct err *err)
{
    struct catalog *catalog = catalog_load(path, err), *revised = NULL;
    struct workspace folder = { path, catalog };
    bool ok = catalog && merge_into(project, &folder, err);

    if (ok && folder.changed_count)
        ok = (revised = workspace_revise(&folder, err)) != NULL && workspace_save(&folder, err) &&
             (!project->report->findings.count || renew_findings(*project, revised, err));
    workspace_free(&folder);
    catalog_unref(revised);
    catalog_unref(catalog);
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
    bool ok = read_project(&project, path, err) && update_folder(&project, folder, err);
    report_sort(report);
    arena_free(&project.arena);
    return ok;
}
