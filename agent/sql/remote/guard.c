/* The guard for a source behind an MCP server. Nothing there tells when the schema changes, so none
 * is kept: each statement's tables are described just before it is sent. */
#include "agent/sql/guard.h"

#include "agent/checks/tree.h"
#include "agent/db/remote/remote.h"
#include "agent/sql/remote/boundary.h"
#include "base/json_write.h"

static void write_check(struct buf *sql, struct str last_mark)
{
    (void)last_mark;
    buf_puts(sql, REMOTE_ASK_NOTHING);
}

static void *build(struct arena *arena, const struct db_rows *rows)
{
    (void)arena, (void)rows;
    return NULL;
}

static void write_look_up(struct buf *out, const struct remote_reading *reading)
{
    buf_puts(out, REMOTE_ASK_ABOUT "[");
    for (size_t i = 0; i < reading->relation_count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_str(out, "schema", reading->relations[i].written_schema);
        json_put_str(out, "name", reading->relations[i].written_name);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

/* The limit is appended, since some engines lose the order of a query that is made a subquery. */
static struct str limited_query(struct sql_job *job, const struct remote_reading *reading)
{
    struct str query = str_slice(reading->scan.text, 0, reading->scan.query_len);
    const cJSON *select = reading->statement.select, *last = json_get(select, "rarg");

    if (json_get(select, "limitCount") || json_get(last ? last : select, "valuesLists"))
        return query;
    return arena_printf(&job->arena, "%.*s\nLIMIT %zu", STR_ARG(query),
                        job->config->limits.max_rows + 1);
}

/* Outside PostgreSQL, a number is named by its digits. */
static struct str result_name(struct arena *arena, const struct remote_reading *reading,
                              const struct names_column *column)
{
    const cJSON *integer = json_get(json_get(column->expression, "A_Const"), "ival");

    if (column->name.len && !str_is(column->name, "?column?"))
        return column->name;
    if (integer && reading->engine != DB_POSTGRES)
        return arena_printf(arena, "%d", (int)tree_count(column->expression));
    return STR("");
}

static void expect_columns(struct sql_job *job, const struct remote_reading *reading)
{
    const struct names_row *result = &reading->names.result;

    job->column_count = result->count;
    job->columns = ARENA_NEW(&job->arena, struct str, result->count);
    for (size_t i = 0; i < result->count; i++)
        job->columns[i] = result_name(&job->arena, reading, &result->columns[i]);
}

static enum sql_verdict judge(struct sql_job *job, struct err *err)
{
    struct remote_reading *reading = job->statement;

    if (reading->relation_count && !job->looked_up) {
        write_look_up(&job->look_up, reading);
        return SQL_LOOK_UP;
    }
    if (!remote_check_boundary(job, err))
        return SQL_FAIL;
    job->query = limited_query(job, reading);
    expect_columns(job, reading);
    return SQL_RUN;
}

static bool names_hidden_column(const struct remote_reading *reading, const char *text)
{
    for (size_t i = 0; i < reading->relation_count; i++) {
        const struct remote_relation *table = &reading->relations[i];

        for (size_t k = 0; k < table->columns.count; k++) {
            if (table->hidden[k] && strcasestr(text, table->columns.items[k].ptr))
                return true;
        }
    }
    return false;
}

/* Some engines list all of a table's columns when one is unknown. */
static void advise(struct sql_job *job, struct err *err)
{
    const struct remote_reading *reading = job->statement;
    struct str unknown = reading->names.unknown_count ? reading->names.unknowns->name : STR("");

    if (names_hidden_column(reading, err->message) && unknown.len)
        err_set(err, ERR_SQL, "column \"%.*s\" does not exist", STR_ARG(unknown));
    else if (names_hidden_column(reading, err->message))
        err_set(err, ERR_SQL,
                "the remote source rejected the query, in words that name a hidden column");
    if (unknown.len && !err->hint[0])
        remote_advise_columns(reading, unknown, err);
    if (unknown.len && str_contains(str_of(err->message), unknown))
        remote_point_at(reading, reading->names.unknowns->location, err);
}

static const struct facts_table *describe(void *ctx, const struct names_table *named)
{
    struct sql_job *job = ctx;
    struct remote_reading *reading = job->statement;
    struct remote_relation *table = remote_relation_of(named);

    if (!reading->facts)
        reading->facts = facts_new(&job->arena, job->catalog);
    if (table->entry && !table->facts)
        table->facts = facts_describe(reading->facts, table->entry, table->columns, NULL, 0);
    return table->facts;
}

static struct grounding_query present(struct sql_job *job)
{
    const struct remote_reading *reading = job->statement;

    return (struct grounding_query){ reading->parsed,
                                     reading->statement.select,
                                     &reading->names,
                                     describe,
                                     job,
                                     .ignores_case = reading->engine == DB_MYSQL };
}

static void estimate(struct sql_job *job, const struct db_rows *plan, const struct db_rows *more)
{
    const struct remote_reading *reading = job->statement;

    (void)plan, (void)more;
    for (size_t i = 0; i < reading->names.table_count; i++) {
        const struct remote_relation *table = remote_relation_of(reading->names.tables[i]);

        if (table->entry)
            sql_job_plan_table(
                job, str_eq(table->schema, reading->naming.default_schema)
                         ? table->name
                         : arena_printf(&job->arena, "%s.%s", table->schema.ptr, table->name.ptr));
    }
}

const struct sql_guard remote_guard = {
    .schema = { write_check, REMOTE_ASK_NOTHING, build },
    .read = remote_read,
    .judge = judge,
    .advise = advise,
    .present = present,
    .estimate = estimate,
};
