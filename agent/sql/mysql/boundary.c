#include "agent/sql/mysql/boundary.h"

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/mysql/functions.h"
#include "agent/sql/mysql/hiding.h"
#include "agent/sql/rules.h"

/* Structure only: no data, statistics on data, settings or other sessions. */
static const char readable_in_information_schema[] =
    " schemata tables columns views statistics table_constraints key_column_usage"
    " referential_constraints check_constraints character_sets collations ";

bool my_calls_stored_function(struct sql_job *job, const struct my_mention *call)
{
    const struct my_live *live = job->schema->live;

    return live->functions.count && my_live_owns(live, call->schema) &&
           map_get(&live->functions, tokens_fold(&job->arena, call->name));
}

/* The server holds a stored function to nothing that it declares of itself. */
static bool check_call(struct sql_job *job, const struct my_mention *call, struct err *err)
{
    const struct my_live *live = job->schema->live;

    if (!my_calls_stored_function(job, call))
        return my_is_harmless(call) || my_refuse_call(call, err);
    if (rules_allow_function(job->config, live->database, call->name))
        return true;
    err_set(err, ERR_REFUSED, "%.*s() is a stored function, and what it does cannot be seen",
            STR_ARG(call->name));
    return err_hint(err, "Compute the value in the query. If the function only reads what may be "
                         "shown, an administrator can list it in ASSAY_ALLOWED_FUNCTIONS.");
}

static bool check_calls(struct sql_job *job, const struct my_statement *statement, struct err *err)
{
    for (size_t i = 0; i < statement->call_count; i++)
        if (!check_call(job, &statement->calls[i], err))
            return my_token_blame(&statement->tokens, statement->calls[i].at, err);
    return true;
}

static bool is_readable_system_view(const struct my_mention *table)
{
    return str_is_nocase(table->schema, "information_schema") &&
           str_in_list_nocase(readable_in_information_schema, table->name);
}

/* These views show other databases' definitions too, so it does not matter what this one hides. */
static bool check_definitions(const struct my_statement *statement, struct err *err)
{
    static const char *const definitions[] = {
        "auto_increment", "check_clause",          "column_default",  "create_options",
        "expression",     "generation_expression", "view_definition",
    };
    const struct my_tokens *tokens = &statement->tokens;
    bool reads_any = false;

    for (size_t i = 0; i < statement->table_count; i++) {
        const struct my_mention *table = &statement->tables[i];

        if (!is_readable_system_view(table) ||
            !str_in_list_nocase(" tables columns views statistics check_constraints ", table->name))
            continue;
        if (my_find_star(statement, table))
            return refuse_definitions(STR("*"), err);
        reads_any = true;
    }
    for (size_t at = 0; reads_any && at < tokens->count; at++) {
        bool is_route = my_token_is(tokens, at, "NATURAL");

        for (size_t i = 0; my_token_names(tokens, at) && i < ARRAY_LEN(definitions); i++)
            is_route |= my_names_may_match(tokens->items[at].text, str_of(definitions[i]));
        if (is_route) {
            refuse_definitions(tokens->items[at].text, err);
            return my_token_blame(tokens, at, err);
        }
    }
    return true;
}

/* A CTE that has a table's name is judged as that table too, wherever it is in scope. */
static const struct my_relation *find_relation(const struct my_live *live,
                                               const struct my_mention *table)
{
    const struct my_relation *found =
        my_live_owns(live, table->schema) ? my_live_find(live, table->name) : NULL;

    if (found || !table->may_be_cte || !live->folds_names)
        return found;
    for (found = live->relations; found && !my_names_may_match(found->name, table->name);)
        found = found->next;
    return found;
}

static bool names_a_secret(const struct my_tokens *tokens)
{
    for (size_t at = 0; at < tokens->count; at++)
        if (tokens->items[at].kind == MY_NAME && catalog_hides_column(NULL, tokens->items[at].text))
            return true;
    return false;
}

static bool refuse_unseen(struct str view, struct err *err)
{
    err_set(err, ERR_REFUSED,
            "what view \"%.*s\" reads cannot be seen, and may be hidden, so it cannot be queried",
            STR_ARG(view));
    return err_hint(err, "Query the catalog's tables directly. To follow a view, the account needs "
                         "SHOW VIEW on it and SELECT on its tables, all in this database.");
}

static bool check_view(struct sql_job *job, struct my_exposure *view, struct err *err);

/* A view may read tables that the catalog lacks, but nothing hidden. */
static bool check_body(struct sql_job *job, const struct my_relation *view, struct err *err)
{
    struct my_statement body;
    bool sees_all = true;

    if (!view->definition.len)
        return !my_hides_anything(job) || refuse_unseen(view->name, err);
    if (!my_statement_read(&job->arena, view->definition, &body, err) ||
        !check_calls(job, &body, err) || !check_definitions(&body, err))
        return err_set(err, ERR_REFUSED, "view \"%.*s\" cannot be queried: %s", STR_ARG(view->name),
                       err->message);

    struct my_exposure **exposures = ARENA_NEW(&job->arena, struct my_exposure *, body.table_count);
    for (size_t i = 0; i < body.table_count; i++) {
        const struct my_mention *table = &body.tables[i];
        const struct my_relation *relation = find_relation(job->schema->live, table);

        if (!relation) {
            sees_all &= table->may_be_cte || is_readable_system_view(table);
            continue;
        }
        exposures[i] = my_exposure_of(job, relation);
        if (exposures[i]->entry && exposures[i]->entry->hidden)
            return refuse_view(view->name, err);
        if (!check_view(job, exposures[i], err))
            return err->reaches_hidden && refuse_view(view->name, err);
    }
    if (!my_check_columns(&body, exposures, err))
        return refuse_view(view->name, err);
    return sees_all || !(names_a_secret(&body.tokens) || my_hides_anything(job)) ||
           refuse_unseen(view->name, err);
}

/* Each view is judged once, so a cycle ends. */
static bool check_view(struct sql_job *job, struct my_exposure *view, struct err *err)
{
    if (view->live->is_view && !view->judged) {
        view->judged = true;
        if (!check_body(job, view->live, err))
            view->fault =
                memcpy(ARENA_NEW(&job->schema->memo_arena, struct err, 1), err, sizeof(*err));
    }
    if (view->fault)
        *err = *view->fault;
    return !view->fault;
}

static bool check_unknown(const struct sql_job *job, const struct my_mention *table,
                          struct err *err)
{
    const struct my_live *live = job->schema->live;
    struct catalog_naming naming = my_naming(live);

    if (table->may_be_cte || is_readable_system_view(table))
        return true;
    if (!my_live_owns(live, table->schema)) {
        err_set(err, ERR_REFUSED, "\"%.*s.%.*s\" is outside this database, so it cannot be queried",
                STR_ARG(table->schema), STR_ARG(table->name));
        return err_hint(err, "Name the catalog's tables without a prefix. For structure, read "
                             "information_schema.tables or information_schema.columns.");
    }
    err_set(err, ERR_SQL, "table \"%.*s\" does not exist", STR_ARG(table->name));

    const struct catalog_table *namesake =
        catalog_find_table(job->catalog, &naming, live->database, table->name);
    if (namesake && !namesake->hidden && !str_eq(namesake->name, table->name))
        return err_hint(err, "Letter case matters: write %s.", namesake->name.ptr);
    return advise_tables(job->catalog, &naming, STR(""), table->name, err);
}

static bool check_known(struct sql_job *job, const struct my_mention *table,
                        struct my_exposure *exposure, struct err *err)
{
    struct catalog_naming naming = my_naming(job->schema->live);

    if (exposure->entry && !exposure->entry->hidden)
        return check_view(job, exposure, err);
    refuse_table(job->catalog, &naming, STR(""), table->name, err);
    return table->may_be_cte && err_hint(err, "Give the WITH query another name.");
}

bool my_check_boundary(struct sql_job *job, const struct my_statement *statement,
                       const struct my_relation **relations, struct err *err)
{
    struct my_exposure **exposures =
        ARENA_NEW(&job->arena, struct my_exposure *, statement->table_count);

    for (size_t i = 0; i < statement->table_count; i++) {
        const struct my_mention *table = &statement->tables[i];

        relations[i] = find_relation(job->schema->live, table);
        exposures[i] = relations[i] ? my_exposure_of(job, relations[i]) : NULL;
        if (exposures[i] ? !check_known(job, table, exposures[i], err)
                         : !check_unknown(job, table, err))
            return my_token_blame(&statement->tokens, table->at, err);
    }
    return check_calls(job, statement, err) && check_definitions(statement, err) &&
           my_check_columns(statement, exposures, err);
}
