/* Reads a manifest.json, in which dbt has already evaluated the names and descriptions. Only fields
 * that every version has are relied on. */
#include <sys/stat.h>

#include "agent/curate/dbt/jinja.h"
#include "base/file.h"
#include "base/json.h"
#include "base/utf8.h"

#define MAX_MANIFEST (512 * MIB)

struct manifest {
    struct dbt_project *project;
    struct arena arena;
};

static struct str keep(struct manifest *manifest, const cJSON *object, const char *key)
{
    return arena_copy(&manifest->project->arena, str_trim(json_get_str(object, key)));
}

/* It may be text or a number. */
static struct str version_of(struct manifest *manifest, const cJSON *entry, const char *key)
{
    const cJSON *version = json_get(entry, key);

    return cJSON_IsNumber(version) ? arena_printf(&manifest->arena, "%g", version->valuedouble)
                                   : json_str(version);
}

static void add_ref_keys(struct manifest *manifest, const cJSON *entry, struct dbt_node *node)
{
    struct dbt_project *project = manifest->project;
    struct str name = json_get_str(entry, "name"), version = version_of(manifest, entry, "version");
    struct str packages[] = { STR(""), json_get_str(entry, "package_name") };

    for (size_t i = 0; i < ARRAY_LEN(packages); i++) {
        dbt_add_key(project, dbt_ref_key(&project->arena, packages[i], name, version), node);
        if (str_eq(version, version_of(manifest, entry, "latest_version")))
            dbt_add_key(project, dbt_ref_key(&project->arena, packages[i], name, STR("")), node);
    }
}

static struct str description_in(struct manifest *manifest, const struct dbt_node *node,
                                 const cJSON *object)
{
    if (json_get_str(object, "description").len <= JINJA_MAX_TEXT)
        return keep(manifest, object, "description");
    dbt_warn(manifest->project, node->origin,
             "left out a description, which is longer than the limit of %zu KiB",
             JINJA_MAX_TEXT / KIB);
    return (struct str){ 0 };
}

static void read_node(struct manifest *manifest, const cJSON *entry, enum dbt_kind kind)
{
    struct dbt_project *project = manifest->project;
    const cJSON *config = json_get(entry, "config");
    struct dbt_node *node =
        dbt_add_node(project, kind, arena_copy(&project->arena, str_of(entry->string)));

    dbt_add_key(project, node->origin, node);
    if (kind == DBT_SOURCE)
        dbt_add_key(project,
                    dbt_source_key(&project->arena, json_get_str(entry, "source_name"),
                                   json_get_str(entry, "name")),
                    node);
    else
        add_ref_keys(manifest, entry, node);
    if (cJSON_IsFalse(json_get(config, "enabled")) ||
        str_is(json_get_str(config, "materialized"), "ephemeral"))
        return;
    node->table = keep(manifest, entry, kind == DBT_SOURCE ? "identifier" : "alias");
    if (!node->table.len)
        node->table = keep(manifest, entry, "name");
    node->schema = keep(manifest, entry, "schema");
    node->description = description_in(manifest, node, entry);
    JSON_EACH(column, json_get(entry, "columns")) {
        *ARENA_PUSH(&project->arena, node->columns, node->column_count) =
            (struct dbt_column){ keep(manifest, column, "name"),
                                 description_in(manifest, node, column) };
    }
}

/* JSON is YAML, so the arguments of a test are read as they are in a project's own files. */
static const struct yaml_node *as_yaml(struct arena *arena, const cJSON *test, const cJSON *part,
                                       struct err *err)
{
    struct buf text = { 0 };

    json_write_node(&text, part);
    const struct yaml_node *root = yaml_parse(arena, str_of(test->string), buf_str(&text), err);
    buf_free(&text);
    return root;
}

/* Two packages may each have a model of the name in a ref(), and dbt has said which it means. */
static void settle_target(struct dbt_project *project, const cJSON *entry,
                          const struct dbt_node *node, struct dbt_test *test)
{
    const struct dbt_node *other = NULL;
    size_t count = 0;

    JSON_EACH(id, json_get(json_get(entry, "depends_on"), "nodes")) {
        const struct dbt_node *needed = map_get(&project->keys, json_str(id));

        if (needed && needed != node) {
            other = needed;
            count++;
        }
    }
    if (count == 1)
        test->to.key = other->origin;
}

static void read_test(struct manifest *manifest, const cJSON *entry)
{
    struct dbt_project *project = manifest->project;
    const cJSON *metadata = json_get(entry, "test_metadata"),
                *kwargs = json_get(metadata, "kwargs");
    struct dbt_node *node = map_get(&project->keys, json_get_str(entry, "attached_node"));
    struct arena scratch = { 0 };
    struct err err;

    /* Old manifests attach no node, and none does for a source. */
    if (!node)
        node = map_get(&project->keys, jinja_reference(project, json_get_str(kwargs, "model")).key);
    if (!node)
        return;
    /* Nothing in a manifest expands, so its own size is limit enough. */
    project->spent = 0;
    const struct yaml_node *test = as_yaml(&scratch, entry, kwargs, &err);
    const struct yaml_node *config = as_yaml(&scratch, entry, json_get(entry, "config"), &err);
    size_t count = node->test_count;
    if (test && config)
        dbt_read_test(project, node, json_get_str(metadata, "name"),
                      json_get_str(entry, "column_name"), test, config);
    else
        dbt_warn(project, node->origin, "left out a test that cannot be read (%s)", err.message);
    if (node->test_count > count)
        settle_target(project, entry, node, &node->tests[count]);
    arena_free(&scratch);
}

static const cJSON *members(const cJSON *root, const char *key)
{
    return cJSON_IsObject(json_get(root, key)) ? json_get(root, key) : NULL;
}

static const cJSON *parse(struct manifest *manifest, const char *path, struct err *err)
{
    struct buf text = { 0 };
    struct stat status;
    const cJSON *root = NULL;

    if (stat(path, &status) == 0 && (size_t)status.st_size > MAX_MANIFEST) {
        err_set(err, ERR_TOO_LARGE, "%s is larger than the limit of %zu MiB", path,
                MAX_MANIFEST / MIB);
        err_hint(err, "Give the project's folder instead.");
        return NULL;
    }
    bool was_read = file_read(path, MAX_MANIFEST, &text, err);
    if (was_read)
        root = json_parse(&manifest->arena, utf8_skip_bom(buf_str(&text)), err);
    buf_free(&text);
    /* A catalog.json has nodes and sources too. */
    if (!was_read || (members(root, "nodes") && !json_get(root, "errors")))
        return root;
    err_set(err, ERR_INVALID, "%s is not a dbt manifest%s%s", path, root ? "" : ": ",
            root ? "" : err->message);
    err_hint(err,
             "Give the target/manifest.json that `dbt parse` writes, or the project's folder.");
    return NULL;
}

bool dbt_read_manifest(struct dbt_project *project, const char *path, struct err *err)
{
    struct manifest manifest = { project };
    const cJSON *root = parse(&manifest, path, err);

    JSON_EACH(entry, members(root, "nodes")) {
        struct str type = json_get_str(entry, "resource_type");

        if (str_is(type, "model") || str_is(type, "snapshot") || str_is(type, "seed"))
            read_node(&manifest, entry, str_is(type, "seed") ? DBT_SEED : DBT_MODEL);
    }
    JSON_EACH(entry, members(root, "sources"))
        read_node(&manifest, entry, DBT_SOURCE);
    JSON_EACH(entry, members(root, "nodes")) {
        if (json_get(entry, "test_metadata"))
            read_test(&manifest, entry);
    }
    arena_free(&manifest.arena);
    return root != NULL;
}
