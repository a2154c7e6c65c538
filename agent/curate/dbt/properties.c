/* Reads the YAML in which a project describes its models, seeds, snapshots and sources. */
#include "agent/curate/dbt/jinja.h"

struct file {
    struct dbt_project *project;
    struct str path;
    struct err *err;
    bool failed;
};

static struct str origin_of(const struct file *file, const struct yaml_node *at)
{
    return arena_printf(&file->project->arena, "%.*s:%u", STR_ARG(file->path), at->line);
}

static void fail(struct file *file, const struct yaml_node *at, const char *key, const char *rule)
{
    if (!file->failed)
        yaml_fail(file->err, file->path, at, "\"%s\" %s", key, rule);
    file->failed = true;
}

/* A list of maps that have this field; NULL if it is absent, is something else, or would take the
 * project past its limit. */
static const struct yaml_node *records(struct file *file, const struct yaml_node *map,
                                       const char *key, const char *field)
{
    const struct yaml_node *list = yaml_get(map, key);

    if (!dbt_spend(file->project, list ? list->count : 0))
        return NULL;
    if (!yaml_is(list, YAML_LIST) && !yaml_is(list, YAML_NOTHING))
        fail(file, list, key, "must be a list");
    YAML_EACH(item, list) {
        if (!yaml_get_str(item, field).len && !yaml_get(item, "include") &&
            !yaml_get(item, "exclude"))
            fail(file, item, field, "is missing from this item");
    }
    return file->failed ? NULL : list;
}

/* A NULL ptr if it is absent, or cannot be evaluated. */
static struct str text_of(struct file *file, const struct yaml_node *value, const char *what)
{
    if (yaml_is(value, YAML_NOTHING) || !dbt_spend(file->project, file->path.len))
        return (struct str){ 0 };
    if (value->kind == YAML_SCALAR)
        return jinja_render(file->project, value->text, origin_of(file, value), what);
    fail(file, value, value->key->text.ptr, "must be text");
    return (struct str){ 0 };
}

static struct str name_of(struct file *file, const struct yaml_node *map)
{
    return text_of(file, yaml_get(map, "name"), "an entry, for its name");
}

static const struct yaml_node *setting(const struct yaml_node *map, const char *key)
{
    const struct yaml_node *value = yaml_get(yaml_get(map, "config"), key);

    return value ? value : yaml_get(map, key);
}

static bool has_no_table(const struct yaml_node *map)
{
    bool enabled;

    return (yaml_to_bool(setting(map, "enabled"), &enabled) && !enabled) ||
           str_is(yaml_str(setting(map, "materialized")), "ephemeral");
}

/* A test is its name, a map from its name to its arguments, or a map with a test_name. */
static void read_tests(struct file *file, struct dbt_node *node, struct str column,
                       const struct yaml_node *owner)
{
    const struct yaml_node *lists[] = { yaml_get(owner, "tests"), yaml_get(owner, "data_tests") };

    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        if (!yaml_is(lists[i], YAML_LIST) && !yaml_is(lists[i], YAML_NOTHING))
            fail(file, lists[i], lists[i]->key->text.ptr, "must be a list");
        YAML_EACH(item, lists[i]) {
            const struct yaml_node *test = item;
            struct str name = item->kind == YAML_MAP ? yaml_get_str(item, "test_name") : item->text;

            if (!dbt_spend(file->project, item->count))
                return;
            if (!name.len && item->kind == YAML_MAP && item->count) {
                test = item->items;
                name = test->key->text;
            }
            dbt_read_test(file->project, node, name, column, test, yaml_get(test, "config"));
        }
    }
}

/* The filter is the item of a version's columns that says which of the model's it keeps. */
static bool is_kept(struct file *file, const struct yaml_node *filter, struct str column)
{
    const struct yaml_node *included = yaml_get(filter, "include");
    const struct yaml_node *excluded = yaml_get(filter, "exclude");
    bool kept = !yaml_is(included, YAML_LIST);

    if (!dbt_spend(file->project,
                   (included ? included->count : 0) + (excluded ? excluded->count : 0)))
        return false;
    YAML_EACH(name, included)
        kept |= str_eq_nocase(name->text, column);
    YAML_EACH(name, excluded)
        kept &= !str_eq_nocase(name->text, column);
    return kept;
}

/* What the node has already stays, so that a version can be read before its model. */
static void read_docs_and_columns(struct file *file, struct dbt_node *node,
                                  const struct yaml_node *map, const struct yaml_node *filter)
{
    if (!node->description.len)
        node->description = text_of(file, yaml_get(map, "description"), "a description");
    YAML_EACH(item, records(file, map, "columns", "name")) {
        struct str name = name_of(file, item);

        if (!name.len || !is_kept(file, filter, name))
            continue;
        struct str description = text_of(file, yaml_get(item, "description"), "a description");
        *ARENA_PUSH(&file->project->arena, node->columns, node->column_count) =
            (struct dbt_column){ name, description };
        read_tests(file, node, name, item);
    }
}

static void read_node(struct file *file, struct dbt_node *node, const struct yaml_node *map)
{
    read_tests(file, node, STR(""), map);
    read_docs_and_columns(file, node, map, NULL);
}

/* A model's SQL file has made its node already, and what that configures takes precedence. */
static struct dbt_node *open_model(struct file *file, enum dbt_kind kind, struct str name,
                                   const struct yaml_node *map)
{
    struct dbt_project *project = file->project;
    struct str key = dbt_ref_key(&project->arena, STR(""), name, STR(""));
    struct dbt_node *node = map_get(&project->keys, key);

    if (!node) {
        node = dbt_add_node(project, kind, STR(""));
        node->table = name;
        dbt_add_key(project, key, node);
    }
    node->origin = origin_of(file, map);
    if (setting(map, "alias") && str_eq(node->table, name))
        node->table = text_of(file, setting(map, "alias"), "a model, for its alias");
    if (!node->schema.len)
        node->schema = text_of(file, setting(map, "schema"), NULL);
    if (!node->schema.len)
        node->schema = text_of(file, setting(map, "target_schema"), NULL);
    if (has_no_table(map))
        node->table = STR("");
    return node;
}

static void read_versions(struct file *file, struct str name, const struct yaml_node *model)
{
    struct arena *arena = &file->project->arena;
    struct str wanted = yaml_get_str(model, "latest_version"), highest = STR("");
    struct dbt_node *latest = NULL;

    YAML_EACH(version, records(file, model, "versions", "v")) {
        struct str number = arena_copy(arena, yaml_get_str(version, "v"));
        struct str usual = arena_printf(arena, "%s_v%s", name.ptr, number.ptr);
        struct dbt_node *node = open_model(file, DBT_MODEL, usual, version);
        const struct yaml_node *filter = NULL;

        YAML_EACH(item, yaml_get(version, "columns"))
            filter = yaml_get(item, "name") ? filter : item;
        /* A version inherits the model's settings, and its tests unless it has its own. */
        if (!node->schema.len)
            node->schema = text_of(file, setting(model, "schema"), NULL);
        read_node(file, node, version);
        if (!yaml_get(version, "tests") && !yaml_get(version, "data_tests"))
            read_tests(file, node, STR(""), model);
        read_docs_and_columns(file, node, model, filter);
        dbt_add_key(file->project, dbt_ref_key(arena, STR(""), name, number), node);
        if (wanted.len ? str_eq(number, wanted) : strverscmp(number.ptr, highest.ptr) > 0) {
            latest = node;
            highest = number;
        }
    }
    if (latest)
        *map_at(arena, &file->project->keys, dbt_ref_key(arena, STR(""), name, STR(""))) = latest;
}

static void read_models(struct file *file, const struct yaml_node *root, const char *key,
                        enum dbt_kind kind)
{
    YAML_EACH(map, records(file, root, key, "name")) {
        struct str name = name_of(file, map);

        if (name.len && yaml_get(map, "versions"))
            read_versions(file, name, map);
        else if (name.len)
            read_node(file, open_model(file, kind, name, map), map);
    }
}

static void read_source(struct file *file, const struct yaml_node *source)
{
    struct dbt_project *project = file->project;
    struct str source_name = name_of(file, source);
    struct str schema =
        yaml_get(source, "schema") ? text_of(file, yaml_get(source, "schema"), NULL) : source_name;

    YAML_EACH(map, records(file, source, "tables", "name")) {
        const struct yaml_node *identifier = yaml_get(map, "identifier");
        struct dbt_node *node = dbt_add_node(project, DBT_SOURCE, origin_of(file, map));
        struct str name = name_of(file, map);

        dbt_add_key(project, dbt_source_key(&project->arena, source_name, name), node);
        if (has_no_table(source) || has_no_table(map))
            continue;
        node->schema = schema;
        node->table = identifier ? text_of(file, identifier, "a source, for its identifier") : name;
        read_node(file, node, map);
    }
}

bool dbt_read_properties(struct dbt_project *project, struct str path, const struct yaml_node *root,
                         struct err *err)
{
    struct file file = { project, path, err };

    read_models(&file, root, "models", DBT_MODEL);
    read_models(&file, root, "snapshots", DBT_MODEL);
    read_models(&file, root, "seeds", DBT_SEED);
    YAML_EACH(source, records(&file, root, "sources", "name"))
        read_source(&file, source);
    if (file.failed || dbt_spend(project, yaml_document_of(root)->expansion))
        return !file.failed;
    err_set(err, ERR_TOO_LARGE, "%.*s: the project expands to more than the limit of %zu MiB",
            STR_ARG(path), DBT_MAX_TOTAL / MIB);
    return err_hint(err, "Import its target/manifest.json, or one folder at a time.");
}
