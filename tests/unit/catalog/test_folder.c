#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"
#include "catalog/yaml.h"
#include "tests/unit/catalog/fixture.h"

static char *home;

/* Each test works in a new folder, whose catalog is in "c". */
static int enter_folder(void **state)
{
    char *folder = mem_strdup("/tmp/assay-catalog-XXXXXX");

    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int leave_folder(void **state)
{
    int failed = chdir(home) || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return -failed;
}

static void write_file(const char *path, const char *text)
{
    struct err err = { 0 };

    assert_true(file_make_parents(path, 0700, &err));

    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_true(fd_write_all(fd, str_of(text)));
    close(fd);
}

static struct catalog *load(const char *folder)
{
    struct err err = { 0 };
    struct catalog *catalog = catalog_load(folder, &err);

    if (!catalog)
        fail_msg("%s", err.message);
    return catalog;
}

static void assert_load_fails(const char *message)
{
    struct err err = { 0 };

    assert_null(catalog_load("c", &err));
    assert_int_equal(err.code, ERR_CATALOG);
    assert_str_has(str_of(err.message), message);
}

TEST(leftovers_are_ignored)
{
    static const char *const leftovers[] = {
        "c/tables/a.yaml~",
        "c/tables/a.yaml.bak",
        "c/tables/#a.yaml#",
        "c/tables/.a.yaml.swp",
        "c/tables/a.yaml.orig",
        "c/.git/config",
        "c/.env",
        "c/assay.yaml",
    };
    struct buf seen = { 0 };

    write_file("c/tables/deep/a.yml", "name: a");
    for (size_t i = 0; i < ARRAY_LEN(leftovers); i++)
        write_file(leftovers[i], "name: leftover");
    assert_int_equal(symlink("nobody@host", "c/tables/.#a.yaml"), 0);

    struct catalog *catalog = load("c/");
    read_snapshot(&seen, catalog);
    assert_str_lacks(buf_str(&seen), "leftover");
    assert_non_null(table_named(catalog, "a"));
    buf_free(&seen);
    catalog_unref(catalog);
}

TEST(a_config_map_loads)
{
    write_file("c/..2027_01_02/tables/a.yaml", "name: a");
    write_file("c/..2027_01_02/glossary.md", "Words");
    assert_int_equal(symlink("..2027_01_02", "c/..data"), 0);
    assert_int_equal(symlink("..data/tables", "c/tables"), 0);
    assert_int_equal(symlink("..data/glossary.md", "c/glossary.md"), 0);
    assert_int_equal(symlink("c", "mount"), 0);

    struct catalog *catalog = load("mount");
    assert_snapshot_file(catalog, "tables/a.yaml", "name: a");
    assert_snapshot_file(catalog, "glossary.md", "Words");
    catalog_unref(catalog);
}

TEST(links_may_not_leave_or_loop)
{
    static const char *const links[][2] = {
        { "../../c2/x.txt", "tables/link: this link leads out" },
        { "../../c2", "leads out" },
        { "gone", "leads nowhere" },
        { ".", "links form a loop" },
    };

    write_file("c/tables/a.yaml", "name: a");
    write_file("c2/x.txt", "outside");
    for (size_t i = 0; i < ARRAY_LEN(links); i++) {
        assert_int_equal(symlink(links[i][0], "c/tables/link"), 0);
        assert_load_fails(links[i][1]);
        assert_int_equal(unlink("c/tables/link"), 0);
    }
}

TEST(unusable_folders_are_errors)
{
    assert_load_fails("cannot open the catalog folder c: No such file");
    assert_int_equal(mkdir("c", 0700), 0);
    assert_load_fails("describes no table");
    write_file("c/huge.md", "");
    assert_int_equal(truncate("c/huge.md", YAML_MAX_BYTES + 1), 0);
    assert_load_fails("huge.md is larger than the limit");
    assert_int_equal(unlink("c/huge.md"), 0);
    assert_int_equal(mkfifo("c/pipe.yaml", 0600), 0);
    assert_load_fails("pipe.yaml: this is a pipe");
}

TEST(the_p0_catalog_loads_unchanged)
{
    static const char folder[] = "../shared/data/p0-semantic-catalog";
    struct buf original = { 0 };
    struct err err = { 0 };
    size_t count;

    if (access(folder, R_OK) < 0)
        skip();

    struct catalog *catalog = load(folder);
    assert_int_equal(catalog_visible_table_count(catalog), 5);
    assert_true(table_named(catalog, "monthly_revenue")->is_view);
    assert_non_null(table_named(catalog, "order_items"));
    (void)catalog_relationships(catalog, &count);
    assert_int_equal(count, 3);
    assert_str_has(catalog_digest(catalog), "'paypal', 'bank_transfer' (Direct bank transfer)");
    assert_true(
        file_read("../shared/data/p0-semantic-catalog/tables/orders.yaml", MIB, &original, &err));
    assert_snapshot_file(catalog, "tables/orders.yaml", buf_cstr(&original));
    buf_free(&original);
    catalog_unref(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(leftovers_are_ignored, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(a_config_map_loads, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(links_may_not_leave_or_loop, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(unusable_folders_are_errors, enter_folder, leave_folder),
        cmocka_unit_test(the_p0_catalog_loads_unchanged),
    };

    home = getcwd(NULL, 0);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free(home);
    return failed;
}
