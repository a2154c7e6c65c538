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

/* A version inherits its model's settings, and a table its source's. The parent may be NULL. */
static const struct yaml_node *setting(const struct yaml_node *map, const struct yaml_node *parent,
                                       const char *key)
{
    const struct yaml_node *places[] = { yaml_get(map, "config"), map, yaml_get(parent, "config"),
                                         parent };

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        if (yaml_get(places[i], key))
            return yaml_get(places[i], key);
    }
    return NULL;
}

static bool has_no_table(const struct yaml_node *map, const struct yaml_node *parent)
{
    bool enabled;

    return (yaml_to_bool(setting(map, parent, "enabled"), &enabled) && !enabled) ||
           str_is(yaml_str(setting(map, parent, "materialized")), "ephemeral");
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

static struct str key_of(struct file *file, struct str name)
{
    return dbt_ref_key(&file->project->arena, STR(""), name, STR(""));
}

/* A model's SQL file, if there is one, has made its node already. */
static struct dbt_node *open_model(struct file *file, enum dbt_kind kind, struct str name)
{
    struct str key = key_of(file, name);
    struct dbt_node *node = map_get(&file->project->keys, key);

    if (!node) {
        node = dbt_add_node(file->project, kind, STR(""));
        node->table = name;
        dbt_add_key(file->project, key, node);
    }
    return node;
}

/* What the SQL file configures takes precedence. */
static void configure(struct file *file, struct dbt_node *node, const struct yaml_node *map,
                      const struct yaml_node *parent)
{
    const struct yaml_node *alias = setting(map, parent, "alias");

    node->origin = origin_of(file, map);
    if (alias && node->table.len && !node->has_alias) {
        node->table = text_of(file, alias, "a model, for its alias");
        node->has_alias = true;
    }
    if (!node->schema.len)
        node->schema = text_of(file, setting(map, parent, "schema"), NULL);
    if (!node->schema.len)
        node->schema = text_of(file, setting(map, parent, "target_schema"), NULL);
    if (has_no_table(map, parent))
        node->table = STR("");
}

/* As numbers if both are, so 1.5 is later than 1.25; and otherwise as text. */
static bool is_later(struct str version, struct str other)
{
    char *end, *other_end;
    double number = strtod(version.ptr, &end), other_number = strtod(other.ptr, &other_end);

    return *end || *other_end ? str_cmp(version, other) > 0 : number > other_number;
}

static struct str latest_version(const struct yaml_node *model, const struct yaml_node *versions)
{
    struct str latest = yaml_get_str(model, "latest_version");

    YAML_EACH(version, latest.len ? NULL : versions) {
        struct str number = yaml_get_str(version, "v");

        if (number.len && (!latest.len || is_later(number, latest)))
            latest = number;
    }
    return latest;
}

/* Its SQL file is `defined_in` or NAME_vN; failing that, the latest version's is NAME. Its table is
 * NAME_vN whichever it is, with `_` for a dot. */
static struct dbt_node *open_version(struct file *file, struct str name,
                                     const struct yaml_node *version, bool is_latest)
{
    struct arena *arena = &file->project->arena;
    struct str number = yaml_get_str(version, "v");
    struct str sql = text_of(file, yaml_get(version, "defined_in"), NULL);

    if (!sql.len)
        sql = arena_printf(arena, "%s_v%.*s", name.ptr, STR_ARG(number));
    if (is_latest && !map_get(&file->project->keys, key_of(file, sql)))
        sql = name;

    struct dbt_node *node = open_model(file, DBT_MODEL, sql);
    if (node->table.len && !node->has_alias) {
        node->table = arena_printf(arena, "%s_v%.*s", name.ptr, STR_ARG(number));
        for (char *dot = (char *)node->table.ptr + name.len; (dot = strchr(dot, '.'));)
            *dot = '_';
    }
    return node;
}

static void read_versions(struct file *file, struct str name, const struct yaml_node *model)
{
    struct arena *arena = &file->project->arena;
    const struct yaml_node *versions = yaml_get(model, "versions");
    struct str latest_number = latest_version(model, versions);
    struct dbt_node *latest = NULL;

    YAML_EACH(version, versions) {
        struct str number = yaml_get_str(version, "v");
        bool is_latest = str_eq(number, latest_number);
        struct dbt_node *node = open_version(file, name, version, is_latest);
        const struct yaml_node *filter = NULL;

        YAML_EACH(item, yaml_get(version, "columns"))
            filter = yaml_get(item, "name") ? filter : item;
        configure(file, node, version, model);
        read_node(file, node, version);
        /* A version has the model's tests unless it has a list of its own. */
        if (!yaml_is(yaml_get(version, "tests"), YAML_LIST) &&
            !yaml_is(yaml_get(version, "data_tests"), YAML_LIST))
            read_tests(file, node, STR(""), model);
        read_docs_and_columns(file, node, model, filter);
        dbt_add_key(file->project, dbt_ref_key(arena, STR(""), name, number), node);
        latest = is_latest ? node : latest;
    }
    if (latest)
        *map_at(arena, &file->project->keys, key_of(file, name)) = latest;
}

static void read_models(struct file *file, const struct yaml_node *root, const char *key,
                        enum dbt_kind kind)
{
    YAML_EACH(map, records(file, root, key, "name")) {
        struct str name = name_of(file, map);

        if (name.len && yaml_next(records(file, map, "versions", "v"), NULL)) {
            read_versions(file, name, map);
        } else if (name.len) {
            struct dbt_node *node = open_model(file, kind, name);

            configure(file, node, map, NULL);
            read_node(file, node, map);
        }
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
        if (has_no_table(map, source))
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
