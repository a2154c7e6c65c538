/* What db.h promises of every engine. */
#include "agent/db/dialect.h"
#include "tests/unit/db/remote_rig.h"
#include "tests/unit/db/rig.h"

#define NUMBERS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) "

static int reopen(void **state)
{
    (void)state;
    rig_open((struct db_config){ rig.url, .pool_size = 2, .remote.dialect = "sqlite" });
    return 0;
}

/* An expression for that many bytes of text. */
static const char *long_text(const char *length)
{
    if (db_engine(rig.db) != DB_SQLITE)
        return rig_printf("repeat('x', %s)", length);
    return rig_printf("printf('%%.*c', %s, 'x')", length);
}

static void assert_rows(size_t count, enum db_cut cut)
{
    assert_int_equal(rig.rows->row_count, count);
    assert_int_equal(rig.rows->cut, cut);
}

TEST(values_are_exact)
{
    struct buf sql = { 0 };

    buf_printf(&sql, "SELECT 9007199254740993, CAST(0.1 AS double%s) + 0.2, 'naïve ✓', '', NULL, ",
               db_engine(rig.db) == DB_MYSQL ? "" : " precision");
    dialect_write_string(&sql, db_engine(rig.db), STR("back\\slash"));
    assert_string_equal(rig_query(buf_cstr(&sql)),
                        "9007199254740993|0.30000000000000004|naïve ✓||NULL|back\\slash");
    assert_int_equal(rig.rows->columns[0].kind, DB_KIND_NUMBER);
    assert_int_equal(rig.rows->columns[2].kind, DB_KIND_TEXT);
    buf_free(&sql);
}

TEST(same_named_columns_stay_in_order)
{
    assert_string_equal(rig_query("SELECT 1 AS n, 2 AS n, 3 AS \"2025\", 4 AS r, 5 AS q"),
                        "1|2|3|4|5");
    assert_str(rig.rows->columns[1].name, "n");
    assert_str(rig.rows->columns[2].name, "2025");
}

TEST(an_empty_result_has_its_columns)
{
    assert_string_equal(rig_query("SELECT 1 AS id WHERE false"), "");
    assert_rows(0, DB_WHOLE);
    assert_str(rig.rows->columns[0].name, "id");
}

TEST(the_row_limit_covers_every_form)
{
    const char *numbers = rig_printf(NUMBERS, 2500);

    rig_query(rig_printf("%s SELECT i FROM n ORDER BY i DESC -- all of them", numbers));
    assert_rows(1000, DB_CUT_AT_ROWS);
    assert_str(db_cell(rig.rows, 999, 0), "1501");
    rig_query(rig_printf("%s SELECT i FROM n UNION SELECT 0", numbers));
    assert_rows(1000, DB_CUT_AT_ROWS);
    /* MySQL gives no row of a recursion before it has ended. */
    rig_query(db_engine(rig.db) == DB_MYSQL
                  ? rig_printf("%s SELECT a.i FROM n a, n b, n c", numbers)
                  : "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT i FROM n");
    assert_rows(1000, DB_CUT_AT_ROWS);
    rig_query(rig_printf("%s SELECT i FROM n LIMIT 1000", numbers));
    assert_rows(1000, DB_WHOLE);
    assert_string_equal(rig_query(rig_printf("%s SELECT i FROM n LIMIT 3", numbers)), "1;2;3");
    assert_rows(3, DB_WHOLE);
    assert_string_equal(rig_query(rig_printf("%s SELECT count(*) FROM n", numbers)), "2500");
}

TEST(the_byte_limit_cuts_later_rows)
{
    struct db_request *request =
        rig_request(rig_printf(NUMBERS "SELECT %s FROM n", 3, long_text("10")));

    request->limits.max_bytes = 30;
    rig_run(request);
    assert_rows(3, DB_WHOLE);
    request->limits.max_bytes = 29;
    rig_run(request);
    assert_rows(2, DB_CUT_AT_BYTES);
    request->limits.max_bytes = 9;
    rig_run_fails(request, ERR_TOO_LARGE, "9 bytes");
}

TEST(a_giant_row_is_never_delivered)
{
    rig_fails(rig_printf("SELECT %s", long_text("5000000")), ERR_TOO_LARGE, "substr");
    rig_query(rig_printf(NUMBERS "SELECT %s FROM n", 5,
                         long_text("CASE WHEN i = 3 THEN 5000000 ELSE 1 END")));
    assert_rows(2, DB_CUT_AT_BYTES);
}

TEST(large_limits_give_large_results)
{
    struct db_request *request = rig_request(rig_printf(NUMBERS "SELECT i, 'x' FROM n", 200000));

    request->limits = (struct db_limits){ SIZE_MAX, SIZE_MAX, 0 };
    rig_run(request);
    assert_rows(200000, DB_WHOLE);
    assert_str(db_cell(rig.rows, 199999, 0), "200000");
}

TEST(a_statement_larger_than_the_socket_buffer_runs)
{
    assert_string_equal(rig_query(rig_printf("SELECT length('%*s')", 8000000, "")), "8000000");
}

TEST(errors_point_into_the_statement)
{
    /* MySQL does not say where a name stands, so its guard looks for it. */
    int position = db_engine(rig.db) == DB_MYSQL ? 0 : 14;

    assert_int_equal(rig_fails("SELECT 'éé', nope", ERR_SQL, "nope")->position, position);
    assert_int_equal(rig_fails("SELECT 'éé', \"nope\"", ERR_SQL, "nope")->position, position);
    assert_int_equal(rig_fails("SELECT 1 FROM FROM", ERR_SQL, "syntax error")->position, 15);
    rig_fails("SELECT * FROM nowhere", ERR_SQL, "nowhere");
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(a_nul_character_cannot_shorten_the_statement)
{
    struct db_request *request = rig_request("");

    request->sql = STR("SELECT 1\0 WHERE false");
    rig_run_fails(request, ERR_REFUSED, "NUL");
}

TEST(a_slow_query_times_out)
{
    struct db_request *request = rig_request(RIG_ENDLESS);

    request->limits.timeout_ms = 100;
    rig_run_fails(request, ERR_TIMEOUT, "100 ms");
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(more_queries_than_connections_wait_their_turn)
{
    struct rig_call calls[40];

    for (size_t i = 0; i < ARRAY_LEN(calls); i++)
        rig_start(&calls[i], rig_request(rig_printf("SELECT %zu", i)));
    for (size_t i = 0; i < ARRAY_LEN(calls); i++) {
        assert_int_equal(rig_wait(&calls[i]), ERR_NONE);
        assert_str(db_cell(rig.rows, 0, 0), rig_printf("%zu", i));
    }
}

TEST(the_wait_queue_is_bounded)
{
    size_t admitted = 2 + 4096;
    struct rig_call *calls = ARENA_NEW(&rig.arena, struct rig_call, admitted);

    for (size_t i = 0; i < admitted; i++)
        rig_start(&calls[i], rig_request(RIG_ENDLESS));
    rig_fails("SELECT 1", ERR_BUSY, "busy");
    for (size_t i = 0; i < admitted; i++)
        db_cancel(calls[i].op);
    for (size_t i = 0; i < admitted; i++)
        assert_int_equal(rig_wait(&calls[i]), ERR_CANCELLED);
}

/* Each turn of the loop is another state: resolving, connecting, sent, receiving. */
TEST(cancel_works_after_any_number_of_turns)
{
    struct rig_call call;

    for (int turns = 0; turns < 10; turns++) {
        reopen(NULL);
        rig_start(&call, rig_request(RIG_ENDLESS));
        for (int i = 0; i < turns; i++)
            rig_pause();
        db_cancel(call.op);
        db_cancel(call.op);
        assert_false(call.done);
        assert_int_equal(rig_wait(&call), ERR_CANCELLED);
        assert_string_equal(rig_query("SELECT 1"), "1");
    }
    if (rig.admin)
        rig_admin_until("SELECT count(*) FROM pg_stat_activity WHERE query ~ 'AS [e]ndless'"
                        " AND datname = current_database()",
                        "0");
    if (mysql_admin.connection)
        rig_admin_until("SELECT count(*) FROM information_schema.processlist"
                        " WHERE info REGEXP 'AS [e]ndless' AND db = database()",
                        "0");
}

TEST(a_cancelled_query_frees_its_place_for_one_that_waits)
{
    struct rig_call running[2], waiting;

    rig_start(&running[0], rig_request(RIG_ENDLESS));
    rig_start(&running[1], rig_request(RIG_ENDLESS));
    rig_start(&waiting, rig_request("SELECT 1"));
    db_cancel(running[0].op);
    assert_int_equal(rig_wait(&waiting), ERR_NONE);
    db_cancel(running[1].op);
    assert_int_equal(rig_wait(&running[1]), ERR_CANCELLED);
}

static void close_when_done(void *ctx, struct db_rows *rows, const struct err *err)
{
    db_close(rig.db);
    rig.db = NULL;
    rig_on_done(ctx, rows, err);
}

TEST(the_last_callback_may_close_the_database)
{
    struct rig_call call = { 0 };

    db_query(rig.db, rig_request("SELECT 1"), close_when_done, &call);
    assert_int_equal(rig_wait(&call), ERR_NONE);
}

TEST(the_configured_zone_applies)
{
    rig_open((struct db_config){ rig.url, .time_zone = "Asia/Kolkata" });
    assert_string_equal(rig_describe(DB_DESCRIBE_TIME_ZONE), "Asia/Kolkata");
    assert_string_equal(rig_describe(DB_DESCRIBE_UTC_OFFSET), "19800");
    assert_non_null(strcasestr(rig_describe(DB_DESCRIBE_VERSION),
                               mysql_admin.is_mariadb ? "MariaDB" : db_engine_name(rig.db)));
    assert_str_has(str_of(rig_open_fails((struct db_config){ rig.url, "UTC+3" })->hint),
                   "Europe/Paris");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(values_are_exact, reopen),
        cmocka_unit_test_setup(same_named_columns_stay_in_order, reopen),
        cmocka_unit_test_setup(an_empty_result_has_its_columns, reopen),
        cmocka_unit_test_setup(the_row_limit_covers_every_form, reopen),
        cmocka_unit_test_setup(the_byte_limit_cuts_later_rows, reopen),
        cmocka_unit_test_setup(a_giant_row_is_never_delivered, reopen),
        cmocka_unit_test_setup(large_limits_give_large_results, reopen),
        cmocka_unit_test_setup(a_statement_larger_than_the_socket_buffer_runs, reopen),
        cmocka_unit_test_setup(errors_point_into_the_statement, reopen),
        cmocka_unit_test_setup(a_nul_character_cannot_shorten_the_statement, reopen),
        cmocka_unit_test_setup(a_slow_query_times_out, reopen),
        cmocka_unit_test_setup(more_queries_than_connections_wait_their_turn, reopen),
        cmocka_unit_test_setup(the_wait_queue_is_bounded, reopen),
        cmocka_unit_test_setup(cancel_works_after_any_number_of_turns, reopen),
        cmocka_unit_test_setup(a_cancelled_query_frees_its_place_for_one_that_waits, reopen),
        cmocka_unit_test_setup(the_last_callback_may_close_the_database, reopen),
        cmocka_unit_test_setup(the_configured_zone_applies, reopen),
    };
    /* The rest need a say over the engine, which a remote server does not give. */
    const struct CMUnitTest remote_tests[] = {
        cmocka_unit_test_setup(values_are_exact, reopen),
        cmocka_unit_test_setup(same_named_columns_stay_in_order, reopen),
        cmocka_unit_test_setup(an_empty_result_has_its_columns, reopen),
        cmocka_unit_test_setup(the_byte_limit_cuts_later_rows, reopen),
        cmocka_unit_test_setup(a_nul_character_cannot_shorten_the_statement, reopen),
        cmocka_unit_test_setup(a_slow_query_times_out, reopen),
        cmocka_unit_test_setup(more_queries_than_connections_wait_their_turn, reopen),
        cmocka_unit_test_setup(the_wait_queue_is_bounded, reopen),
        cmocka_unit_test_setup(cancel_works_after_any_number_of_turns, reopen),
        cmocka_unit_test_setup(a_cancelled_query_frees_its_place_for_one_that_waits, reopen),
        cmocka_unit_test_setup(the_last_callback_may_close_the_database, reopen),
    };

    if (cmocka_run_group_tests_name("sqlite", tests, rig_with_sqlite, rig_tear_down))
        return EXIT_FAILURE;
    if (!getenv("ASSAY_TEST_POSTGRES") || !getenv("ASSAY_TEST_MYSQL"))
        return TEST_SKIPPED;
    return cmocka_run_group_tests_name("postgres", tests, rig_with_postgres, rig_tear_down) +
           cmocka_run_group_tests_name("mysql", tests, rig_with_mysql, rig_tear_down) +
           cmocka_run_group_tests_name("remote", remote_tests, remote_rig_set_up,
                                       remote_rig_tear_down);
}
