/* Reads the generic tests that state a fact about a table. */
#include "agent/curate/dbt/jinja.h"

struct reading {
    struct dbt_project *project;
    const struct dbt_node *node;
    const struct yaml_node *test, *config;
    const char *what;
};

/* dbt has kept these in different places over the years. */
static const struct yaml_node *argument(const struct reading *r, const char *key)
{
    const struct yaml_node *places[] = { yaml_get(r->test, "arguments"), r->config, r->test };

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        if (!yaml_is(yaml_get(places[i], key), YAML_NOTHING))
            return yaml_get(places[i], key);
    }
    return NULL;
}

static bool is_off(const struct reading *r, const char *key)
{
    bool value;

    return yaml_to_bool(argument(r, key), &value) && !value;
}

static bool leave_out(const struct reading *r, const char *reason)
{
    dbt_warn(r->project, r->node->origin, "left out %s, %s", r->what, reason);
    return false;
}

static bool is_lax_severity(const struct yaml_node *severity)
{
    return yaml_str(severity).len && !str_is_nocase(severity->text, "error");
}

static bool is_lax_threshold(const struct yaml_node *threshold)
{
    struct str text = yaml_str(threshold);

    return text.len && !str_is(text, "!= 0") && !str_is(text, "!=0") && !str_is(text, "> 0") &&
           !str_is(text, ">0");
}

/* Which tests such a setting covers is for dbt to work out, so here it casts doubt on all. */
static void read_defaults(struct dbt_project *project, const struct yaml_node *settings)
{
    YAML_EACH(item, yaml_is(settings, YAML_MAP) ? settings : NULL) {
        struct str key = str_from(item->key->text, str_starts(item->key->text, STR("+")));

        project->has_lax_severity |= str_is(key, "severity") && is_lax_severity(item);
        project->has_lax_threshold |= str_is(key, "error_if") && is_lax_threshold(item);
        project->has_filtered_tests |= str_is(key, "where") && yaml_str(item).len;
        read_defaults(project, item);
    }
}

void dbt_read_test_defaults(struct dbt_project *project, const struct yaml_node *root)
{
    read_defaults(project, yaml_get(root, "tests"));
    read_defaults(project, yaml_get(root, "data_tests"));
}

/* A key or a list of values that is only mostly true would mislead. */
static bool holds_for_every_row(const struct reading *r)
{
    const struct dbt_project *project = r->project;
    const struct yaml_node *severity = argument(r, "severity"),
                           *threshold = argument(r, "error_if");

    if (argument(r, "where"))
        return leave_out(r, "which tests only some rows");
    if (is_lax_severity(severity) || is_lax_threshold(threshold))
        return leave_out(r, "which is allowed to fail");
    if (project->has_filtered_tests || (project->has_lax_severity && !severity) ||
        (project->has_lax_threshold && !threshold))
        return leave_out(r, "which dbt_project.yml may allow to fail; target/manifest.json tells");
    return true;
}

static bool read_list(const struct reading *r, const char *key, struct catalog_texts *texts)
{
    const struct yaml_node *list = argument(r, key);

    if (!yaml_is(list, YAML_LIST) || !list->count)
        return leave_out(r, "which has no plain list");
    YAML_EACH(item, list) {
        if (!dbt_spend(r->project, item->text.len))
            return false;

        struct str text = arena_copy(&r->project->arena, item->text);
        if (item->kind == YAML_NOTHING)
            continue;
        if (item->kind != YAML_SCALAR)
            return leave_out(r, "which has no plain list");
        if (str_contains(text, STR("{")))
            text = jinja_render(r->project, text, r->node->origin, r->what);
        if (!text.ptr)
            return false;
        *ARENA_PUSH(&r->project->arena, texts->items, texts->count) = text;
    }
    return texts->count > 0;
}

static bool read_values(const struct reading *r, struct catalog_texts *values)
{
    bool all_boolean = true;

    if (!read_list(r, "values", values))
        return false;
    for (size_t i = 0; i < values->count; i++) {
        struct str value = values->items[i];

        if (str_is_nocase(value, "true") || str_is_nocase(value, "false"))
            continue;
        all_boolean = false;
        if (is_off(r, "quote") && strspn(value.ptr, "0123456789.-") != value.len)
            return leave_out(r, "whose values are SQL");
    }
    /* They say nothing that the type does not, and engines spell them differently. */
    return !all_boolean;
}

static bool read_target(const struct reading *r, struct dbt_test *test)
{
    test->to = jinja_reference(r->project, yaml_str(argument(r, "to")));
    test->to_column = arena_copy(&r->project->arena, yaml_str(argument(r, "field")));
    return (test->to.key.len && test->to_column.len) ||
           leave_out(r, "which needs a plain ref() or source() in `to`, and a `field`");
}

void dbt_read_test(struct dbt_project *project, struct dbt_node *node, struct str name,
                   struct str column, const struct yaml_node *test, const struct yaml_node *config)
{
    struct reading r = { project, node, test, config };
    bool is_combination = str_is(name, "unique_combination_of_columns") ||
                          str_is(name, "dbt_utils.unique_combination_of_columns");
    struct dbt_test read = { DBT_UNIQUE };

    if (str_is(name, "accepted_values"))
        read.kind = DBT_ACCEPTED_VALUES;
    else if (str_is(name, "relationships"))
        read.kind = DBT_RELATIONSHIP;
    else if (!str_is(name, "unique") && !is_combination)
        return;
    if (is_off(&r, "enabled"))
        return;
    column =
        arena_copy(&project->arena, column.len ? column : yaml_str(argument(&r, "column_name")));
    r.what = arena_printf(&project->arena, "the %.*s test of %.*s%s%s", STR_ARG(name),
                          STR_ARG(node->table), column.len ? "." : "", column.ptr)
                 .ptr;

    bool ok = read.kind == DBT_RELATIONSHIP ? read_target(&r, &read) : holds_for_every_row(&r);
    if (is_combination)
        ok = ok && read_list(&r, "combination_of_columns", &read.columns);
    else if (column.len)
        *ARENA_PUSH(&project->arena, read.columns.items, read.columns.count) = column;
    else
        ok = ok && leave_out(&r, "which names no column");
    if (ok && (read.kind != DBT_ACCEPTED_VALUES || read_values(&r, &read.values)))
        *ARENA_PUSH(&project->arena, node->tests, node->test_count) = read;
}
