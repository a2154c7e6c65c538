#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/curate/generate.h"
#include "tests/unit/test.h"

struct rig {
    char path[32];
    uv_loop_t loop;
    struct db *db;
    struct generate_op *op; /* NULL once it has called back. */
    struct catalog *catalog;
    enum err_code code;
};

static void on_generated(void *ctx, struct catalog *catalog, const struct err *err)
{
    struct rig *rig = ctx;

    assert_non_null(rig->op);
    rig->op = NULL;
    rig->catalog = catalog ? catalog_ref(catalog) : NULL;
    rig->code = err ? err->code : ERR_NONE;
}

static void start(struct rig *rig, const char *sql)
{
    char url[64];
    sqlite3 *file;
    struct err err;

    *rig = (struct rig){ .path = "/tmp/assay-generate-XXXXXX" };
    close(mkstemp(rig->path));
    assert_int_equal(sqlite3_open(rig->path, &file), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, "PRAGMA synchronous = OFF", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(file);
    uv_loop_init(&rig->loop);
    snprintf(url, sizeof(url), "sqlite:%s", rig->path);
    rig->db = db_open(&rig->loop, &(struct db_config){ .url = url }, &err);
    assert_non_null(rig->db);
    rig->op = generate_catalog(&rig->loop, rig->db, true, on_generated, rig);
}

static void finish(struct rig *rig)
{
    while (rig->op)
        uv_run(&rig->loop, UV_RUN_ONCE);
    db_close(rig->db);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    unlink(rig->path);
}

/* The expected joins have a line each, with "?" for "=" in an inferred one. */
static void assert_joins(const char *sql, const char *expected)
{
    struct buf lines = { 0 };
    struct rig rig;
    size_t count;

    start(&rig, sql);
    finish(&rig);
    assert_int_equal(rig.code, ERR_NONE);
    const struct catalog_relationship *joins = catalog_relationships(rig.catalog, &count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < joins[i].from_columns.count; k++)
            buf_printf(&lines, "%s%.*s.%.*s %c %.*s.%.*s", k ? ", " : "",
                       STR_ARG(joins[i].from->name), STR_ARG(joins[i].from_columns.items[k]),
                       joins[i].inferred ? '?' : '=', STR_ARG(joins[i].to->name),
                       STR_ARG(joins[i].to_columns.items[k]));
        buf_puts(&lines, joins[i].cardinality == CATALOG_ONE_TO_ONE ? " once\n" : "\n");
    }
    assert_str(buf_str(&lines), expected);
    buf_free(&lines);
    catalog_unref(rig.catalog);
}

TEST(reads_declared_keys_however_they_are_spelt)
{
    assert_joins("CREATE TABLE Parent (b INT, a INT, PRIMARY KEY (a, b));"
                 "CREATE TABLE child (x INT, y INT, z REFERENCES nowhere,"
                 " FOREIGN KEY (y, x) REFERENCES PARENT);"
                 "CREATE TABLE twin (id INTEGER PRIMARY KEY REFERENCES child (X))",
                 "child.y = Parent.a, child.x = Parent.b\ntwin.id = child.x once\n");
}

TEST(infers_joins_from_names_and_types)
{
    assert_joins("CREATE TABLE categories (id INTEGER PRIMARY KEY, parent_category_id INT);"
                 "CREATE TABLE dim_customer (CustomerKey INT, category_id TEXT);"
                 "CREATE TABLE nation (n_nationkey INT PRIMARY KEY);"
                 "CREATE TABLE orders (id INTEGER PRIMARY KEY, order_id INT, categoryID INT,"
                 " billing_customer_key INT, external_customer_key INT, o_nationkey INT);"
                 "CREATE TABLE receipts (order_id INTEGER PRIMARY KEY, id INT)",
                 "categories.parent_category_id ? categories.id\n"
                 "orders.categoryID ? categories.id\n"
                 "orders.billing_customer_key ? dim_customer.CustomerKey\n"
                 "orders.o_nationkey ? nation.n_nationkey\n"
                 "receipts.order_id ? orders.id once\n");
}

TEST(infers_joins_from_a_tables_initial)
{
    assert_joins("CREATE TABLE author (aid INT); CREATE TABLE author_note (aid INT);"
                 "CREATE TABLE paper (pid INT); CREATE TABLE press (pid INT);"
                 "CREATE TABLE writes (aid INT, pid INT)",
                 "author_note.aid ? author.aid\nwrites.aid ? author.aid\n");
}

TEST(infers_nothing_that_is_ambiguous_or_beside_a_declared_key)
{
    assert_joins("CREATE TABLE eu_users (id INT); CREATE TABLE us_users (id INT);"
                 "CREATE TABLE visits (user_id INT);"
                 "CREATE TABLE shops (id INTEGER PRIMARY KEY); CREATE TABLE tills (id INT);"
                 "CREATE TABLE sales (shop_id REFERENCES shops, till_id INT)",
                 "sales.shop_id = shops.id\n");
}

TEST(an_empty_database_is_an_error)
{
    struct rig rig;

    start(&rig, "");
    finish(&rig);
    assert_int_equal(rig.code, ERR_CATALOG);
    assert_null(rig.catalog);
}

TEST(can_be_cancelled_after_any_turn_of_the_loop)
{
    for (unsigned turns = 0;; turns++) {
        struct rig rig;

        start(&rig, "CREATE TABLE a AS SELECT 'x' AS kind; CREATE TABLE b AS SELECT * FROM a;"
                    "CREATE TABLE c AS SELECT * FROM a");
        for (unsigned i = 0; i < turns && rig.op; i++)
            uv_run(&rig.loop, UV_RUN_ONCE);
        bool under_way = rig.op != NULL;
        if (under_way) {
            generate_cancel(rig.op);
            assert_non_null(rig.op);
        }
        finish(&rig);
        assert_int_equal(rig.code, under_way ? ERR_CANCELLED : ERR_NONE);
        catalog_unref(rig.catalog);
        if (!under_way)
            break;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_declared_keys_however_they_are_spelt),
        cmocka_unit_test(infers_joins_from_names_and_types),
        cmocka_unit_test(infers_joins_from_a_tables_initial),
        cmocka_unit_test(infers_nothing_that_is_ambiguous_or_beside_a_declared_key),
        cmocka_unit_test(an_empty_database_is_an_error),
        cmocka_unit_test(can_be_cancelled_after_any_turn_of_the_loop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
