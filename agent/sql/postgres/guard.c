/* PostgreSQL's guard: the relations, code and columns that a statement names must all pass. */
#include "agent/sql/guard.h"

#include "agent/checks/tree.h"
#include "agent/sql/advice.h"
#include "agent/sql/postgres/exposure.h"
#include "agent/sql/postgres/hiding.h"
#include "base/utf8.h"

/* Structure only: no data, statistics on data, settings or credentials. */
static const char readable_in_pg_catalog[] =
    " pg_class pg_namespace pg_attribute pg_attrdef pg_type pg_enum pg_constraint pg_index"
    " pg_inherits pg_description pg_tables pg_views pg_matviews pg_indexes pg_stat_user_tables"
    " pg_timezone_names ";
static const char refused_in_information_schema[] =
    " user_mapping_options foreign_data_wrapper_options foreign_server_options"
    " foreign_table_options column_options ";

struct reading {
    struct statement statement;
    struct names names;
};

static bool read_statement(struct sql_job *job, struct err *err)
{
    struct reading *reading = ARENA_NEW(&job->arena, struct reading, 1);

    if (!statement_parse(&job->arena, job->text, &reading->statement, err))
        return false;
    job->statement = reading;
    job->query = reading->statement.query;
    job->query_offset =
        (int)utf8_count(str_slice(job->text, 0, (size_t)(job->query.ptr - job->text.ptr)));
    return true;
}

static bool check_system_relation(const struct live_object *relation, struct err *err)
{
    if (str_is(relation->schema, "information_schema")
            ? !str_in_list(refused_in_information_schema, relation->name) &&
                  !str_starts(relation->name, STR("_pg_"))
            : str_in_list(readable_in_pg_catalog, relation->name))
        return true;
    err_set(err, ERR_REFUSED,
            "system relation \"%.*s\" cannot be queried: it shows more than the schema's structure",
            STR_ARG(relation->name));
    return err_hint(err, "For structure, read the catalog or information_schema.");
}

/* The nearest table of the catalog that this one is a partition of; or NULL. */
static const struct live_object *find_catalogued_parent(const struct sql_schema *schema,
                                                        const struct live_object *relation)
{
    const struct live *live = schema->live;

    while (live_is(relation, LIVE_PARTITION) &&
           (relation = map_get(&live->by_key, relation->links))) {
        const struct catalog_table *entry = hiding_entry(schema, relation);

        if (entry)
            return entry->hidden ? NULL : relation;
    }
    return NULL;
}

static bool check_catalogued(const struct sql_job *job, const struct names_table *table,
                             struct err *err)
{
    const struct live *live = job->schema->live;
    const struct live_object *relation = live_of(table);

    if (table->database.len && !str_eq(table->database, live->database)) {
        err_set(err, ERR_SQL, "database \"%.*s\" cannot be reached from this one",
                STR_ARG(table->database));
        return err_hint(err, "Name a table as schema.table.");
    }
    if (!relation) {
        err_set(err, ERR_SQL, "relation \"%.*s%s%.*s\" does not exist", STR_ARG(table->schema),
                table->schema.len ? "." : "", STR_ARG(table->name));
        return advise_tables(job->catalog, &live->naming, table->schema, table->name, err);
    }
    if (live_is(relation, LIVE_BUILT_IN))
        return check_system_relation(relation, err);
    if (hiding_is_store(job->schema, relation)) {
        err_set(err, ERR_REFUSED, "\"%.*s\" is part of Assay's own store, which is never a source",
                STR_ARG(relation->name));
        return err_hint(err, "If you meant another table of that name, write its schema too.");
    }

    const struct catalog_table *entry = hiding_entry(job->schema, relation);
    const struct live_object *parent = entry ? NULL : find_catalogued_parent(job->schema, relation);
    if (parent) {
        err_set(err, ERR_REFUSED, "\"%.*s\" is a partition, and is not in the catalog",
                STR_ARG(relation->name));
        return err_hint(err, "Query its parent, %.*s.%.*s, with a filter on the partition key.",
                        STR_ARG(parent->schema), STR_ARG(parent->name));
    }
    return (entry && !entry->hidden) ||
           refuse_table(job->catalog, &live->naming, relation->schema, relation->name, err);
}

static bool check_exposure(const struct live_object *relation, const struct exposure *exposure,
                           struct err *err)
{
    if (exposure->fault.function)
        return code_refuse(exposure->fault, "view", relation->name, err);
    if (!exposure->sealed)
        return true;
    if (live_is(relation, LIVE_VIEW))
        return refuse_view(relation->name, err);
    err_set(err, ERR_REFUSED,
            "\"%.*s\" shares its rows with a hidden table, so it cannot be queried",
            STR_ARG(relation->name));
    return err_hint(err, "Use the catalog's other tables.");
}

/* Leaves in missing the views that cannot be judged yet. */
static bool check_tables(const struct sql_job *job, const struct names *names, struct buf *missing,
                         struct err *err)
{
    for (size_t i = 0; i < names->table_count; i++) {
        const struct names_table *table = names->tables[i];

        if (!check_catalogued(job, table, err))
            return point_at(job->text, table->location, err);

        const struct exposure *exposure = exposure_of(job, live_of(table), missing);
        if (exposure && !check_exposure(live_of(table), exposure, err))
            return point_at(job->text, table->location, err);
    }
    return true;
}

static bool check_code(const struct sql_job *job, const struct reading *reading, struct err *err)
{
    for (size_t i = 0; i < reading->statement.mention_count; i++) {
        const struct mention *mention = &reading->statement.mentions[i];

        if (!code_check(job, mention, err))
            return point_at(job->text, mention->location, err);
    }
    for (size_t i = 0; i < reading->names.unknown_count; i++) {
        const struct names_unknown *unknown = &reading->names.unknowns[i];
        struct mention call = { .kind = MENTION_FIELD, .name = unknown->name };

        if (unknown->qualified && !code_check(job, &call, err))
            return point_at(job->text, unknown->location, err);
    }
    return true;
}

static bool list_usable_columns(const struct sql_job *job, const struct names_table *table,
                                struct err *err)
{
    struct advice advice = { 0 };

    for (size_t i = 0; i < table->relation->column_count; i++)
        if (!exposure_hides(job, table, i))
            advice_offer(&advice, STR(""), table->relation->columns[i]);
    return advice_give(&advice, "Columns", err);
}

static bool refuse_use(const struct sql_job *job, const struct names_use *use, struct err *err)
{
    static const char *const routes[] = {
        [NAMES_BY_STAR] = "*",
        [NAMES_BY_ROW] = "a reference to the whole row",
        [NAMES_BY_JOIN] = "this USING or NATURAL join",
    };
    const struct names_table *table = use->table;
    const cJSON *parts = json_get(use->node, "fields");

    /* As it was written, so that an alias does not give the real name away. */
    if (live_is(live_of(table), LIVE_BUILT_IN))
        refuse_definitions(use->route == NAMES_BY_NAME ? use->written : str_of(routes[use->route]),
                           err);
    else if (use->route == NAMES_BY_NAME)
        refuse_column(table->name, use->written, err);
    else
        refuse_route(table->name, routes[use->route], err);
    list_usable_columns(job, table, err);
    return point_at(job->text, parts ? tree_location(use->node) : table->location, err);
}

static bool is_hidden(const struct sql_job *job, const struct names_column *column)
{
    return column->table && exposure_hides(job, column->table, column->index);
}

static struct str spell_usable(const void *job, const struct names_column *column)
{
    return is_hidden(job, column) ? STR("") : column->name;
}

static bool advise_columns(const struct sql_job *job, const struct names *names,
                           const struct names_unknown *unknown, struct err *err)
{
    struct advice advice = { .wanted = unknown->name };

    advice_offer_columns(&advice, names, unknown, spell_usable, job);
    return advice_give(&advice, "Columns", err);
}

/* Where t has no such column, the engine tries t.name as a call or a cast of the whole row. */
static bool check_row_call(const struct sql_job *job, const struct names *names,
                           const struct names_unknown *unknown, struct err *err)
{
    const struct live *live = job->schema->live;
    const struct live_object *function = live_find(live, LIVE_FUNCTION, STR(""), unknown->name);
    const struct names_table *table = NULL;

    if (!function && !live_find(live, LIVE_TYPE, STR(""), unknown->name))
        return true;
    for (size_t i = 0; i < unknown->row->count && !table; i++)
        if (is_hidden(job, &unknown->row->columns[i]))
            table = unknown->row->columns[i].table;
    if (!table)
        return true;

    for (function = map_get(&live->by_name[LIVE_FUNCTION], unknown->name); function;
         function = function->namesake) {
        if (live_is(function, LIVE_TAKES_ROW) && live_is(function, LIVE_UNARY)) {
            refuse_route(table->name, "a function of the whole row", err);
            return list_usable_columns(job, table, err);
        }
    }
    err_set(err, ERR_SQL, "column \"%.*s\" does not exist", STR_ARG(unknown->name));
    return advise_columns(job, names, unknown, err);
}

/* A second line of defence: a name that did not resolve must not be that of a hidden column. */
static bool check_stray_name(const struct sql_job *job, const struct names *names, struct str name,
                             struct err *err)
{
    const struct names_table *table = exposure_find_hidden(job, names, name);

    if (!table)
        return true;
    refuse_column(table->name, name, err);
    return list_usable_columns(job, table, err);
}

/* A row's partition may follow from a hidden column. */
static bool check_tableoid(const struct sql_job *job, const struct names *names, struct err *err)
{
    for (size_t i = 0; i < names->table_count; i++) {
        const struct names_table *table = names->tables[i];

        for (size_t at = 0; live_of(table)->child_count && at < table->relation->column_count; at++)
            if (exposure_hides(job, table, at))
                return refuse_route(table->name, "tableoid", err);
    }
    return true;
}

static bool check_columns(const struct sql_job *job, const struct names *names, struct err *err)
{
    for (size_t i = 0; i < names->use_count; i++)
        if (exposure_hides(job, names->uses[i].table, names->uses[i].index))
            return refuse_use(job, &names->uses[i], err);
    for (size_t i = 0; i < names->unknown_count; i++) {
        const struct names_unknown *unknown = &names->unknowns[i];

        if (unknown->row ? !check_row_call(job, names, unknown, err)
                         : !check_stray_name(job, names, unknown->name, err))
            return point_at(job->text, unknown->location, err);
    }
    return !advice_find_unknown(names, STR("tableoid")) || check_tableoid(job, names, err);
}

/* What such a star took shows in the result's header, where expects() checks it for free. */
static bool is_result_star(const struct reading *reading, const cJSON *reference)
{
    JSON_EACH(target, json_get(reading->statement.select, "targetList"))
        if (json_first(json_get(json_first(target), "val")) == reference)
            return !reading->names.result.open;
    return false;
}

static bool expects(const struct sql_job *job, const struct db_rows *rows)
{
    const struct names_row *result = &((struct reading *)job->statement)->names.result;

    if (result->open)
        return true;
    if (result->count != rows->column_count)
        return false;
    for (size_t i = 0; i < result->count; i++)
        if (result->columns[i].table && !str_eq(result->columns[i].name, rows->columns[i].name))
            return false;
    return true;
}

/* True if it takes only known columns of tables, and runs only the server's own code. A
 * new column, or a new body for a view or a function, cannot change what such a statement does. */
static bool is_self_contained(const struct live *live, const struct reading *reading)
{
    const struct names *names = &reading->names;

    for (size_t i = 0; i < names->table_count; i++)
        if (live_of(names->tables[i])->body)
            return false;
    for (size_t i = 0; i < names->use_count; i++) {
        const struct names_use *use = &names->uses[i];

        if (use->route == NAMES_BY_NAME || (i && use->node == use[-1].node))
            continue;
        if (use->route == NAMES_BY_STAR ? !is_result_star(reading, use->node)
                                        : !json_get(use->node, "usingClause"))
            return false;
    }
    for (size_t i = 0; i < reading->statement.mention_count; i++)
        if (code_is_users(live, &reading->statement.mentions[i]))
            return false;
    return names->unknown_count == 0;
}

static enum sql_verdict judge(struct sql_job *job, struct err *err)
{
    struct reading *reading = job->statement;
    struct names *names = &reading->names;
    struct buf missing = { 0 };
    enum sql_verdict verdict = SQL_FAIL;

    sql_schema_pair(job->schema, job->catalog);
    if (names_resolve(&job->arena, reading->statement.select, live_lookup, job->schema->live, names,
                      err) &&
        check_tables(job, names, &missing, err) && check_code(job, reading, err)) {
        if (missing.len) {
            live_write_bodies_sql(&job->look_up, buf_str(&missing));
            verdict = SQL_LOOK_UP;
        } else if (check_columns(job, names, err)) {
            verdict = is_self_contained(job->schema->live, reading) ? SQL_RUN : SQL_RUN_IF_CURRENT;
        }
    }
    buf_free(&missing);
    return verdict;
}

static bool names_hidden_column(const struct sql_job *job, const struct names *names,
                                struct str text)
{
    for (size_t i = 0; i < names->table_count; i++) {
        const struct names_table *table = names->tables[i];

        for (size_t at = 0; at < table->relation->column_count; at++)
            if (exposure_hides(job, table, at) && str_contains(text, table->relation->columns[at]))
                return true;
    }
    return false;
}

static void advise(struct sql_job *job, struct err *err)
{
    const struct names *names = &((struct reading *)job->statement)->names;
    struct buf missing = { 0 };

    /* A statement under another catalog may have replaced the memo while this one ran. */
    sql_schema_pair(job->schema, job->catalog);
    for (size_t i = 0; i < names->table_count; i++)
        exposure_of(job, live_of(names->tables[i]), &missing);
    buf_free(&missing);

    if (names_hidden_column(job, names, str_of(err->hint)))
        err->hint[0] = '\0';
    for (size_t i = 0; i < names->unknown_count; i++) {
        const struct names_unknown *unknown = &names->unknowns[i];

        if (position_of(job->text, unknown->location) == err->position &&
            str_contains(str_of(err->message), unknown->name))
            advise_columns(job, names, unknown, err);
    }
}

static const struct facts_table *describe(void *ctx, const struct names_table *table)
{
    struct sql_schema *schema = ctx;
    const struct live_object *live = live_of(table);
    const struct catalog_table *entry = hiding_entry(schema, live);
    struct catalog_texts columns = { live->relation.columns, live->relation.column_count };

    return entry ? sql_schema_describe(schema, live->key, entry, columns, live->unique_keys) : NULL;
}

static struct grounding_query present(struct sql_job *job)
{
    const struct reading *reading = job->statement;

    return (struct grounding_query){ job->text, reading->statement.select, &reading->names,
                                     describe, job->schema };
}

static double read_number(const cJSON *object, const char *key)
{
    const cJSON *number = json_get(object, key);

    return cJSON_IsNumber(number) ? number->valuedouble : -1;
}

static void estimate(struct sql_job *job, const struct db_rows *plan, const struct db_rows *more)
{
    const struct names *names = &((struct reading *)job->statement)->names;
    const struct live *live = job->schema->live;
    struct err ignored;
    const cJSON *root = json_parse(&job->arena, db_cell(plan, 0, 0), &ignored);

    (void)more;
    job->plan->rows = read_number(json_get(json_first(root), "Plan"), "Plan Rows");
    job->plan->cost = read_number(json_get(json_first(root), "Plan"), "Total Cost");
    for (size_t i = 0; i < names->table_count; i++) {
        const struct live_object *table = live_of(names->tables[i]);

        sql_job_plan_table(job, str_eq(table->schema, live->naming.default_schema)
                                    ? table->name
                                    : arena_printf(&job->arena, "%.*s.%.*s", STR_ARG(table->schema),
                                                   STR_ARG(table->name)));
    }
}

const struct sql_guard postgres_guard = {
    .schema = { live_write_check, live_load_sql, live_build },
    .read = read_statement,
    .judge = judge,
    .study = live_study_bodies,
    .learn = live_learn_bodies,
    .expects = expects,
    .advise = advise,
    .present = present,
    .estimate = estimate,
};
