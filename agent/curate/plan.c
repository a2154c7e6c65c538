#include "agent/curate/plan.h"

#include "agent/curate/statement.h"
#include "agent/sql/mysql/statement.h"
#include "base/json.h"

struct plan_query {
    struct catalog_place place;
    struct str sql;
    struct str chart; /* JSON, or empty. */
};

/* MySQL refuses a subquery with two columns of one name, so there the query's own limit is
 * replaced. What cannot be read is left for the gateway to explain. */
static struct str limit_mysql_query(struct arena *arena, struct str sql)
{
    struct my_statement statement;
    struct err unused;
    int depth = 0;

    sql = arena_copy(arena, sql);
    if (!my_statement_read(arena, sql, &statement, &unused))
        return sql;

    const struct my_tokens *tokens = &statement.tokens;
    for (size_t at = tokens->count; at--;) {
        depth += my_token_is(tokens, at, ")") - my_token_is(tokens, at, "(");
        if (depth == 0 && my_token_in(tokens, at, " limit offset fetch ") &&
            (my_token_at(tokens, at + 1)->kind == MY_NUMBER || my_token_is(tokens, at, "FETCH")))
            statement.query.len = (size_t)(tokens->items[at].written.ptr - sql.ptr);
    }
    return arena_printf(arena, "%.*s LIMIT 0", STR_ARG(statement.query));
}

static void add_query(struct plan *plan, struct catalog_place place, struct str statement,
                      struct str chart)
{
    struct arena *arena = &plan->report->arena;
    struct str sql =
        plan->engine == DB_MYSQL
            ? limit_mysql_query(arena, statement)
            : arena_printf(arena, "SELECT * FROM (\n%.*s\n) planned LIMIT 0", STR_ARG(statement));

    *ARENA_PUSH(arena, plan->queries, plan->count) = (struct plan_query){ place, sql, chart };
}

static void add_verified(struct plan *plan, const struct catalog_query *query)
{
    struct catalog_place place = { query->path, query->line };
    struct str rest = query->sql, statement, second;

    /* MySQL quotes and comments in its own way, so its guard counts the statements. */
    if (plan->engine == DB_MYSQL)
        add_query(plan, place, query->sql, query->chart);
    else if (statement_next(&rest, &statement) && !statement_next(&rest, &second))
        add_query(plan, place, statement, query->chart);
    else
        report_add(plan->report, &plan->report->findings, place,
                   "a verified query must be exactly one statement");
}

static void add_examples(struct plan *plan, struct catalog_place place, struct str sql)
{
    struct buf filled = { 0 };

    for (struct str statement; statement_next(&sql, &statement); filled.len = 0) {
        statement_fill_placeholders(&filled, statement);
        if (statement_is_query(statement))
            add_query(plan, place, buf_str(&filled), (struct str){ 0 });
    }
    buf_free(&filled);
}

static bool add_fenced_examples(struct plan *plan, const struct workspace *folder, struct str path,
                                struct err *err)
{
    struct catalog_place place = { path };
    const char *start = NULL;
    struct str text, line;

    if (!workspace_read(folder, &plan->report->arena, path, &text, err))
        return false;
    for (unsigned number = 1; str_next(&text, '\n', &line); number++) {
        if (start && str_starts(str_trim(line), STR("```"))) {
            add_examples(plan, place, (struct str){ start, (size_t)(line.ptr - start) });
            start = NULL;
        } else if (str_is_nocase(str_trim(line), "```sql")) {
            start = text.ptr;
            place.line = number + 1;
        }
    }
    return true;
}

bool plan_gather(struct plan *plan, const struct workspace *folder, struct err *err)
{
    struct report *report = plan->report;
    size_t count;

    const struct catalog_query *queries = catalog_queries(plan->catalog, &count);
    for (size_t i = 0; i < count; i++) {
        if (!queries[i].built_in)
            add_verified(plan, &queries[i]);
    }
    const struct catalog_example *examples = catalog_examples(plan->catalog, &count);
    for (size_t i = 0; i < count; i++) {
        if (!examples[i].hidden)
            add_examples(plan, examples[i].place, examples[i].sql);
    }
    const struct catalog_place *withheld = catalog_withheld(plan->catalog, &count);
    for (size_t i = 0; i < count; i++) {
        bool is_verified = str_starts(withheld[i].path, STR("queries/"));

        report_add(report, is_verified ? &report->findings : &report->warnings, withheld[i],
                   "this names something hidden, so the model does not get it");
    }
    return add_fenced_examples(plan, folder, STR("schema-overview.md"), err) &&
           add_fenced_examples(plan, folder, STR("glossary.md"), err);
}

static void check_charted(struct plan *plan, const struct db_rows *rows, struct str name)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        if (str_eq_nocase(rows->columns[i].name, name))
            return;
    }
    if (name.len)
        report_add(plan->report, &plan->report->findings, plan->queries[plan->next].place,
                   "the chart uses %s, which the query does not return", name.ptr);
}

static void check_chart(struct plan *plan, const struct db_rows *rows, struct str json)
{
    struct err unused;
    const cJSON *chart = json.len ? json_parse(&plan->report->arena, json, &unused) : NULL;

    check_charted(plan, rows, json_get_str(chart, "x"));
    check_charted(plan, rows, json_get_str(chart, "series"));
    JSON_EACH(y, json_get(chart, "y"))
        check_charted(plan, rows, json_str(y));
}

static void on_planned(void *ctx, struct sql_result *result, const struct err *err);

static void plan_next(void *ctx)
{
    struct plan *plan = ctx;

    plan->report->queries = plan->next;
    if (plan->next == plan->count)
        plan->done(plan->ctx, NULL);
    else
        execute_readonly_sql(plan->gateway, plan->catalog, plan->queries[plan->next].sql,
                             on_planned, plan);
}

static void on_planned(void *ctx, struct sql_result *result, const struct err *err)
{
    struct plan *plan = ctx;
    const struct plan_query *query = &plan->queries[plan->next];

    if (err && err->code == ERR_UNAVAILABLE) {
        plan->done(plan->ctx, err);
        return;
    }
    if (err)
        report_add(plan->report, &plan->report->findings, query->place, "the query %s: %s%s%s",
                   err->code == ERR_REFUSED ? "is refused" : "fails", err->message,
                   err->hint[0] ? ". " : "", err->hint);
    else
        check_chart(plan, result->rows, query->chart);
    plan->next++;
    plan_next(plan);
}

void plan_start(uv_loop_t *loop, struct plan *plan, void (*done)(void *ctx, const struct err *err),
                void *ctx)
{
    plan->done = done;
    plan->ctx = ctx;
    loop_defer(loop, plan_next, plan);
}
