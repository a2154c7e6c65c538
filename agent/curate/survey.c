#include "agent/curate/survey.h"

#include "agent/curate/infer.h"
#include "agent/curate/privacy.h"
#include "agent/curate/sample.h"
#include "agent/db/introspect.h"

struct survey_op {
    uv_loop_t *loop;
    struct db *db;
    struct survey_plan plan;
    struct survey survey;
    /* At most one of these three is under way. */
    struct introspect_op *introspection;
    struct sample_op *sampling;
    uv_work_t work;
    bool cancelled;
    struct err err;
};

static bool is_numeric_key(const struct schema_table *table, const struct schema_column *column)
{
    if (column->class != SCHEMA_INTEGER)
        return false;
    for (size_t i = 0; i < table->join_count; i++) {
        if (schema_columns_have(table->joins[i].from_columns, column))
            return true;
    }
    return infer_looks_like_id(column->name) ||
           schema_is_unique(table, (struct schema_columns){ &column, 1 });
}

void survey_want_column(struct survey *survey, const struct schema_table *table,
                        const struct schema_column *column)
{
    bool telling = column->class == SCHEMA_TEXT || column->class == SCHEMA_DATE ||
                   column->class == SCHEMA_INTEGER;

    survey_column(survey, column)->wanted = telling && !is_numeric_key(table, column);
}

/* Wants all that a new file for the table would show. */
static void want_table(struct survey *survey, const struct schema_table *table)
{
    survey_table(survey, table)->wanted = true;
    for (size_t i = 0; sample_can_read(table) && i < table->column_count; i++)
        survey_want_column(survey, table, &table->columns[i]);
}

bool survey_want_all(void *ctx, struct survey *survey, struct err *err)
{
    (void)ctx;
    if (!survey->schema->table_count) {
        err_set(err, ERR_CATALOG, "the database has no table that this role can read");
        return err_hint(err, "Check that DATABASE_URL names the right database. On PostgreSQL, "
                             "grant the role USAGE on the schemas and SELECT on their tables; on "
                             "MySQL, SELECT and SHOW VIEW on the database.");
    }
    for (size_t i = 0; i < survey->schema->table_count; i++)
        want_table(survey, &survey->schema->tables[i]);
    return true;
}

bool survey_hides_any(const struct survey *survey, struct schema_columns columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (survey_column(survey, columns.items[i])->hidden)
            return true;
    }
    return false;
}

bool survey_shows_join(const struct survey *survey, const struct schema_join *join)
{
    return !survey_table(survey, join->from)->hidden && !survey_table(survey, join->to)->hidden &&
           !survey_hides_any(survey, join->from_columns) &&
           !survey_hides_any(survey, join->to_columns);
}

struct str survey_table_name(const struct survey *survey, struct arena *arena,
                             const struct schema_table *table)
{
    if (!survey->has_many_schemas)
        return table->name;
    return arena_printf(arena, "%.*s.%.*s", STR_ARG(table->schema), STR_ARG(table->name));
}

static void prepare(uv_work_t *work)
{
    struct survey_op *op = work->data;
    struct survey *survey = &op->survey;
    struct schema *schema = survey->schema;

    survey->tables = ARENA_NEW(&survey->arena, struct survey_table, schema->table_count);
    survey->columns = ARENA_NEW(&survey->arena, struct survey_column, schema->column_count);
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct schema_table *table = &schema->tables[i];

        survey->has_many_schemas |= !str_eq(table->schema, schema->default_schema);
        for (size_t k = 0; k < table->column_count; k++) {
            const struct schema_column *column = &table->columns[k];

            survey_column(survey, column)->hidden = privacy_hides_column(table, column);
        }
    }
    infer_joins(schema);
    if (!op->plan.choose(op->plan.ctx, survey, &op->err))
        return;
    for (size_t i = 0; i < schema->table_count; i++) {
        if (sample_can_read(&schema->tables[i]))
            privacy_restrict_sampling(survey, &schema->tables[i]);
    }
}

static void release(struct survey *survey)
{
    schema_free(survey->schema);
    arena_free(&survey->arena);
    survey->schema = NULL;
}

static void use(uv_work_t *work)
{
    struct survey_op *op = work->data;

    op->plan.use(op->plan.ctx, &op->survey, &op->err);
    release(&op->survey);
}

static void finish(struct survey_op *op)
{
    if (op->cancelled)
        err_set(&op->err, ERR_CANCELLED, "reading the database was cancelled");
    release(&op->survey);
    op->plan.done(op->plan.ctx, op->err.code == ERR_NONE ? NULL : &op->err);
    free(op);
}

/* Finishes the operation if the last step failed or it was cancelled. */
static bool may_go_on(struct survey_op *op, const struct err *err)
{
    if (err)
        op->err = *err;
    if (op->err.code == ERR_NONE && !op->cancelled)
        return true;
    finish(op);
    return false;
}

static void on_used(uv_work_t *work, int status)
{
    (void)status;
    finish(work->data);
}

static void on_sampled(void *ctx, const struct err *err)
{
    struct survey_op *op = ctx;

    op->sampling = NULL;
    if (may_go_on(op, err))
        uv_queue_work(op->loop, &op->work, use, on_used);
}

static void on_prepared(uv_work_t *work, int status)
{
    struct survey_op *op = work->data;

    (void)status;
    if (may_go_on(op, NULL))
        op->sampling = sample_start(op->loop, op->db, &op->survey, &op->plan, on_sampled, op);
}

static void on_introspected(void *ctx, struct schema *schema, const struct err *err)
{
    struct survey_op *op = ctx;

    op->introspection = NULL;
    op->survey.schema = schema;
    if (may_go_on(op, err))
        uv_queue_work(op->loop, &op->work, prepare, on_prepared);
}

struct survey_op *survey_start(uv_loop_t *loop, struct db *db, const struct survey_plan *plan)
{
    struct survey_op *op = NEW(struct survey_op);

    op->loop = loop;
    op->db = db;
    op->plan = *plan;
    op->work.data = op;
    op->introspection = introspect(loop, db, on_introspected, op);
    return op;
}

void survey_cancel(struct survey_op *op)
{
    op->cancelled = true;
    if (op->introspection)
        introspect_cancel(op->introspection);
    if (op->sampling)
        sample_stop(op->sampling);
}
