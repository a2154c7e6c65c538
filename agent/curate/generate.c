#include "agent/curate/generate.h"

#include "agent/curate/render.h"

/* A server waits for this catalog before it answers. */
#define SAMPLING_BUDGET_MS 750

struct generate_op {
    struct survey_op *survey;
    const char *database;
    struct catalog *catalog;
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
    struct arena arena = { 0 };
    size_t count;
    const struct catalog_file *files = render_catalog(&arena, survey, op->database, &count);

    op->catalog = catalog_from_files(files, count, err);
    arena_free(&arena);
    return op->catalog != NULL;
}

static void on_built(void *ctx, const struct err *err)
{
    struct generate_op *op = ctx;

    op->done(op->ctx, err ? NULL : op->catalog, err);
    catalog_unref(op->catalog);
    free(op);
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

    op->database = db_name(db);
    op->done = done;
    op->ctx = ctx;
    op->survey = survey_start(loop, db, &plan);
    return op;
}

void generate_cancel(struct generate_op *op)
{
    survey_cancel(op->survey);
}
