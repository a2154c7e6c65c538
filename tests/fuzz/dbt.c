/* Reads a dbt project and merges it into a catalog in memory. The input is a manifest, or else a
 * file of properties, docs blocks, a model's SQL and the project's settings, between form feeds. */
#include <sys/mman.h>
#include <unistd.h>

#include "agent/curate/dbt/jinja.h"
#include "agent/curate/dbt/merge.h"
#include "base/fd.h"
#include "catalog/lines.h"
#include "tests/fuzz/fuzz.h"

static const char *const texts[][2] = {
    { "tables/orders.yaml", "name: orders\nschema: shop\ndescription: Mine. # Kept.\ncolumns:\n"
                            "  - name: id\n  - name: person_id\n    unique: false\n"
                            "  - {name: status, description: Guess., description_draft: true}\n" },
    { "tables/people.yaml", "name: people\ncolumns:\n- name: id\n  primary_key: true\n"
                            "- name: tier\n  enum_values: [a, b]\n- name: ssn\n  hidden: true\n" },
    { "tables/pay.yaml", "{name: pay, hidden: true, columns: [{name: id}]}" },
    { "tables/pay_v2.yaml", "{name: pay_v2, columns: [&id {name: id}, {name: n}]}" },
    { "relationships/joins.yaml", "relationships:\n- from_table: orders\n  from_column: person_id\n"
                                  "  to_table: people\n  to_column: id\n  inferred: true\n" },
};

static struct catalog *load_catalog(void)
{
    struct catalog_file files[ARRAY_LEN(texts)];
    struct err err;

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        files[i] = (struct catalog_file){ str_of(texts[i][0]), str_of(texts[i][1]) };
    return catalog_from_files(files, ARRAY_LEN(files), &err);
}

static bool read_manifest(struct dbt_project *project, struct str input, struct err *err)
{
    int fd = memfd_create("manifest", MFD_CLOEXEC);
    bool written = fd >= 0 && fd_write_all(fd, input);

    assert(written);
    bool ok =
        dbt_read_manifest(project, arena_printf(&project->arena, "/proc/self/fd/%d", fd).ptr, err);
    close(fd);
    return ok;
}

static bool read_files(struct dbt_project *project, struct str input, struct err *err)
{
    struct str properties, docs, sql, settings;

    str_cut(input, '\f', &properties, &input);
    str_cut(input, '\f', &docs, &input);
    str_cut(input, '\f', &sql, &settings);
    if (!lines_first_binary(docs))
        jinja_read_docs(project, docs, STR("docs.md"));

    struct str alias = jinja_config(sql, "alias");
    assert(!alias.len || (alias.ptr > sql.ptr && alias.ptr + alias.len < sql.ptr + sql.len));
    dbt_read_test_defaults(project, yaml_parse(&project->arena, STR("project"), settings, err));

    const struct yaml_node *root = yaml_parse(&project->arena, STR("p.yml"), properties, err);
    return root && dbt_read_properties(project, STR("p.yml"), root, err);
}

/* Returns one reference to the catalog that results. */
static struct catalog *merge_into(const struct dbt_project *project, const struct catalog *catalog,
                                  size_t *changed)
{
    struct workspace folder = { .catalog = catalog };
    struct dbt_merge merge = { project, &folder };
    struct err err;
    bool merged = dbt_merge_tables(&merge, &err) && dbt_merge_joins(&merge, &err);
    struct catalog *revised = workspace_revise(&folder, &err);

    assert(merged && revised);
    *changed = folder.changed_count;
    arena_free(&merge.arena);
    workspace_free(&folder);
    return revised;
}

static void assert_same_reach(const struct catalog *before, const struct catalog *after)
{
    size_t count, count_after;
    const struct catalog_table *old = catalog_tables(before, &count);
    const struct catalog_table *tables = catalog_tables(after, &count_after);

    assert(count == count_after);
    for (size_t i = 0; i < count; i++) {
        assert(tables[i].hidden == old[i].hidden && tables[i].column_count == old[i].column_count);
        for (size_t k = 0; k < old[i].column_count; k++) {
            const struct catalog_column *column = &tables[i].columns[k];

            assert(column->out_of_reach == old[i].columns[k].out_of_reach);
            assert(!(column->out_of_reach || old[i].hidden) ||
                   (!column->description.len && !column->list_count));
        }
    }
}

static void check_import(const struct dbt_project *project)
{
    size_t changed;
    struct catalog *before = load_catalog(), *once = merge_into(project, before, &changed);
    struct catalog *twice = merge_into(project, once, &changed);

    assert(!changed);
    assert_same_reach(before, once);
    assert(str_contains(catalog_find_file(once, STR("tables/orders.yaml"))->text,
                        STR("description: Mine. # Kept.\n")));
    catalog_unref(before);
    catalog_unref(once);
    catalog_unref(twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = fuzz_input(data, size);
    struct report report = { 0 };
    struct dbt_project project = { &report };
    struct err err = { 0 };

    if ((str_starts(input, STR("{")) ? read_manifest : read_files)(&project, input, &err))
        check_import(&project);
    else
        assert(err.code != ERR_NONE && err.message[0]);
    arena_free(&project.arena);
    report_free(&report);
    return 0;
}
