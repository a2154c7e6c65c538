#include "agent/sql/remote/boundary.h"

#include "agent/db/remote/dialect.h"
#include "agent/db/remote/remote.h"
#include "agent/db/sqlite_tokens.h"
#include "agent/sql/rules.h"

/* Those of the allowed functions that may stand in FROM. */
#define FUNCTION_COLUMNS " key value ordinality "
/* Other names for a table's integer key. */
#define KEY_ALIASES " rowid oid _rowid_ _rowid "

static void take_in(struct arena *arena, struct remote_reading *reading, const struct db_rows *rows)
{
    bool folds = reading->engine != DB_POSTGRES;

    reading->naming =
        (struct catalog_naming){ str_of(remote_dialects[reading->engine].default_schema), folds };
    for (size_t row = 0; rows && row < rows->row_count; row++) {
        const struct str *cells = rows->cells + row * rows->column_count;
        struct remote_relation *table =
            &reading->relations[strtoul(cells[REMOTE_ABOUT_POSITION].ptr, NULL, 10)];
        struct str column = cells[REMOTE_ABOUT_COLUMN];

        reading->naming.default_schema = cells[REMOTE_ABOUT_DEFAULT_SCHEMA];
        table->schema = folds ? reading->naming.default_schema : cells[REMOTE_ABOUT_SCHEMA];
        table->name = cells[REMOTE_ABOUT_TABLE];
        table->is_view = str_is(cells[REMOTE_ABOUT_IS_VIEW], "1");
        *ARENA_PUSH(arena, table->columns.items, table->columns.count) = column;
        *ARENA_PUSH(arena, table->relation.columns, table->relation.column_count) =
            folds ? tokens_fold(arena, column) : column;
    }
}

/* A view's body is unknown, so while anything is hidden, any of its columns may be a copy. */
static bool admit(struct sql_job *job, const struct remote_reading *reading,
                  struct remote_relation *table, struct err *err)
{
    const struct catalog_table *entry = table->entry =
        catalog_find_table(job->catalog, &reading->naming, table->schema, table->name);
    size_t shown = 0;

    if (!entry || entry->hidden)
        return refuse_table(job->catalog, &reading->naming, table->written_schema,
                            table->written_name, err);

    bool is_suspect = (table->is_view || entry->is_view) && rules_hide_anything(job->catalog);
    table->hidden = ARENA_NEW(&job->arena, bool, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++) {
        struct str column = table->columns.items[i];

        table->hidden[i] = is_suspect ? !rules_show_on_purpose(entry, column)
                                      : catalog_hides_column(entry, column);
        shown += !table->hidden[i];
    }
    table->hides_any = shown < table->columns.count;
    if (shown || !is_suspect)
        return true;
    err_set(err, ERR_REFUSED,
            "view \"%s\" cannot be queried: the remote source does not show what it reads, and it "
            "may read hidden data",
            table->name.ptr);
    err->reaches_hidden = true;
    return err_hint(err, "Use the catalog's tables. If the view is safe, whoever edits the catalog "
                         "can mark its columns `hidden: false`.");
}

static struct names_relation *look_up(void *ctx, struct str schema, struct str name)
{
    const struct remote_reading *reading = ctx;
    struct remote_relation *table = remote_find(reading, schema, name);
    bool is_dual = reading->engine == DB_MYSQL && !schema.len && str_is(name, "dual");

    return table && (table->columns.count || is_dual) ? &table->relation : NULL;
}

static bool refuse_missing(const struct sql_job *job, const struct remote_reading *reading,
                           struct str schema, struct str name, struct err *err)
{
    err_set(err, ERR_SQL, "the remote source describes no table \"%.*s%s%.*s\"", STR_ARG(schema),
            schema.len ? "." : "", STR_ARG(name));
    return advise_tables(job->catalog, &reading->naming, schema, name, err);
}

/* MySQL may tell apart names that the parse tree does not, so a CTE may not hide a table there. */
static bool check_mysql_tables(const struct sql_job *job, struct remote_reading *reading,
                               struct err *err)
{
    for (size_t i = 0; i < reading->mysql.table_count; i++) {
        const struct my_mention *mention = &reading->mysql.tables[i];
        const struct remote_relation *table = remote_find(reading, mention->schema, mention->name);

        if (!table->columns.count && !mention->may_be_cte)
            return refuse_missing(job, reading, mention->schema, mention->name, err);
    }
    return true;
}

static bool check_tables(struct sql_job *job, struct remote_reading *reading, struct err *err)
{
    for (size_t i = 0; i < reading->names.table_count; i++) {
        const struct names_table *table = reading->names.tables[i];

        if (!table->relation || table->database.len) {
            refuse_missing(job, reading, table->database.len ? table->database : table->schema,
                           table->name, err);
            return remote_point_at(reading, table->location, err);
        }
    }
    for (size_t i = 0; i < reading->relation_count; i++) {
        if (reading->relations[i].columns.count &&
            !admit(job, reading, &reading->relations[i], err))
            return false;
    }
    return check_mysql_tables(job, reading, err);
}

static void offer_columns(const struct remote_relation *table, struct advice *advice)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->hidden[i])
            advice_offer(advice, STR(""), table->columns.items[i]);
    }
}

bool remote_advise_columns(const struct remote_reading *reading, struct str wanted, struct err *err)
{
    struct advice advice = { .wanted = wanted, .ignore_case = reading->naming.ignore_case };

    for (size_t i = 0; i < reading->relation_count; i++)
        offer_columns(&reading->relations[i], &advice);
    return advice_give(&advice, "Columns", err);
}

static bool check_uses(const struct remote_reading *reading, struct err *err)
{
    for (size_t i = 0; i < reading->names.use_count; i++) {
        const struct names_use *use = &reading->names.uses[i];
        const struct remote_relation *table = remote_relation_of(use->table);

        if (!table->hidden[use->index])
            continue;
        if (use->route == NAMES_BY_NAME)
            refuse_column(table->name, use->written, err);
        else
            refuse_route(table->name, "*, a whole row or a join by name", err);
        return remote_advise_columns(reading, STR(""), err);
    }
    return true;
}

/* A name that the server did not describe may still lead to a hidden column, and PostgreSQL reads
 * t.name as the call name(t) where t has no such column. */
static bool check_unknowns(const struct remote_reading *reading, struct err *err)
{
    for (size_t i = 0; i < reading->names.unknown_count; i++) {
        const struct names_unknown *unknown = &reading->names.unknowns[i];
        bool is_stray =
            reading->engine == DB_POSTGRES && !(str_in_list(FUNCTION_COLUMNS, unknown->name) &&
                                                (!unknown->row || unknown->row->open));
        bool is_unsafe = is_stray && unknown->qualified;

        for (size_t k = 0; k < reading->relation_count; k++) {
            const struct remote_relation *table = &reading->relations[k];

            is_unsafe |=
                (is_stray && table->hides_any) || catalog_hides_column(table->entry, unknown->name);
        }
        if (!is_unsafe)
            continue;
        err_set(err, ERR_SQL, "column \"%.*s\" does not exist", STR_ARG(unknown->name));
        remote_advise_columns(reading, unknown->name, err);
        return remote_point_at(reading, unknown->location, err);
    }
    return true;
}

static bool spells_hidden(const struct remote_reading *reading, const struct remote_relation *table,
                          struct str word)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->hidden[i] && (reading->engine == DB_MYSQL ? my_names_may_match : str_eq_nocase)(
                                    word, table->columns.items[i]))
            return true;
    }
    return false;
}

static bool has_mysql_route(const struct remote_reading *reading,
                            const struct remote_relation *table)
{
    const struct my_statement *statement = &reading->mysql;
    size_t at;

    for (size_t i = 0; i < statement->table_count; i++) {
        const struct my_mention *mention = &statement->tables[i];

        if (remote_find(reading, mention->schema, mention->name) == table &&
            my_find_star(statement, mention))
            return true;
    }
    return my_find_route(statement, &at);
}

/* In SQLite, t.* takes every FROM item of that name, even one inside a join that has an alias. So
 * the name must be given only once, and to something else. */
static bool has_sqlite_route(struct arena *arena, const struct remote_reading *reading,
                             const struct remote_relation *table)
{
    struct tokens tokens = tokens_read(arena, reading->scan.text);
    struct map given = { 0 }, harmless = { 0 };

    for (size_t at = 0; at < tokens.count; at++) {
        if (tokens_is(tokens, at, "NATURAL"))
            return true;
        if (!tokens_is(tokens, at + 1, ".")) {
            void **slot = map_at(arena, &given, tokens_name(arena, &tokens.items[at]));

            *slot = *slot ? (void *)&given : &tokens.items[at];
        }
    }
    for (size_t i = 0; i < reading->names.row_count; i++) {
        const struct names_source *source = reading->names.rows[i]->source;

        if (map_get(&given, source->name) != &given &&
            (!source->table || remote_relation_of(source->table) != table))
            *map_at(arena, &harmless, source->name) = &harmless;
    }
    for (size_t at = 0; at < tokens.count; at++)
        if (tokens_is(tokens, at + 1, ".") && tokens_is(tokens, at + 2, "*") &&
            !map_get(&harmless, tokens_name(arena, &tokens.items[at])))
            return true;
    return false;
}

/* A translated statement was resolved by PostgreSQL's rules, which are not quite its engine's. So
 * beside a table that hides something, no word at all may lead there. */
static bool check_words(struct sql_job *job, const struct remote_reading *reading,
                        const struct remote_relation *table, struct err *err)
{
    for (size_t i = 0; i < reading->scan.word_count; i++) {
        const struct remote_word *word = &reading->scan.words[i];

        if (!spells_hidden(reading, table, word->text) &&
            !str_in_list_nocase(KEY_ALIASES, word->text))
            continue;
        refuse_column(table->name, word->text, err);
        remote_advise_columns(reading, STR(""), err);
        return point_at(reading->scan.text, (int)word->offset, err);
    }
    if (reading->engine == DB_MYSQL ? !has_mysql_route(reading, table)
                                    : !has_sqlite_route(&job->arena, reading, table))
        return true;
    refuse_route(table->name, "*, a NATURAL join or a hint", err);
    return remote_advise_columns(reading, STR(""), err);
}

bool remote_check_boundary(struct sql_job *job, struct err *err)
{
    struct remote_reading *reading = job->statement;

    take_in(&job->arena, reading, job->looked_up);
    if (!names_resolve(&job->arena, reading->statement.select, look_up, reading, &reading->names,
                       err) ||
        !check_tables(job, reading, err) || !check_uses(reading, err) ||
        !check_unknowns(reading, err))
        return false;
    for (size_t i = 0; reading->engine != DB_POSTGRES && i < reading->relation_count; i++) {
        if (reading->relations[i].hides_any &&
            !check_words(job, reading, &reading->relations[i], err))
            return false;
    }
    return true;
}
