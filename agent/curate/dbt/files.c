/* Finds and reads the files of a project's folder. */
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/curate/dbt/jinja.h"
#include "base/file.h"
#include "catalog/files.h"
#include "catalog/lines.h"

#define MAX_DEPTH 32
#define MAX_ENTRIES 200000
#define PROJECT_FILE "dbt_project.yml"

struct walk {
    struct dbt_project *project;
    struct catalog_texts property_files;
    struct map seen; /* By device and inode, since paths may overlap and links may loop. */
    struct buf text;
    struct err *err;
};

static bool read_text(struct walk *walk, struct str path)
{
    walk->text.len = 0;
    return file_read(path.ptr, YAML_MAX_BYTES, &walk->text, walk->err);
}

static const struct yaml_node *read_yaml(struct walk *walk, struct arena *arena, struct str path)
{
    return read_text(walk, path) ? yaml_parse(arena, path, buf_str(&walk->text), walk->err) : NULL;
}

static bool read_markdown(struct walk *walk, struct str path)
{
    struct arena scratch = { 0 };

    if (!read_text(walk, path))
        return false;

    struct str text = lines_plain(&scratch, buf_str(&walk->text));
    if (lines_first_binary(text))
        dbt_warn(walk->project, path, "left out, since it is not UTF-8 text; save it as UTF-8");
    else
        jinja_read_docs(walk->project, text, path);
    arena_free(&scratch);
    return true;
}

/* Even a model that nothing describes has a table, which a test may refer to. */
static bool read_sql(struct walk *walk, struct str path, struct str file_name)
{
    struct arena *arena = &walk->project->arena;
    struct str name = arena_copy(arena, str_slice(file_name, 0, file_name.len - strlen(".sql")));

    if (!read_text(walk, path))
        return false;
    struct str sql = buf_str(&walk->text), alias = jinja_config(sql, "alias");
    struct dbt_node *node = dbt_add_node(walk->project, DBT_MODEL, path);

    if (!str_is(jinja_config(sql, "materialized"), "ephemeral"))
        node->table = alias.len ? arena_copy(arena, alias) : name;
    node->has_alias = alias.len > 0;
    node->schema = arena_copy(arena, jinja_config(sql, "schema"));
    dbt_add_key(walk->project, dbt_ref_key(arena, STR(""), name, STR("")), node);
    return true;
}

static int is_wanted(const struct dirent *entry)
{
    return !strchr(".#~", entry->d_name[0]) &&
           !str_in_list(" " PROJECT_FILE " dbt_packages dbt_modules target node_modules venv"
                        " __MACOSX ",
                        str_of(entry->d_name));
}

static bool visit(struct walk *walk, struct str path, bool has_models, size_t depth);

static bool visit_folder(struct walk *walk, struct str path, bool has_models, size_t depth)
{
    struct dirent **entries;
    int count = scandir(path.ptr, &entries, is_wanted, alphasort);
    bool ok = true;

    if (count < 0)
        return err_sys(walk->err, "list %s", path.ptr);
    for (int i = 0; i < count; i++) {
        ok = ok && visit(walk,
                         arena_printf(&walk->project->arena, "%s%s%s", path.ptr,
                                      str_ends(path, STR("/")) ? "" : "/", entries[i]->d_name),
                         has_models, depth + 1);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

static bool visit(struct walk *walk, struct str path, bool has_models, size_t depth)
{
    struct arena *arena = &walk->project->arena;
    struct stat status;

    if (stat(path.ptr, &status) < 0)
        return err_sys(walk->err, "read %s", path.ptr);
    if (depth > MAX_DEPTH || walk->seen.count > MAX_ENTRIES) {
        err_set(walk->err, ERR_TOO_LARGE, "%s is past the limit of %d files or %d levels", path.ptr,
                MAX_ENTRIES, MAX_DEPTH);
        return err_hint(walk->err, "Give the folder that holds " PROJECT_FILE ".");
    }
    void **seen =
        map_at(arena, &walk->seen,
               arena_printf(arena, "%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
    if (*seen)
        return true;
    *seen = walk;
    if (S_ISDIR(status.st_mode))
        return visit_folder(walk, path, has_models, depth);
    if (!S_ISREG(status.st_mode))
        return true;
    if (catalog_has_extension(path, ".md"))
        return read_markdown(walk, path);
    if (catalog_has_extension(path, ".sql") && has_models)
        return read_sql(walk, path, str_of(basename(path.ptr)));
    if (catalog_is_yaml(path))
        *ARENA_PUSH(arena, walk->property_files.items, walk->property_files.count) = path;
    return true;
}

/* Those under the project's own name are read last, and so take precedence. */
static void read_vars(struct dbt_project *project, const struct yaml_node *vars)
{
    YAML_EACH(item, yaml_is(vars, YAML_MAP) ? vars : NULL) {
        if (item->kind == YAML_SCALAR)
            *map_at(&project->arena, &project->vars, item->key->text) = (void *)&item->text;
    }
}

static bool visit_listed(struct walk *walk, const char *folder, struct str name, bool has_models)
{
    struct str path = arena_printf(&walk->project->arena, "%s/%.*s", folder, STR_ARG(name));

    return !name.len || access(path.ptr, F_OK) < 0 || visit(walk, path, has_models, 0);
}

/* Only the folders that dbt itself reads. */
static bool visit_project(struct walk *walk, const char *folder, struct str project_file)
{
    static const struct {
        const char *key, *usual;
        bool has_models;
    } folders[] = {
        { "model-paths", "models", true }, { "snapshot-paths", "snapshots", true },
        { "seed-paths", "seeds" },         { "macro-paths", "macros" },
        { "analysis-paths", "analyses" },  { "docs-paths" },
        { "source-paths", NULL, true },    { "data-paths" },
    };
    const struct yaml_node *root = read_yaml(walk, &walk->project->arena, project_file);
    const struct yaml_node *vars = yaml_get(root, "vars");
    bool ok = root != NULL;

    dbt_read_test_defaults(walk->project, root);
    read_vars(walk->project, vars);
    read_vars(walk->project, yaml_get(vars, yaml_get_str(root, "name").ptr));
    for (size_t i = 0; ok && i < ARRAY_LEN(folders); i++) {
        const struct yaml_node *listed = yaml_get(root, folders[i].key);

        if (!listed)
            ok = visit_listed(walk, folder, str_of(folders[i].usual), folders[i].has_models);
        YAML_EACH(name, listed)
            ok = ok && visit_listed(walk, folder, name->text, folders[i].has_models);
    }
    return ok;
}

/* A ref() may name a package, or a model or seed that no file here describes. */
static void resolve_ref(struct dbt_project *project, struct str origin, struct dbt_reference ref)
{
    if (!ref.name.len || map_get(&project->keys, ref.key))
        return;
    struct dbt_node *node =
        map_get(&project->keys, dbt_ref_key(&project->arena, STR(""), ref.name, ref.version));

    if (!node) {
        node = dbt_add_node(project, DBT_SEED, origin);
        node->table = arena_printf(&project->arena, "%s%s%s", ref.name.ptr,
                                   ref.version.len ? "_v" : "", ref.version.ptr);
    }
    dbt_add_key(project, ref.key, node);
}

bool dbt_read_files(struct dbt_project *project, const char *path, struct err *err)
{
    struct walk walk = { .project = project, .err = err };
    struct arena scratch = { 0 };

    if (!strcmp(basename(path), PROJECT_FILE))
        path = arena_printf(&project->arena, "%.*s.", (int)(basename(path) - path), path).ptr;
    struct str project_file = arena_printf(&project->arena, "%s/" PROJECT_FILE, path);
    bool ok = access(project_file.ptr, F_OK) == 0 ? visit_project(&walk, path, project_file)
                                                  : visit(&walk, str_of(path), true, 0);

    /* Last, since they use the docs blocks and the models of any other file. */
    for (size_t i = 0; ok && i < walk.property_files.count; i++) {
        const struct yaml_node *root = read_yaml(&walk, &scratch, walk.property_files.items[i]);

        ok = root && dbt_read_properties(project, walk.property_files.items[i], root, err);
        arena_reset(&scratch);
    }
    for (size_t i = 0; i < project->node_count; i++) {
        const struct dbt_node *node = project->nodes[i];

        for (size_t k = 0; k < node->test_count; k++)
            resolve_ref(project, node->origin, node->tests[k].to);
    }
    arena_free(&scratch);
    buf_free(&walk.text);
    return ok;
}
