#include "agent/curate/generate.h"

#include "agent/curate/probes.h"
#include "agent/curate/render.h"

/* A server waits for this catalog before it answers. */
#define SAMPLING_BUDGET_MS 750
#define PROBING_BUDGET_MS 2000

struct generate_op {
    uv_loop_t *loop;
    struct db *db;
    struct survey_op *survey; /* Until it has called back. */
    struct probes probes;
    struct report report;
    struct timer *budget;
    struct catalog *catalog;
    struct err err;
    generate_cb done;
    void *ctx;
};

static bool want_no_samples(void *ctx, struct survey *survey, struct err *err)
{
    if (!survey_want_all(ctx, survey, err))
        return false;
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct schema_table *table = &survey->schema->tables[i];

        for (size_t j = 0; j < table->column_count; j++)
            survey_column(survey, &table->columns[j])->wanted = false;
    }
    return true;
}

static bool build(void *ctx, struct survey *survey, struct err *err)
{
    struct generate_op *op = ctx;
    size_t count;
    const struct catalog_file *files =
        render_catalog(&survey->arena, survey, db_name(op->db), &count);
    const bool *suspects = probes_suspect(survey);

    op->catalog = catalog_from_files(files, count, err);
    if (op->catalog && suspects)
        probes_gather(&op->probes, survey, suspects, op->catalog);
    return op->catalog != NULL;
}

static void finish(void *ctx)
{
    struct generate_op *op = ctx;

    if (op->err.code != ERR_NONE)
        op->done(op->ctx, NULL, &op->err);
    else
        op->done(op->ctx, op->probes.revised ? op->probes.revised : op->catalog, NULL);
    catalog_unref(op->probes.revised);
    catalog_unref(op->catalog);
    report_free(&op->report);
    free(op);
}

/* What could not be probed stays listed, and the gateway still refuses it. */
static void on_probed(void *ctx, const struct err *err)
{
    struct generate_op *op = ctx;

    (void)err;
    timer_free(op->budget);
    sql_gateway_close(op->probes.gateway, finish, op);
}

static void on_budget_spent(void *probes)
{
    probes_stop(probes);
}

static void on_built(void *ctx, const struct err *err)
{
    static const struct sql_config config = { .limits = { 1, MIB, PROBING_BUDGET_MS } };
    struct generate_op *op = ctx;

    op->survey = NULL;
    if (err)
        op->err = *err;
    if (err || !op->probes.count) {
        finish(op);
        return;
    }
    op->probes.gateway = sql_gateway_new(op->loop, op->db, &config);
    op->budget = timer_new(op->loop, on_budget_spent, &op->probes);
    timer_start(op->budget, PROBING_BUDGET_MS);
    probes_start(op->loop, &op->probes, on_probed, op);
}

struct generate_op *generate_catalog(uv_loop_t *loop, struct db *db, bool with_samples,
                                     generate_cb done, void *ctx)
{
    struct generate_op *op = NEW(struct generate_op);
    struct survey_plan plan = {
        .choose = with_samples ? survey_want_all : want_no_samples,
        .use = build,
        .done = on_built,
        .ctx = op,
        .sampling_budget_ms = SAMPLING_BUDGET_MS,
    };

    *op = (struct generate_op){ loop, db, .done = done, .ctx = ctx };
    op->probes = (struct probes){ .report = &op->report, .mend = true };
    op->survey = survey_start(loop, db, &plan);
    return op;
}

void generate_cancel(struct generate_op *op)
{
    if (op->survey) {
        survey_cancel(op->survey);
    } else {
        err_set(&op->err, ERR_CANCELLED, "reading the database was cancelled");
        probes_stop(&op->probes);
    }
}
