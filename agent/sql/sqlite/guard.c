/* SQLite's guard. The engine's authorizer keeps a statement read-only and the driver reports what
 * it would read, so the schema and the parse tree serve only to advise and to warn. */
#include "agent/sql/guard.h"

#include <sqlite3.h>

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/advice.h"
#include "agent/sql/postgres/statement.h"
#include "agent/sql/rules.h"
#include "agent/sql/sqlite/cost.h"
#include "agent/sql/sqlite/live.h"
#include "agent/sql/sqlite/translate.h"
#include "agent/sql/sqlite/words.h"

struct reading {
    struct str translated;
    const cJSON *select; /* NULL if PostgreSQL's grammar cannot read it. */
    struct names names;
    struct str *sources; /* For a plan: every table and view that is read, through views too. */
    size_t source_count;
};

static bool read_statement(struct sql_job *job, struct err *err)
{
    struct reading *reading = job->statement = ARENA_NEW(&job->arena, struct reading, 1);
    struct statement statement;
    struct err ignored;

    (void)err;
    reading->translated = translate_sqlite(&job->arena, job->text);
    if (statement_parse(&job->arena, reading->translated, &statement, &ignored))
        reading->select = statement.select;
    return true;
}

/* NULL if the statement cannot be read. */
static const struct names *resolve_names(struct sql_job *job)
{
    struct reading *reading = job->statement;
    struct err ignored;

    return reading->select && names_resolve(&job->arena, reading->select, sqlite_lookup, job,
                                            &reading->names, &ignored)
               ? &reading->names
               : NULL;
}

/* Offers the columns that can be used, and returns how many cannot. */
static size_t offer_columns(const struct sqlite_relation *relation, struct advice *advice)
{
    size_t hidden = 0;

    for (size_t i = 0; i < relation->columns.count; i++) {
        struct str column = relation->columns.items[i];

        if (catalog_hides_column(relation->entry, column))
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
        const struct sqlite_relation *relation = sqlite_find(job, tokens.items[i].text);

        if (relation && !map_get(&seen, relation->entry->name)) {
            *map_at(&job->arena, &seen, relation->entry->name) = job;
            hidden += offer_columns(relation, advice);
        }
    }
    return hidden;
}

static enum sql_verdict judge(struct sql_job *job, struct err *err)
{
    struct str narrowed = sqlite_narrow_stars(&job->arena, job->text);
    struct err refusal;

    if (!sqlite_check_definitions(&job->arena, job->text, &refusal) && sqlite_hides_anything(job)) {
        *err = refusal;
        return SQL_FAIL;
    }
    /* Only where it matters, as an unnamed result column takes its name from the text. */
    if (narrowed.ptr &&
        offer_named_columns(job, tokens_read(&job->arena, job->text), &(struct advice){ 0 }))
        job->query = narrowed;
    return SQL_RUN;
}

static bool point_at_name(struct sql_job *job, struct str name, struct err *err)
{
    const struct token *token = tokens_find(tokens_read(&job->arena, job->text), name);

    if (token)
        point_at(job->text, (int)(token->written.ptr - job->text.ptr), err);
    return false;
}

static bool reads_hidden(const struct sql_job *job, const struct catalog_table *entry,
                         const struct db_read *read)
{
    return ((entry && entry->hidden) ||
            (read->column.len && catalog_hides_column(entry, read->column))) &&
           !(read->view_column.len &&
             rules_show_on_purpose(sqlite_entry(job, read->view), read->view_column));
}

static bool is_hidden_copy(const struct sql_job *job, const struct db_read *reads, size_t count,
                           struct str table, struct str column)
{
    for (const struct db_read *read = reads; read < reads + count; read++)
        if (str_eq(read->view_column, column) && str_eq(read->view, table) &&
            reads_hidden(job, sqlite_entry(job, read->table), read))
            return true;
    return false;
}

static bool refuse_read(struct sql_job *job, const struct db_read *reads, size_t count,
                        struct str table, struct str column, struct err *err)
{
    const struct sqlite_relation *relation = sqlite_find(job, table);
    struct advice advice = { .ignore_case = true };

    if (tokens_find(tokens_read(&job->arena, job->text), column))
        refuse_column(table, column, err);
    else
        refuse_route(table, "*, a NATURAL join or a full-text search", err);
    for (size_t i = 0; i < relation->columns.count; i++) {
        struct str other = relation->columns.items[i];

        if (!catalog_hides_column(relation->entry, other) &&
            !is_hidden_copy(job, reads, count, table, other))
            advice_offer(&advice, STR(""), other);
    }
    advice_give(&advice, "Columns", err);
    return point_at_name(job, column, err);
}

/* The statement's own read that leads to this one. What a read leads to is listed after it. */
static const struct db_read *outermost_read(const struct db_read *reads, size_t at)
{
    const struct db_read *read = &reads[at];

    for (size_t i = 0; read->view.len && reads + i < read;) {
        bool leads = str_eq(reads[i].table, read->view) &&
                     (!read->view_column.len || str_eq(reads[i].column, read->view_column));

        read = leads ? &reads[i] : read;
        i = leads ? 0 : i + 1;
    }
    return read;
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
            entry = sqlite_entry(job, read->table);
            if (job->plan)
                note_source(job, read);
        }
        if (!read->view.len && (!entry || entry->hidden)) {
            refuse_table(job->catalog, &sqlite_naming, STR(""), read->table, err);
            return point_at_name(job, read->table, err);
        }
        if (!reads_hidden(job, entry, read))
            continue;

        const struct db_read *own = outermost_read(reads, i);
        if (own == read ||
            (read->view_column.len && own->column.len && !sqlite_entry(job, own->table)->is_view))
            return refuse_read(job, reads, count, own->table, own->column, err);
        return refuse_view(own->table, err);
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

static struct str spell_usable(const void *ctx, const struct names_column *column)
{
    const struct names *names = ctx;

    /* The result of a UNION keeps the names that a * gave it, but not their tables. */
    for (size_t i = 0; !column->table && i < names->table_count; i++)
        if (names->tables[i]->relation &&
            catalog_hides_column(sqlite_relation_of(names->tables[i])->entry, column->name))
            return STR("");
    if (!column->table)
        return column->name;

    const struct sqlite_relation *relation = sqlite_relation_of(column->table);
    struct str real = relation->columns.items[column->index];
    if (catalog_hides_column(relation->entry, real))
        return STR("");
    return str_eq_nocase(real, column->name) ? real : column->name;
}

/* Without a parse tree, any table's columns may have been meant. */
static void advise_columns(struct sql_job *job, struct advice *advice, struct err *err)
{
    const struct names *names = resolve_names(job);
    const struct names_unknown *unknown = advice_find_unknown(names, advice->wanted);

    if (unknown)
        advice_offer_columns(advice, names, unknown, spell_usable, names);
    else
        offer_named_columns(job, tokens_read(&job->arena, job->text), advice);
    advice_give(advice, "Columns", err);
}

static void advise(struct sql_job *job, struct err *err)
{
    struct advice advice = { .ignore_case = true };
    struct str kind, name;

    if (!str_cut(str_of(err->message), ':', &kind, &name))
        return;
    advice.wanted = bare_name(str_trim(name));
    if (str_is(kind, "no such table")) {
        advise_tables(job->catalog, &sqlite_naming, STR(""), advice.wanted, err);
    } else if (str_is(kind, "no such function")) {
        advise_functions(job, &advice, err);
    } else if (str_is(kind, "no such column")) {
        advise_columns(job, &advice, err);
    }
}

static const struct facts_table *describe(void *ctx, const struct names_table *table)
{
    const struct sqlite_relation *relation = sqlite_relation_of(table);

    return sql_schema_describe(ctx, relation->entry->name, relation->entry, relation->columns,
                               relation->keys);
}

static struct grounding_query present(struct sql_job *job)
{
    const struct reading *reading = job->statement;
    const struct names *names = resolve_names(job);

    return (struct grounding_query){ reading->translated, names ? reading->select : NULL, names,
                                     describe, job->schema };
}

static void estimate(struct sql_job *job, const struct db_rows *plan, const struct db_rows *sizes)
{
    const struct reading *reading = job->statement;

    for (size_t i = 0; !sizes && i < reading->source_count; i++)
        cost_ask_size(&job->look_up, reading->sources[i],
                      sqlite_is_table(job, reading->sources[i]));
    if (sizes || !reading->source_count)
        job->plan->cost = cost_estimate(&job->arena, job->text, plan, sizes);
}

const struct sql_guard sqlite_guard = {
    .schema = { sqlite_write_check, sqlite_load_sql, sqlite_build },
    .read = read_statement,
    .judge = judge,
    .vet = vet,
    .advise = advise,
    .present = present,
    .estimate = estimate,
};
