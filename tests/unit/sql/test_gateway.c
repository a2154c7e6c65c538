/* The gateway's own conduct: input, positions, freshness and cancelling. */
#include "tests/unit/sql/rig.h"

#define ENDLESS                                                                                    \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) AS endless FROM " \
    "n"

static const char *repeated(const char *start, const char *part, size_t times, const char *end)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < times; i++)
        buf_puts(&text, part);

    const char *whole = rig_printf("%s%s%s", start, buf_cstr(&text), end);
    buf_free(&text);
    return whole;
}

TEST(a_result_has_the_form_of_the_api)
{
    const struct rig_call *call =
        rig_run("SELECT 9007199254740993 AS n, 19.90 AS n, NULL::text AS t, true AS b;", ERR_NONE);

    call->result->ms = 3.14;
    assert_str(
        rig_shown(call),
        "{\"id\":\"r1\",\"sql\":\"SELECT 9007199254740993 AS n, 19.90 AS n, NULL::text AS t,"
        " true AS b;\",\"columns\":[{\"name\":\"n\",\"type\":\"bigint\",\"kind\":\"number\"},"
        "{\"name\":\"n\",\"type\":\"numeric\",\"kind\":\"number\"},"
        "{\"name\":\"t\",\"type\":\"text\",\"kind\":\"text\"},"
        "{\"name\":\"b\",\"type\":\"boolean\",\"kind\":\"boolean\"}],"
        "\"rows\":[[\"9007199254740993\",\"19.90\",null,\"true\"]],"
        "\"truncated\":false,\"ms\":3.1,\"warnings\":[]}");
}

TEST(bad_text_is_turned_away)
{
    struct rig_call call;

    rig_start(&call, STR("SELECT 1\0; DROP TABLE t"));
    assert_int_equal(rig_wait(&call), ERR_SQL);
    assert_str_has(rig_shown(&call), "NUL");
    rig_start(&call, (struct str){ 0 });
    assert_int_equal(rig_wait(&call), ERR_REFUSED);
    assert_str_has(rig_shown(rig_run("SELECT '\xE9'", ERR_SQL)), "UTF-8");
    rig_run("\xEF\xBB\xBFSELECT 1\r\n;\r\n", ERR_NONE);
    rig_run(repeated("SELECT 1", " ", SQL_MAX_LEN - 8, ""), ERR_NONE);
    rig_run(repeated("SELECT 1", " ", SQL_MAX_LEN - 7, ""), ERR_TOO_LARGE);
}

TEST(long_statements_run_or_fail_cleanly)
{
    rig_run(repeated("SELECT 1 WHERE 1 IN (1", ",22", 10000, ")"), ERR_NONE);
    rig_run(repeated("SELECT 1", "+1", 16000, ""), ERR_TOO_LARGE);
    rig_run(repeated("SELECT 1", "+1", 1000, ""), ERR_TOO_LARGE);
    rig_run(repeated("SELECT 1", "+1", 200, ""), ERR_NONE);
    assert_str_has(rig_shown(rig_run(repeated("SELECT 1", "+-", 16000, "1"), ERR_TOO_LARGE)),
                   "signs in a row");
    /* Each level multiplies the columns by eight. */
    rig_run(repeated("", "SELECT *,*,*,*,*,*,*,* FROM (", 30, repeated("SELECT 1", ") s", 30, "")),
            ERR_TOO_LARGE);
}

TEST(a_statement_names_only_so_many_tables)
{
    rig_admin("CREATE TABLE t (id int)");
    rig_catalog("t");
    rig_run(repeated("", "SELECT id FROM t UNION ALL ", 500, "SELECT 1"), ERR_NONE);
    rig_run(repeated("", "SELECT id FROM t UNION ALL ", 501, "SELECT 1"), ERR_TOO_LARGE);
}

TEST(positions_count_the_characters_as_submitted)
{
    rig_admin("CREATE TABLE t (id int, secret text); CREATE TABLE other (id int)");
    assert_int_equal(rig_run("/* 李 */; SELECT '雷', nope FROM t", ERR_SQL)->err.position, 22);
    assert_int_equal(rig_run("\xEF\xBB\xBFSELECT nope FROM t", ERR_SQL)->err.position, 9);
    assert_int_equal(rig_run("SELECT '李雷' FROM FROM", ERR_SQL)->err.position, 18);
    assert_int_equal(rig_run("SELECT '李雷' FROM other", ERR_REFUSED)->err.position, 18);
    assert_int_equal(rig_run("SELECT '李雷', secret FROM t", ERR_REFUSED)->err.position, 14);
}

TEST(a_name_may_carry_its_database)
{
    rig_admin("CREATE TABLE t (id int, secret text)");
    rig_run(rig_printf("SELECT id FROM %s.public.t", db_name(rig.db)), ERR_NONE);
    rig_run(rig_printf("SELECT %s.public.t.secret FROM t", db_name(rig.db)), ERR_REFUSED);
}

TEST(the_search_path_decides)
{
    rig_admin(rig_printf("CREATE SCHEMA a; CREATE SCHEMA b;"
                         "CREATE TABLE a.t (x int); CREATE TABLE b.t (y int); CREATE TABLE b.u ();"
                         "CREATE FUNCTION b.lower(int) RETURNS int LANGUAGE sql AS 'SELECT 1';"
                         "ALTER DATABASE %s SET search_path = a, b",
                         db_name(rig.db)));
    rig_catalog("b.t, b.u");
    assert_str_has(rig_shown(rig_run("TABLE t", ERR_REFUSED)), "Nearest names: b.t");
    rig_run("SELECT y FROM b.t, u", ERR_NONE);
    rig_run("SELECT lower(1)", ERR_REFUSED);
    rig_run("SELECT pg_catalog.lower('A')", ERR_NONE);
}

TEST(what_is_new_or_mended_works_at_once)
{
    rig_catalog("t, v");
    rig_run("SELECT * FROM t", ERR_SQL);
    rig_admin("CREATE TABLE t (id int, secret text)");
    rig_run("SELECT * FROM t", ERR_REFUSED);
    rig_admin("ALTER TABLE t RENAME secret TO label");
    rig_run("SELECT * FROM t", ERR_NONE);
    rig_admin("CREATE VIEW v AS SELECT * FROM t");
    rig_run("SELECT * FROM v", ERR_NONE);
    rig_admin("ALTER TABLE t ADD colour text");
    assert_str_has(rig_shown(rig_run("SELECT color FROM t", ERR_SQL)), "Nearest names: colour");
}

static void assert_change_is_seen(const char *sql, const char *change)
{
    rig_run(sql, ERR_NONE);
    rig_admin(change);
    rig_run(sql, ERR_REFUSED);
}

TEST(what_turns_unsafe_is_refused_at_once)
{
    rig_admin("CREATE TABLE t (id int); CREATE TABLE u (id int); CREATE VIEW v AS SELECT 1 AS n;"
              "CREATE TABLE w (id int); CREATE TABLE x (id int); CREATE DOMAIN d AS int;"
              "CREATE FUNCTION f() RETURNS int LANGUAGE sql STABLE AS 'SELECT 1'");
    rig_catalog("t, u, v, w, x");
    assert_change_is_seen("SELECT f()", "ALTER FUNCTION f VOLATILE");
    assert_change_is_seen("TABLE v", "CREATE OR REPLACE VIEW v AS SELECT f() AS n");
    assert_change_is_seen("SELECT 1::d", "ALTER DOMAIN d ADD CHECK (f() > 0)");
    assert_change_is_seen("TABLE t", "ALTER TABLE t ADD password text");
    assert_change_is_seen("TABLE u", "ALTER TABLE u RENAME id TO api_key");
    assert_change_is_seen("SELECT to_json(w) FROM w", "ALTER TABLE w ADD password text");
    assert_change_is_seen("SELECT 1 FROM (TABLE x) s", "ALTER TABLE x ADD password text");
}

TEST(a_new_secret_column_is_refused_at_once)
{
    rig_admin("CREATE TABLE t (id int)");
    rig_run("SELECT id FROM t", ERR_NONE);
    rig_admin("ALTER TABLE t ADD password text");
    rig_run("SELECT password FROM t", ERR_REFUSED);
}

TEST(any_other_change_is_soon_seen)
{
    struct rig_call call;

    rig_admin("CREATE TABLE t (id int); CREATE TABLE vault (id int)");
    rig_catalog("t, !vault");
    rig_run("SELECT id FROM t", ERR_NONE);
    rig_admin("ALTER TABLE vault INHERIT t");
    do {
        rig_pause();
        rig_start(&call, STR("SELECT id FROM t"));
    } while (rig_wait(&call) == ERR_NONE);
    assert_int_equal(call.err.code, ERR_REFUSED);
}

TEST(each_statement_keeps_its_own_catalog)
{
    struct rig_call hidden, shown;

    rig_admin("CREATE TABLE t (id int, ssn text)");
    rig_catalog("t:ssn");
    rig_start(&hidden, STR("SELECT snn FROM t"));
    rig_catalog("t");
    rig_start(&shown, STR("SELECT ssn FROM t"));
    assert_int_equal(rig_wait(&shown), ERR_NONE);
    assert_int_equal(rig_wait(&hidden), ERR_SQL);
    assert_false(str_contains(rig_shown(&hidden), STR("ssn")));
    rig_catalog("t:ssn");
    rig_run("SELECT ssn FROM t", ERR_REFUSED);
}

TEST(a_replaced_catalog_is_let_go)
{
    rig_admin("CREATE TABLE t (a int)");
    rig_catalog("t");
    struct catalog *replaced = catalog_ref(rig.catalog);
    rig_run("SELECT a FROM t", ERR_NONE);
    rig_catalog("t:a");
    sql_gateway_expect(rig.gateway, rig.catalog);

    assert_false(catalog_is_shared(replaced));
    rig_run("SELECT a FROM t", ERR_REFUSED);
    catalog_unref(replaced);
}

/* A statement is cancelled after ever more turns of the loop, until it finishes first. A second
 * one shares its loads, and must not notice. */
TEST(cancelling_works_in_every_state)
{
    const char *sql = repeated("SELECT * FROM v", " ", 4 * KIB, "");
    struct rig_call call, bystander;
    bool cancelled = true;

    rig_admin("CREATE TABLE t (id int); CREATE VIEW v AS SELECT * FROM t");
    rig_catalog("t, v");
    for (unsigned turns = 0; cancelled; turns += 1 + turns / 8) {
        rig_configure(RIG_PATIENT_MS, NULL);
        rig_start(&call, str_of(sql));
        rig_start(&bystander, STR("SELECT * FROM t"));
        for (unsigned i = 0; i < turns && !call.done; i++)
            uv_run(&rig.loop, UV_RUN_ONCE);
        cancelled = !call.done;
        if (cancelled) {
            sql_cancel(call.op);
            sql_cancel(call.op);
            assert_false(call.done);
        }
        assert_int_equal(rig_wait(&call), cancelled ? ERR_CANCELLED : ERR_NONE);
        assert_int_equal(rig_wait(&bystander), ERR_NONE);
    }

    /* The tear-down then closes the gateway while the load that this began is running. */
    rig_configure(RIG_PATIENT_MS, NULL);
    rig_start(&call, STR("SELECT 1"));
    sql_cancel(call.op);
    assert_int_equal(rig_wait(&call), ERR_CANCELLED);
}

static void await_endless_queries(const char *count)
{
    while (strcmp(rig_admin("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND"
                            " datname = current_database() AND query ~ 'AS[ ]endless'"),
                  count) != 0)
        rig_pause();
}

TEST(cancelling_ends_the_query_in_the_engine)
{
    struct rig_call call;

    rig_start(&call, STR(ENDLESS));
    await_endless_queries("1");
    sql_cancel(call.op);
    assert_int_equal(rig_wait(&call), ERR_CANCELLED);
    await_endless_queries("0");
}

TEST(a_locked_table_holds_up_no_other_statement)
{
    rig_admin("CREATE TABLE t (id int); CREATE TABLE u (id int); CREATE VIEW v AS TABLE u");
    rig_catalog("t, v");
    rig_admin("BEGIN; LOCK u");
    rig_run("TABLE t", ERR_NONE);
    rig_admin("COMMIT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_POSTGRES(a_result_has_the_form_of_the_api),
        ON_POSTGRES(bad_text_is_turned_away),
        ON_SQLITE(bad_text_is_turned_away),
        ON_POSTGRES(long_statements_run_or_fail_cleanly),
        ON_MYSQL(a_statement_names_only_so_many_tables),
        ON_POSTGRES(positions_count_the_characters_as_submitted),
        ON_SQLITE(positions_count_the_characters_as_submitted),
        ON_POSTGRES(a_name_may_carry_its_database),
        ON_POSTGRES(the_search_path_decides),
        ON_POSTGRES(what_is_new_or_mended_works_at_once),
        ON_SQLITE(what_is_new_or_mended_works_at_once),
        ON_POSTGRES(what_turns_unsafe_is_refused_at_once),
        ON_POSTGRES(a_new_secret_column_is_refused_at_once),
        ON_SQLITE(a_new_secret_column_is_refused_at_once),
        ON_POSTGRES(any_other_change_is_soon_seen),
        ON_POSTGRES(each_statement_keeps_its_own_catalog),
        ON_SQLITE(each_statement_keeps_its_own_catalog),
        ON_POSTGRES(a_replaced_catalog_is_let_go),
        ON_POSTGRES(cancelling_works_in_every_state),
        ON_SQLITE(cancelling_works_in_every_state),
        ON_POSTGRES(cancelling_ends_the_query_in_the_engine),
        ON_POSTGRES(a_locked_table_holds_up_no_other_statement),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
