#include <stdio.h>
#include <unistd.h>

#include "agent/curate/workspace.h"
#include "tests/unit/test.h"

static void save_as_person(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");

    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

TEST(a_file_that_was_edited_meanwhile_is_not_replaced)
{
    char path[] = "/tmp/assay-workspace-XXXXXX";
    struct workspace folder = { mkdtemp(path) };
    const char *file = arena_printf(&folder.arena, "%s/b.yaml", path).ptr;
    struct err err = { 0 };
    struct str text;

    save_as_person(file, "name: b\n");
    workspace_add(&folder, STR("a.yaml"), STR("name: a\n"));

    struct edit *edit = workspace_edit(&folder, &folder.arena, STR("b.yaml"), &err);
    assert_int_equal(edit_set(edit, edit_root(edit), STR("type: view")), EDIT_DONE);
    assert_true(workspace_put_edit(&folder, STR("b.yaml"), edit, &err));
    save_as_person(file, "name: b\nhidden: true\n");

    assert_false(workspace_save(&folder, &err));
    assert_str_has(str_of(err.message), "b.yaml was edited meanwhile");
    assert_true(workspace_read(&folder, &folder.arena, STR("b.yaml"), &text, &err));
    assert_str(text, "name: b\nhidden: true\n");
    assert_int_equal(unlink(file), 0);
    assert_int_equal(rmdir(path), 0);
    workspace_free(&folder);
}

TEST(changes_that_would_break_the_catalog_are_refused)
{
    struct err err = { 0 };
    struct catalog *catalog =
        catalog_from_files(&(struct catalog_file){ STR("tables/a.yaml"), STR("name: a") }, 1, &err);
    struct workspace folder = { .catalog = catalog };

    workspace_add(&folder, STR("tables/b.yaml"), STR("name: a"));
    assert_null(workspace_revise(&folder, &err));
    assert_str_has(str_of(err.message), "would no longer load (tables/b.yaml:1:7: the table");
    workspace_free(&folder);
    catalog_unref(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_was_edited_meanwhile_is_not_replaced),
        cmocka_unit_test(changes_that_would_break_the_catalog_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
