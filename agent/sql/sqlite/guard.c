/* SQLite's guard. The engine's authorizer keeps a statement read-only and the driver reports what
 * it would read, so the schema kept here serves only to advise. */
#include "agent/sql/guard.h"

#include <sqlite3.h>

#include "agent/sql/advice.h"
#include "agent/sql/sqlite/cost.h"
#include "agent/sql/sqlite/tokens.h"

static const struct catalog_naming naming = { { "main", 4 }, true };

struct table {
    struct str name;
    struct str *columns;
    size_t column_count;
};

struct live_tables {
    struct table *items;
    size_t count;
};

struct reading {
    struct str *sources; /* For a plan: every table and view that is read, through views too. */
    size_t source_count;
};

/* The size tells apart two files that have taken the same number of changes. */
static void write_check(struct buf *sql, struct str last_mark)
{
    (void)last_mark;
    buf_puts(sql, "SELECT '', schema_version || ' ' || (SELECT total(length(sql)) FROM "
                  "sqlite_schema) FROM pragma_schema_version");
}

/* Asking for the columns of a broken view, or of a table whose module is missing, would fail the
 * whole query. */
static const char load_sql[] =
    "WITH t AS MATERIALIZED (SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0)"
    " SELECT t.name, c.name FROM t CROSS JOIN pragma_table_xinfo(t.name) c";

static void *build(struct arena *arena, const struct db_rows *rows)
{
    struct live_tables *tables = ARENA_NEW(arena, struct live_tables, 1);
    struct table *table = NULL;

    for (size_t row = 0; row < rows->row_count; row++) {
        if (!table || !str_eq(table->name, db_cell(rows, row, 0))) {
            table = ARENA_PUSH(arena, tables->items, tables->count);
            table->name = db_cell(rows, row, 0);
        }
        *ARENA_PUSH(arena, table->columns, table->column_count) = db_cell(rows, row, 1);
    }
    return tables;
}

static const struct catalog_table *find_entry(const struct sql_job *job, struct str name)
{
    return catalog_find_table(job->catalog, &naming, naming.default_schema, name);
}

/* NULL for a view or a virtual table. */
static const struct table *find_table(const struct sql_job *job, struct str name)
{
    const struct live_tables *tables = job->schema->live;

    for (size_t i = 0; i < tables->count; i++)
        if (str_eq_nocase(tables->items[i].name, name))
            return &tables->items[i];
    return NULL;
}

/* Offers the columns that can be used, and returns how many cannot. */
static size_t offer_columns(const struct sql_job *job, const struct catalog_table *entry,
                            struct advice *advice)
{
    const struct table *table = find_table(job, entry->name);
    size_t hidden = 0;

    for (size_t i = 0; i < (table ? table->column_count : entry->column_count); i++) {
        struct str column = table ? table->columns[i] : entry->columns[i].name;

        if (catalog_hides_column(entry, column))
            hidden++;
        else if (!str_eq_nocase(column, advice->wanted))
            advice_offer(advice, STR(""), column);
    }
    return hidden;
}

/* The same for every table that the statement seems to name. */
static size_t offer_named_columns(struct sql_job *job, struct tokens tokens, struct advice *advice)
{
    struct map seen = { 0 };
    size_t hidden = 0;

    for (size_t i = 0; i < tokens.count; i++) {
        const struct catalog_table *entry = find_entry(job, tokens.items[i].text);

        if (entry && !entry->hidden && !map_get(&seen, entry->name)) {
            *map_at(&job->arena, &seen, entry->name) = job;
            hidden += offer_columns(job, entry, advice);
        }
    }
    return hidden;
}

/* The engine reports every column as read by EXISTS (SELECT * ...), though none is. */
static enum sql_verdict judge(struct sql_job *job, struct err *err)
{
    struct tokens tokens = { 0 };
    char *narrowed = NULL;

    (void)err;
    job->statement = ARENA_NEW(&job->arena, struct reading, 1);
    if (strcasestr(job->text.ptr, "EXISTS"))
        tokens = tokens_read(&job->arena, job->text);
    for (size_t i = 0; i < tokens.count; i++) {
        if (!tokens_idle_star(tokens, i))
            continue;
        if (!narrowed)
            narrowed = (char *)arena_copy(&job->arena, job->text).ptr;
        narrowed[tokens.items[i].text.ptr - job->text.ptr] = '1';
    }
    /* Only where it matters, as an unnamed result column takes its name from the text. */
    if (narrowed && offer_named_columns(job, tokens, &(struct advice){ 0 }))
        job->query.ptr = narrowed;
    return SQL_RUN;
}

static bool point_at_name(struct sql_job *job, struct str name, struct err *err)
{
    const struct token *token = tokens_find(tokens_read(&job->arena, job->text), name);

    if (token)
        point_at(job->text, (int)(token->text.ptr - token->quoted - job->text.ptr), err);
    return false;
}

static bool refuse_read(struct sql_job *job, const struct catalog_table *entry,
                        const struct db_read *read, struct err *err)
{
    struct advice advice = { .ignore_case = true };

    if (tokens_find(tokens_read(&job->arena, job->text), read->column))
        refuse_column(read->table, read->column, err);
    else
        refuse_route(read->table, "*, a NATURAL join or a full-text search", err);
    offer_columns(job, entry, &advice);
    advice_give(&advice, "Columns", err);
    return point_at_name(job, read->column, err);
}

/* The view, named by the statement, that leads to this read. A body is listed after its view. */
static struct str outermost_view(const struct db_read *reads, size_t at)
{
    struct str view = reads[at].view;

    while (at-- > 0)
        if (reads[at].view.len && str_eq(reads[at].table, view))
            view = reads[at].view;
    return view;
}

static void note_source(struct sql_job *job, const struct db_read *read)
{
    struct reading *reading = job->statement;

    *ARENA_PUSH(&job->arena, reading->sources, reading->source_count) =
        arena_copy(&job->arena, read->table);
    if (!read->view.len)
        sql_job_plan_table(job, read->table);
}

static bool vet(struct sql_job *job, const struct db_read *reads, size_t count, struct err *err)
{
    const struct catalog_table *entry = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct db_read *read = &reads[i];

        if (i == 0 || !str_eq(read->table, reads[i - 1].table)) {
            entry = find_entry(job, read->table);
            if (job->plan)
                note_source(job, read);
        }
        if (!read->view.len && (!entry || entry->hidden)) {
            refuse_table(job->catalog, &naming, STR(""), read->table, err);
            return point_at_name(job, read->table, err);
        }

        bool hidden = read->column.len && catalog_hides_column(entry, read->column);
        if (!read->view.len && hidden)
            return refuse_read(job, entry, read, err);
        if (hidden || (entry && entry->hidden))
            return refuse_view(outermost_view(reads, i), err);
    }
    return true;
}

/* The helper process uses the same library, so an empty database has the same functions. */
static void advise_functions(struct sql_job *job, struct advice *advice, struct err *err)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *list = NULL;

    sqlite3_open(":memory:", &db);
    sqlite3_prepare_v2(db, "SELECT name FROM pragma_function_list", -1, &list, NULL);
    while (sqlite3_step(list) == SQLITE_ROW)
        advice_offer(advice, STR(""),
                     arena_copy(&job->arena, str_of((const char *)sqlite3_column_text(list, 0))));
    sqlite3_finalize(list);
    sqlite3_close(db);
    advice_give(advice, NULL, err);
}

/* From a name as an error spells it: t.name, or "name" and a remark. */
static struct str bare_name(struct str name)
{
    struct str before, after;

    if (str_starts(name, STR("\"")) && str_cut(str_from(name, 1), '"', &before, &after))
        return before;
    while (str_cut(name, '.', &before, &after))
        name = after;
    return name;
}

static void advise(struct sql_job *job, struct err *err)
{
    struct advice advice = { .ignore_case = true };
    struct str kind, name;

    if (!str_cut(str_of(err->message), ':', &kind, &name))
        return;
    advice.wanted = bare_name(str_trim(name));
    if (str_is(kind, "no such table")) {
        advise_tables(job->catalog, &naming, STR(""), advice.wanted, err);
    } else if (str_is(kind, "no such function")) {
        advise_functions(job, &advice, err);
    } else if (str_is(kind, "no such column")) {
        offer_named_columns(job, tokens_read(&job->arena, job->text), &advice);
        advice_give(&advice, "Columns", err);
    }
}

static void estimate(struct sql_job *job, const struct db_rows *plan, const struct db_rows *sizes)
{
    const struct reading *reading = job->statement;

    for (size_t i = 0; !sizes && i < reading->source_count; i++)
        cost_ask_size(&job->look_up, reading->sources[i], find_table(job, reading->sources[i]));
    if (sizes || !reading->source_count)
        job->plan->cost = cost_estimate(&job->arena, job->text, plan, sizes);
}

const struct sql_guard sqlite_guard = {
    .schema = { write_check, load_sql, build },
    .judge = judge,
    .vet = vet,
    .advise = advise,
    .estimate = estimate,
};
