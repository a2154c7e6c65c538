#include "agent/sql/postgres/code.h"

#include "agent/sql/advice.h"
#include "agent/sql/postgres/hiding.h"
#include "agent/sql/rules.h"

static const char harmless_volatile[] =
    " random random_normal clock_timestamp timeofday gen_random_uuid uuidv4 uuidv7 array_sample"
    " array_shuffle pg_relation_size pg_table_size pg_indexes_size pg_total_relation_size"
    " pg_database_size ";
/* Any other name that starts with pg_ deals with the server, not the data. */
static const char harmless_pg[] =
    " pg_typeof pg_column_size pg_size_pretty pg_size_bytes pg_collation_for pg_get_userbyid"
    " pg_table_is_visible ";
/* Marked stable, yet they run SQL from a string, run the checks of a type given by number, or use
 * up a transaction ID. A name that ends in * is a prefix. */
static const char *const stable_with_effects[] = {
    "table_to_xml*", "schema_to_xml*", "database_to_xml*",   "crosstab*", "connectby",
    "xpath_table",   "domain_in",      "record_in",          "array_in",  "range_in",
    "multirange_in", "txid_*",         "pg_current_xact_id",
};
static const char *const revealing[] = { "pg_*", "current_setting", "inet_server_*",
                                         "inet_client_*" };
/* Called like functions, but part of the grammar, on every server or on newer ones. */
static const char *const common_syntax[] = { "coalesce", "nullif", "greatest", "least", "cast" };
static const char json_syntax[] = " json_value json_query json_exists json_array json_arrayagg"
                                  " json_scalar json_serialize ";

static bool matches_any(const char *const *patterns, size_t count, struct str name)
{
    for (size_t i = 0; i < count; i++) {
        struct str prefix, rest;

        if (str_cut(str_of(patterns[i]), '*', &prefix, &rest) ? str_starts(name, prefix)
                                                              : str_eq(name, prefix))
            return true;
    }
    return false;
}

/* No setting lets a built-in function through. */
static bool is_listed(const struct sql_job *job, const struct live_object *function)
{
    return !live_is(function, LIVE_BUILT_IN) &&
           rules_allow_function(job->config, function->schema, function->name);
}

static bool shows_definitions(const struct live_object *function)
{
    return str_in_list(" pg_get_viewdef pg_get_indexdef pg_get_constraintdef pg_get_expr ",
                       function->name);
}

static bool has_effects(const struct live_object *function, enum code_route route)
{
    struct str name = function->name;

    if (!live_is(function, LIVE_USER_DEFINED) && str_in_list(harmless_volatile, name))
        return false;
    if (live_is(function, LIVE_VOLATILE) ||
        matches_any(stable_with_effects, ARRAY_LEN(stable_with_effects), name))
        return true;
    return route < CODE_IN_VIEW && matches_any(revealing, ARRAY_LEN(revealing), name) &&
           !str_in_list(harmless_pg, name) && !shows_definitions(function);
}

static struct code_fault judge_function(const struct sql_job *job,
                                        const struct live_object *function, enum code_route route)
{
    bool effects = has_effects(function, route);
    bool trusted = route != CODE_CALLED && live_is(function, LIVE_IMMUTABLE);

    if (effects && route != CODE_STORED_VIEW)
        return (struct code_fault){ function, false };
    if (shows_definitions(function) && hiding_anything(job->schema))
        return (struct code_fault){ function, true };
    /* A user's function may run SQL that it is handed, and so leave the asker's role. */
    if ((effects || (live_is(function, LIVE_USER_DEFINED) && !trusted)) &&
        ((job->config->under_role && route < CODE_IN_VIEW) || hiding_anything(job->schema)))
        return (struct code_fault){ function, true };
    return (struct code_fault){ 0 };
}

static struct code_fault search(const struct sql_job *job, struct live_object *object,
                                enum code_route route)
{
    const struct live *live = job->schema->live;
    struct code_fault fault = { 0 };
    struct str links = object->links, key;

    if (object->visit == live->visits)
        return fault;
    object->visit = live->visits;
    if (object->kind == LIVE_FUNCTION) {
        if (is_listed(job, object))
            return fault;
        fault = judge_function(job, object, route);
    }
    while (!fault.function && str_next(&links, ' ', &key)) {
        struct live_object *next = map_get(&live->by_key, key);

        /* An operator merely takes a built-in type: it is not cast to it. */
        if (next && !(next->kind == LIVE_TYPE && live_is(next, LIVE_BUILT_IN)))
            fault = search(job, next, route);
    }
    return fault;
}

struct code_fault code_find_fault(const struct sql_job *job, struct live_object *object,
                                  enum code_route route)
{
    struct live *live = job->schema->live;

    live->visits++;
    return search(job, object, route);
}

bool code_refuse(struct code_fault fault, const char *kind, struct str name, struct err *err)
{
    const struct live_object *function = fault.function;
    const char *reason = "reveals or acts on the server, or runs SQL that cannot be checked";

    if (shows_definitions(function))
        reason = "shows definitions, which may quote hidden values";
    else if (fault.opaque)
        reason = "could read hidden data, since what it does cannot be seen";
    else if (live_is(function, LIVE_VOLATILE))
        reason = "is volatile, so it may have side effects";

    if (str_eq(name, function->name))
        err_set(err, ERR_REFUSED, "function %.*s() is not allowed: it %s", STR_ARG(name), reason);
    else
        err_set(err, ERR_REFUSED, "%s \"%.*s\" is not allowed: it may run %.*s(), which %s", kind,
                STR_ARG(name), STR_ARG(function->name), reason);
    if (live_is(function, LIVE_BUILT_IN))
        return err_hint(err, "Write the query without it.");
    return err_hint(err,
                    "Write the query without it. If it is safe, an administrator can add "
                    "%.*s.%.*s to the allowed_functions setting.",
                    STR_ARG(function->schema), STR_ARG(function->name));
}

/* Argument types are not known here, so every overload in reach has to pass. */
static bool check_overloads(const struct sql_job *job, const struct mention *mention,
                            enum live_kind kind, enum code_route route, struct err *err)
{
    const struct live *live = job->schema->live;

    for (struct live_object *object = map_get(&live->by_name[kind], mention->name); object;
         object = object->namesake) {
        if (!live_in_reach(live, object, mention->schema) ||
            (mention->kind == MENTION_FIELD && !live_is(object, LIVE_UNARY)))
            continue;

        struct code_fault fault = code_find_fault(job, object, route);
        if (fault.function)
            return code_refuse(fault, kind == LIVE_OPERATOR ? "operator" : "function",
                               mention->name, err);
    }
    return true;
}

static bool check_type(const struct sql_job *job, struct live_object *type, struct err *err)
{
    struct code_fault fault =
        code_find_fault(job, type, live_is(type, LIVE_BUILT_IN) ? CODE_OVERLOADED : CODE_CALLED);

    return !fault.function || code_refuse(fault, "a cast to", type->name, err);
}

static bool report_missing(const struct sql_job *job, const struct mention *mention,
                           enum live_kind kind, struct err *err)
{
    const struct live *live = job->schema->live;
    struct advice advice = { .wanted = mention->name };

    err_set(err, ERR_SQL, "%s \"%.*s%s%.*s\" does not exist",
            kind == LIVE_TYPE ? "type" : "function", STR_ARG(mention->schema),
            mention->schema.len ? "." : "", STR_ARG(mention->name));
    for (size_t i = 0; kind == LIVE_FUNCTION && i < ARRAY_LEN(common_syntax); i++)
        advice_offer(&advice, STR(""), str_of(common_syntax[i]));
    for (size_t i = 0; i < live->object_count; i++) {
        const struct live_object *object = &live->objects[i];

        /* A user's type may be the row of a hidden table. */
        if (object->kind == kind &&
            (kind == LIVE_TYPE ? live_is(object, LIVE_BUILT_IN)
                               : !has_effects(object, CODE_CALLED) || is_listed(job, object)))
            advice_offer(&advice, live_in_reach(live, object, STR("")) ? STR("") : object->schema,
                         object->name);
    }
    return advice_give(&advice, NULL, err);
}

static bool is_built_in_operator(struct str name)
{
    return str_in_list(" = <> < <= > >= + - * / % ^ || ~ ~* ~~ ~~* !~~ !~~* && @> <@ -> ->> ",
                       name);
}

bool code_check(const struct sql_job *job, const struct mention *mention, struct err *err)
{
    const struct live *live = job->schema->live;

    if (mention->kind == MENTION_OPERATOR)
        return check_overloads(job, mention, LIVE_OPERATOR,
                               is_built_in_operator(mention->name) ? CODE_OVERLOADED : CODE_CALLED,
                               err);

    /* A type's name, called like a function or taken like a field, is a cast. */
    struct live_object *type = live_find(live, LIVE_TYPE, mention->schema, mention->name);
    if (type && !check_type(job, type, err))
        return false;
    if (mention->kind == MENTION_TYPE)
        return type || report_missing(job, mention, LIVE_TYPE, err);
    if (mention->kind == MENTION_FUNCTION && !type &&
        !live_find(live, LIVE_FUNCTION, mention->schema, mention->name))
        return str_in_list(json_syntax, mention->name) ||
               report_missing(job, mention, LIVE_FUNCTION, err);
    return check_overloads(job, mention, LIVE_FUNCTION, CODE_CALLED, err);
}

bool code_is_users(const struct live *live, const struct mention *mention)
{
    if (mention->kind == MENTION_OPERATOR)
        return map_get(&live->by_name[LIVE_OPERATOR], mention->name) &&
               !is_built_in_operator(mention->name);

    const struct live_object *type = live_find(live, LIVE_TYPE, mention->schema, mention->name);
    const struct live_object *function = map_get(&live->by_name[LIVE_FUNCTION], mention->name);

    while (function && !live_is(function, LIVE_USER_DEFINED))
        function = function->namesake;
    return function || (type && !live_is(type, LIVE_BUILT_IN));
}
