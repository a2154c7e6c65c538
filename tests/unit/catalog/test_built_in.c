/* Runs the built-in queries on both engines. */
#include <libpq-fe.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "base/arena.h"
#include "tests/unit/catalog/fixture.h"

#define MANY_TABLES 3000

/* Appends each row as its cells, each followed by a bar. */
typedef void (*engine_fn)(const char *sql, struct buf *rows);

static int add_sqlite_row(void *rows, int count, char **cells, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buf_printf(rows, "%s|", cells[i]);
    return 0;
}

static void run_on_sqlite(const char *sql, struct buf *rows)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, add_sqlite_row, rows, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static void run_on_postgres(const char *sql, struct buf *rows)
{
    PGconn *connection = PQconnectdb(getenv("ASSAY_TEST_POSTGRES"));
    PGresult *result = PQexec(connection, sql);

    assert_string_equal(PQerrorMessage(connection), "");
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < PQnfields(result); column++)
            buf_printf(rows, "%s|", PQgetvalue(result, row, column));
    }
    PQclear(result);
    PQfinish(connection);
}

static void assert_answer(engine_fn run, const struct catalog *catalog, const char *question,
                          const char *expected)
{
    struct buf rows = { 0 };

    run(catalog_match_query(catalog, str_of(question))->sql.ptr, &rows);
    assert_str(buf_str(&rows), expected);
    buf_free(&rows);
}

static void assert_answers(engine_fn run)
{
    struct catalog *catalog = load_files(
        FILES("tables/1.yaml", "name: it's\ndescription: |\n  A \\ and\n  a ');--", "views/2.yaml",
              "{name: v, schema: eu}", "tables/3.yaml", "{name: secret, hidden: true}"));

    assert_answer(run, catalog, "what tables are there", "eu.v|view||it's|table|A \\ and a ');--|");
    assert_answer(run, catalog, "How many tables?", "1|1|");
    catalog_unref(catalog);

    catalog = load_files(FILES("tables/1.yaml", "{name: secret, hidden: true}"));
    assert_answer(run, catalog, "List the tables", "");
    assert_answer(run, catalog, "Count the tables", "0|");
    catalog_unref(catalog);
}

static void assert_long_list_is_cut(engine_fn run)
{
    struct arena arena = { 0 };
    struct catalog_file *files = ARENA_NEW(&arena, struct catalog_file, MANY_TABLES);
    struct buf rows = { 0 };
    struct err err = { 0 };

    for (int i = 0; i < MANY_TABLES; i++)
        files[i] = (struct catalog_file){ arena_printf(&arena, "tables/%d.yaml", i),
                                          arena_printf(&arena, "name: table_number_%d", i) };

    struct catalog *catalog = catalog_from_files(files, MANY_TABLES, &err);
    struct str sql = catalog_match_query(catalog, STR("List tables"))->sql;
    assert_true(sql.len < 32 * KIB);
    run(sql.ptr, &rows);
    assert_str_has(buf_str(&rows), "more do not fit in this list)|table_number_0|");
    assert_answer(run, catalog, "Count tables", "3000|");
    buf_free(&rows);
    arena_free(&arena);
    catalog_unref(catalog);
}

TEST(they_run_on_sqlite)
{
    assert_answers(run_on_sqlite);
    assert_long_list_is_cut(run_on_sqlite);
}

TEST(they_run_on_postgres)
{
    if (!getenv("ASSAY_TEST_POSTGRES"))
        skip();
    assert_answers(run_on_postgres);
    assert_long_list_is_cut(run_on_postgres);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_run_on_sqlite),
        cmocka_unit_test(they_run_on_postgres),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
