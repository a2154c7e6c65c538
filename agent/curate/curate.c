#include "agent/curate/curate.h"

#include "agent/curate/drift.h"
#include "agent/curate/focus.h"
#include "agent/curate/plan.h"
#include "agent/curate/probes.h"
#include "agent/curate/render.h"

struct curate_op {
    struct curate_request request;
    bool mend;
    struct survey_op *survey; /* Of a check, until it has called back. */
    struct catalog *catalog;
    struct plan plan;
    struct probes probes;
};

static void finish(void *ctx, const struct err *err)
{
    struct curate_op *op = ctx;

    if (op->request.only)
        focus_report(op->request.report, op->catalog, op->request.only);
    report_sort(op->request.report);
    op->request.done(op->request.ctx, err);
    catalog_unref(op->probes.revised);
    catalog_unref(op->catalog);
    free(op);
}

static void run_probes(void *ctx, const struct err *err)
{
    struct curate_op *op = ctx;

    if (err)
        finish(op, err);
    else
        probes_start(op->request.loop, &op->probes, finish, op);
}

static bool load(struct curate_op *op, struct err *err)
{
    op->catalog = op->request.catalog ? catalog_ref(op->request.catalog)
                                      : catalog_load(op->request.folder, err);
    return op->catalog != NULL;
}

/* A new catalog is loaded only if it has something to probe. */
static bool gather_probes(struct curate_op *op, struct survey *survey, struct err *err)
{
    const bool *suspects = probes_suspect(survey);

    if (suspects && !op->catalog && !load(op, err))
        return false;
    if (suspects)
        probes_gather(&op->probes, survey, suspects, op->catalog);
    return true;
}

static struct curate_op *start(const struct curate_request *request, bool mend,
                               struct survey_plan plan)
{
    struct curate_op *op = NEW(struct curate_op);

    op->request = *request;
    op->mend = mend;
    op->probes = (struct probes){ request->gateway, request->folder, request->report, mend };
    plan.ctx = op;
    plan.progress = request->progress;
    plan.progress_ctx = request->ctx;
    op->survey = survey_start(request->loop, request->db, &plan);
    return op;
}

static bool choose_everything(void *ctx, struct survey *survey, struct err *err)
{
    struct curate_op *op = ctx;

    return workspace_check_unused(op->request.folder, err) && survey_want_all(op, survey, err);
}

static bool write_everything(void *ctx, struct survey *survey, struct err *err)
{
    struct curate_op *op = ctx;
    size_t count;
    const struct catalog_file *files =
        render_catalog(&survey->arena, survey, db_name(op->request.db), &count);

    report_add_survey(op->request.report, survey);
    for (size_t i = 0; i < survey->schema->table_count; i++)
        report_add_all_hidden(op->request.report, survey, &survey->schema->tables[i]);
    return workspace_create(op->request.folder, files, count, err) &&
           gather_probes(op, survey, err);
}

void curate_init(const struct curate_request *request)
{
    start(request, true, (struct survey_plan){ choose_everything, write_everything, run_probes });
}

static bool choose_by_catalog(void *ctx, struct survey *survey, struct err *err)
{
    struct curate_op *op = ctx;
    struct report *report = op->request.report;
    struct err doubt;

    if (!load(op, err))
        return false;
    if (!drift_check_same_database(survey, op->catalog, op->mend ? err : &doubt)) {
        if (op->mend)
            return false;
        report_add(report, &report->warnings, (struct catalog_place){ 0 }, "%s. %s", doubt.message,
                   doubt.hint);
    }
    drift_choose(survey, op->catalog, op->mend);
    if (op->request.only)
        focus_survey(survey, op->catalog, op->request.only);
    return true;
}

/* Saves the changes, and goes on with the catalog that they make. */
static bool save(struct curate_op *op, struct workspace *folder, struct err *err)
{
    struct catalog *revised = workspace_revise(folder, err);

    if (!revised)
        return false;
    catalog_unref(op->catalog);
    folder->catalog = op->catalog = revised;
    return workspace_save(folder, err);
}

static bool sync_folder(void *ctx, struct survey *survey, struct err *err)
{
    struct curate_op *op = ctx;
    struct report *report = op->request.report;
    struct workspace folder = { op->request.folder, op->catalog };

    report_add_survey(report, survey);
    bool ok = drift_compare(survey, op->catalog, &folder, true, report, err) &&
              (!folder.changed_count || save(op, &folder, err));
    /* The changes moved lines, so what is left is found again. */
    if (ok && folder.changed_count && report->findings.count) {
        report->findings = (struct report_list){ 0 };
        ok = drift_compare(survey, op->catalog, &folder, false, report, err);
    }
    workspace_free(&folder);
    return ok && gather_probes(op, survey, err);
}

void curate_sync(const struct curate_request *request)
{
    start(request, true, (struct survey_plan){ choose_by_catalog, sync_folder, run_probes });
}

static bool check_folder(void *ctx, struct survey *survey, struct err *err)
{
    struct curate_op *op = ctx;
    struct workspace folder = { .path = op->request.folder, .catalog = op->catalog };

    op->plan = (struct plan){ .gateway = op->request.gateway,
                              .catalog = op->catalog,
                              .report = op->request.report,
                              .engine = survey->schema->engine };
    report_add_survey(op->request.report, survey);
    bool ok = drift_compare(survey, op->catalog, &folder, false, op->request.report, err) &&
              (op->request.only || plan_gather(&op->plan, &folder, err)) &&
              gather_probes(op, survey, err);
    workspace_free(&folder);
    return ok;
}

static void on_compared(void *ctx, const struct err *err)
{
    struct curate_op *op = ctx;

    op->survey = NULL;
    if (err)
        finish(op, err);
    else
        plan_start(op->request.loop, &op->plan, run_probes, op);
}

struct curate_op *curate_check_start(const struct curate_request *request)
{
    return start(request, false,
                 (struct survey_plan){ choose_by_catalog, check_folder, on_compared });
}

void curate_check(const struct curate_request *request)
{
    curate_check_start(request);
}

void curate_cancel(void *op)
{
    struct survey_op *survey = ((struct curate_op *)op)->survey;

    if (survey)
        survey_cancel(survey);
}
