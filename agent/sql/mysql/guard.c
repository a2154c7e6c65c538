/* MySQL's guard. Verdicts rest on the statement's words; a parse tree serves only to warn. */
#include "agent/sql/guard.h"

#include "agent/sql/mysql/boundary.h"
#include "agent/sql/mysql/cost.h"
#include "agent/sql/mysql/hiding.h"
#include "agent/sql/mysql/spot_check.h"
#include "agent/sql/mysql/translate.h"
#include "agent/sql/postgres/statement.h"

#define MAX_WORDS_SEARCHED 2000

struct reading {
    struct my_statement statement;
    const struct my_relation **relations; /* For each of its tables, once it is judged. */
    struct str translated;
    const cJSON *select; /* NULL if PostgreSQL's grammar cannot read it. */
    struct names names;
    struct my_spot_check spot_check;
};

static bool read_statement(struct sql_job *job, struct err *err)
{
    struct reading *reading = job->statement = ARENA_NEW(&job->arena, struct reading, 1);
    struct statement parsed;
    struct err ignored;

    if (!my_statement_read(&job->arena, job->text, &reading->statement, err) ||
        !my_statement_check_size(&reading->statement, err))
        return false;
    job->query = reading->statement.query;
    reading->relations =
        ARENA_NEW(&job->arena, const struct my_relation *, reading->statement.table_count);
    reading->translated = my_translate(&job->arena, &reading->statement.tokens);
    if (statement_parse(&job->arena, reading->translated, &parsed, &ignored))
        reading->select = parsed.select;
    return true;
}

/* All that a lone SELECT * takes shows in the result's header, where expects() checks it. */
static bool is_lone_star(const struct my_statement *statement)
{
    return statement->block_count == 1 && statement->star_count == 1 && statement->stars->at == 1 &&
           my_token_is(&statement->tokens, 2, "FROM");
}

static bool expects(const struct sql_job *job, const struct db_rows *rows)
{
    const struct reading *reading = job->statement;
    size_t known = 0;

    if (!is_lone_star(&reading->statement))
        return true;
    for (size_t i = 0; i < reading->statement.table_count; i++) {
        const struct my_relation *relation = reading->relations[i];

        for (size_t k = 0; relation && k < relation->columns.count && known < rows->column_count;
             k++)
            known += str_eq(relation->columns.items[k], rows->columns[known].name);
    }
    return known == rows->column_count;
}

/* Whether a word would be a hidden column's name, if the table had gained such a column. */
static bool could_name_hidden(const struct my_tokens *tokens, const struct my_exposure *table)
{
    for (size_t at = 0; at < tokens->count; at++)
        if (my_token_names(tokens, at) &&
            catalog_hides_column(table->entry, tokens->items[at].text))
            return true;
    return false;
}

/* True if it takes only known columns of tables that hide nothing, and runs only the server's own
 * code. No new column or view can then make it unsafe, and it leaves nothing in the session. */
static bool is_self_contained(struct sql_job *job, const struct reading *reading)
{
    const struct my_statement *statement = &reading->statement;

    if (statement->star_count && !is_lone_star(statement))
        return false;
    for (size_t at = 0; at < statement->tokens.count; at++)
        if (my_token_is(&statement->tokens, at, "NATURAL"))
            return false;
    for (size_t i = 0; i < statement->call_count; i++)
        if (my_calls_stored_function(job, &statement->calls[i]))
            return false;
    /* A long statement is not worth searching once for each of its tables. */
    if (statement->table_count * statement->tokens.count > MAX_WORDS_SEARCHED)
        return false;
    for (size_t i = 0; i < statement->table_count; i++) {
        const struct my_relation *relation = reading->relations[i];

        if (!relation || relation->is_view || my_exposure_of(job, relation)->hides_any ||
            could_name_hidden(&statement->tokens, my_exposure_of(job, relation)))
            return false;
    }
    return true;
}

static enum sql_verdict judge(struct sql_job *job, struct err *err)
{
    struct reading *reading = job->statement;

    if (!my_check_boundary(job, &reading->statement, reading->relations, err))
        return SQL_FAIL;
    return is_self_contained(job, reading) ? SQL_RUN : SQL_RUN_IF_CURRENT;
}

static bool write_spot_check(struct sql_job *job, uint64_t since_ns)
{
    struct reading *reading = job->statement;

    return my_spot_check_write(job, &reading->statement, since_ns, &reading->spot_check);
}

static bool passes_spot_check(struct sql_job *job, const struct db_rows *rows, uint64_t at_ns)
{
    const struct reading *reading = job->statement;

    return my_spot_check_passes(job, &reading->spot_check, rows, at_ns);
}

static struct names_relation *look_up(void *ctx, struct str schema, struct str name)
{
    const struct sql_job *job = ctx;
    const struct reading *reading = job->statement;

    for (size_t i = 0; i < reading->statement.table_count; i++) {
        const struct my_mention *table = &reading->statement.tables[i];

        if (reading->relations[i] && str_eq_nocase(table->name, name) &&
            str_eq_nocase(table->schema, schema))
            return &my_exposure_of(job, reading->relations[i])->relation;
    }
    return NULL;
}

/* NULL if the statement cannot be read. */
static const struct names *resolve_names(struct sql_job *job)
{
    struct reading *reading = job->statement;
    struct err ignored;

    if (reading->select &&
        names_resolve(&job->arena, reading->select, look_up, job, &reading->names, &ignored))
        return &reading->names;
    return NULL;
}

static const struct my_exposure *exposure_of(const struct names_table *table)
{
    return CONTAINER_OF(table->relation, struct my_exposure, relation);
}

static struct str spell_usable(const void *ctx, const struct names_column *column)
{
    (void)ctx;
    if (!column->table)
        return column->name;

    const struct my_exposure *table = exposure_of(column->table);
    struct str real = table->live->columns.items[column->index];
    if (table->hides[column->index])
        return STR("");
    return str_eq_nocase(real, column->name) ? real : column->name;
}

/* Without a parse tree, any table's columns may have been meant. */
static void offer_columns(struct sql_job *job, struct advice *advice)
{
    const struct reading *reading = job->statement;
    const struct names *names = resolve_names(job);
    const struct names_unknown *unknown = advice_find_unknown(names, advice->wanted);

    if (unknown)
        advice_offer_columns(advice, names, unknown, spell_usable, NULL);
    for (size_t i = 0; !unknown && i < reading->statement.table_count; i++)
        if (reading->relations[i])
            my_offer_columns(my_exposure_of(job, reading->relations[i]), advice);
}

/* The server says "Unknown column 't.name' in 'clause'", and not where. */
static void advise(struct sql_job *job, struct err *err)
{
    const struct reading *reading = job->statement;
    const struct my_tokens *tokens = &reading->statement.tokens;
    struct advice advice = { .ignore_case = true };
    struct str opening, name, rest;

    if (!str_cut(str_of(err->message), '\'', &opening, &rest) ||
        !str_is(opening, "Unknown column "))
        return;
    str_cut(rest, '\'', &advice.wanted, &rest);
    while (str_cut(advice.wanted, '.', &name, &rest))
        advice.wanted = rest;
    for (size_t at = 0; at < tokens->count && !err->position; at++) {
        if (!my_token_names(tokens, at) || !str_eq(tokens->items[at].text, advice.wanted))
            continue;
        my_token_blame(tokens, at, err);
        if (tokens->items[at].written.ptr[0] == '"')
            err_hint(err, "Double quotes mark a name here: write text in single quotes.");
    }
    offer_columns(job, &advice);
    advice_give(&advice, "Columns", err);
}

static const struct facts_table *describe(void *ctx, const struct names_table *table)
{
    const struct my_exposure *exposure = exposure_of(table);
    const struct my_relation *live = exposure->live;

    return sql_schema_describe(ctx, live->name, exposure->entry, live->columns, live->keys);
}

static struct grounding_query present(struct sql_job *job)
{
    const struct reading *reading = job->statement;
    const struct names *names = resolve_names(job);

    return (struct grounding_query){
        reading->translated, names ? reading->select : NULL, names, describe, job->schema,
        .ignores_case = true
    };
}

static void estimate(struct sql_job *job, const struct db_rows *plan, const struct db_rows *more)
{
    const struct reading *reading = job->statement;

    (void)more;
    job->plan->cost = my_cost_estimate(plan);
    for (size_t i = 0; i < reading->statement.table_count; i++) {
        const struct my_mention *table = &reading->statement.tables[i];

        if (reading->relations[i])
            sql_job_plan_table(job, reading->relations[i]->name);
        else if (table->schema.len)
            sql_job_plan_table(job, arena_printf(&job->arena, "%.*s.%.*s", STR_ARG(table->schema),
                                                 STR_ARG(table->name)));
    }
}

const struct sql_guard mysql_guard = {
    .schema = { my_live_write_check, my_live_load_sql, my_live_build },
    .read = read_statement,
    .judge = judge,
    .write_spot_check = write_spot_check,
    .passes_spot_check = passes_spot_check,
    .expects = expects,
    .advise = advise,
    .present = present,
    .estimate = estimate,
};
