#include <unistd.h>

#include "tests/unit/db/rig.h"

#define OURS \
    " FROM pg_stat_activity WHERE application_name = 'assay' AND datname = current_database()"

static int reopen(void **state)
{
    (void)state;
    rig_open((struct db_config){ rig.url, .pool_size = 1 });
    rig_admin_until("SELECT count(*)" OURS, "0");
    return 0;
}

static void open_as(const char *role)
{
    rig_open((struct db_config){ rig_printf("%s?user=%s", rig.url, role) });
}

static void start_sleeping(struct rig_call *call, const char *sql)
{
    struct db_request *request = rig_request(sql);

    request->limits.timeout_ms = 0;
    rig_start(call, request);
    rig_admin_until("SELECT count(*)" OURS " AND wait_event = 'PgSleep'", "1");
}

TEST(values_keep_the_engines_text)
{
    assert_string_equal(rig_query("SELECT 19.90::numeric(4,2), 'NaN'::float8, 'Infinity'::float8,"
                                  " NULL::float8, true, false, NULL::boolean"),
                        "19.90|NaN|Infinity|NULL|true|false|NULL");
    assert_string_equal(rig_query("SELECT interval '1 day 02:00', ARRAY[1, NULL], 'a'::bytea,"
                                  " '{\"b\": 1,  \"a\": 2}'::json"),
                        "1 day 02:00:00|{1,NULL}|\\x61|{\"b\": 1,  \"a\": 2}");
}

TEST(types_have_readable_names)
{
    rig_admin("CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN price AS numeric;"
              "CREATE EXTENSION citext");
    for (int pass = 0; pass < 2; pass++) {
        rig_query("SELECT 1 a, now() b, 'ok'::mood c, 1::price d, '{ok}'::mood[] e, 'x'::citext f,"
                  " gen_random_uuid() g, 1::money h, current_date i, true j");
        assert_string_equal(rig_columns(),
                            "a:integer:number,b:timestamp with time zone:date,c:mood:text,"
                            "d:numeric:number,e:mood[]:text,f:citext:text,g:uuid:text,"
                            "h:money:text,i:date:date,j:boolean:boolean");
    }
}

TEST(types_are_named_even_when_the_rows_are_cut)
{
    rig_query("SELECT repeat('x', 300000) a, point(1, 2) b FROM generate_series(1, 900)");
    assert_int_equal(rig.rows->cut, DB_CUT_AT_BYTES);
    assert_string_equal(rig_columns(), "a:text:text,b:point:text");
}

TEST(the_databases_zone_and_path_stay_but_not_its_formats)
{
    const char *alter = rig_printf("ALTER DATABASE %s", PQdb(rig.admin));

    rig_admin("CREATE SCHEMA sales; CREATE TABLE sales.deals AS SELECT 7 AS id");
    rig_admin(rig_printf("%s SET timezone = 'Asia/Tokyo'; %s SET search_path = sales;"
                         "%s SET datestyle = German; %s SET extra_float_digits = -5;"
                         "%s SET standard_conforming_strings = off",
                         alter, alter, alter, alter, alter));
    assert_string_equal(
        rig_query("SELECT id, timestamp '2025-03-09 02:30', date '2025-03-01',"
                  " timestamptz '2025-03-01 00:00Z', 1 / 3::float8, '\\' FROM deals"),
        "7|2025-03-09 02:30:00|2025-03-01|2025-03-01 09:00:00+09|"
        "0.3333333333333333|\\");
    assert_string_equal(rig_describe(DB_DESCRIBE_DEFAULT_SCHEMA), "sales");
    assert_string_equal(rig_describe(DB_DESCRIBE_TIME_ZONE), "Asia/Tokyo");
    rig_admin(rig_printf("%s RESET ALL", alter));
}

TEST(a_wrong_zone_is_named)
{
    rig_open((struct db_config){ rig.url, "Mars/Olympus" });
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "no time zone \"Mars/Olympus\"");
}

TEST(errors_carry_the_hint)
{
    rig_fails("SELECT relnam FROM pg_class", ERR_SQL, "Perhaps you meant");
    rig_fails("SELECT 1 / (3 - i) FROM generate_series(1, 5) i", ERR_SQL, "division by zero");
}

TEST(a_giant_error_is_too_large)
{
    rig_fails("SELECT repeat('x', 20000000)::int", ERR_TOO_LARGE, "limit");
    rig_fails("SELECT repeat('0', i)::int FROM (VALUES (1)) v(i) UNION ALL"
              " SELECT repeat('x', i)::int FROM generate_series(20000000, 20000000) i",
              ERR_TOO_LARGE, "limit");
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(notices_do_not_count_against_the_limit)
{
    rig_admin("CREATE FUNCTION chatter() RETURNS int LANGUAGE plpgsql AS $$ BEGIN"
              " FOR i IN 1..3000 LOOP RAISE NOTICE '%', repeat('x', 1000); END LOOP;"
              " RETURN 1; END $$");
    assert_string_equal(rig_query("SELECT chatter()"), "1");
}

TEST(nothing_is_left_behind)
{
    const char *backend = rig_query("SELECT pg_backend_pid()");

    rig_admin("CREATE SEQUENCE tickets");
    rig_fails("SELECT nextval('tickets')", ERR_SQL, "read-only");
    rig_fails("SELECT 1) a) b; COMMIT; SELECT * FROM (SELECT * FROM (SELECT 1", ERR_SQL,
              "multiple commands");
    rig_query("SELECT set_config('work_mem', '77MB', false), pg_advisory_lock(1)");
    rig_fails("SELECT pg_advisory_lock(2), 1 / (random() * 0)::int", ERR_SQL, "division");

    assert_string_equal(rig_admin("SELECT state" OURS), "idle");
    assert_string_equal(
        rig_admin(rig_printf("SELECT count(*) FROM pg_locks WHERE pid = %s", backend)), "0");
    assert_string_equal(rig_query("SELECT pg_backend_pid(), current_setting('work_mem') = '77MB'"),
                        rig_printf("%s|false", backend));
}

TEST(cancel_ends_the_query_in_the_server)
{
    struct rig_call call;

    /* With the server's check for a vanished client off, only the cancel request can end it. */
    start_sleeping(
        &call, "SELECT set_config('client_connection_check_interval', '0', true), pg_sleep(600)");
    db_cancel(call.op);
    assert_int_equal(rig_wait(&call), ERR_CANCELLED);
    rig_admin_until("SELECT count(*)" OURS, "0");
}

TEST(a_query_that_swallows_cancels_is_still_ended)
{
    struct db_request *request = rig_request("SELECT stubborn()");

    rig_admin("CREATE FUNCTION stubborn() RETURNS int LANGUAGE plpgsql AS $$ BEGIN LOOP"
              " BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN NULL; END;"
              " END LOOP; END $$");
    request->limits.timeout_ms = 200;
    rig_run_fails(request, ERR_TIMEOUT, "200 ms");
    rig_admin_until("SELECT count(*)" OURS, "0");
}

TEST(a_lock_is_named_as_the_cause)
{
    struct db_request *request = rig_request("SELECT * FROM held");

    rig_admin("CREATE TABLE held ()");
    rig_admin("BEGIN; LOCK held");
    request->limits.timeout_ms = 1000;
    rig_run_fails(request, ERR_TIMEOUT, "locked");
    rig_admin("ROLLBACK");
}

TEST(a_terminated_backend_fails_only_its_own_query)
{
    struct rig_call call;

    rig_query("SELECT 1");
    start_sleeping(&call, "SELECT pg_sleep(600)");
    rig_admin("SELECT pg_terminate_backend(pid)" OURS);
    assert_int_equal(rig_wait(&call), ERR_UNAVAILABLE);
    assert_str_has(str_of(call.err.message), "administrator command");
    assert_string_equal(rig_query("SELECT 1"), "1");
}

/* The loop has seen nothing of it, then the server's last message, then the end of the stream. */
TEST(a_dropped_idle_connection_is_replaced)
{
    rig_query("SELECT 1");
    for (int turns = 0; turns < 3; turns++) {
        assert_string_equal(rig_admin("SELECT pg_terminate_backend(pid, 60000)" OURS), "t");
        for (int i = 0; i < turns; i++)
            rig_pause();
        assert_string_equal(rig_query("SELECT 2"), "2");
    }
}

TEST(the_role_script_allows_reading_alone)
{
    rig_admin("CREATE SCHEMA eu; CREATE TABLE eu.old AS SELECT 1 AS id");
    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "is a superuser");
    rig_admin(rig_read_file("scripts/readonly-role.sql"));
    rig_admin(rig_read_file("scripts/readonly-role.sql"));
    rig_admin("CREATE TABLE eu.new AS SELECT 2 AS id");

    open_as("assay_reader");
    assert_string_equal(rig_query("SELECT * FROM eu.old, eu.new"), "1|2");
    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "NULL");
    rig_fails("SELECT * FROM pg_authid", ERR_SQL, "permission denied");
    rig_admin("GRANT DELETE ON eu.old TO assay_reader");
    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "can write to tables");
}

static struct db_request *through_function(const char *sql)
{
    struct db_request *request = rig_request(sql);

    request->through_function = true;
    return request;
}

TEST(queries_can_go_through_the_function)
{
    struct db_request *slow = through_function("SELECT pg_sleep(600)");

    rig_run_fails(through_function("SELECT 1"), ERR_UNAVAILABLE, "readonly-function.sql");
    rig_admin(rig_read_file("scripts/readonly-function.sql"));

    assert_string_equal(rig_run(through_function("SELECT 19.90 n, 'a''b' n -- x")), "19.90|a'b");
    assert_string_equal(rig_columns(), "n:numeric:number,n:text:text");
    rig_run(through_function("SELECT generate_series(1, 2000)"));
    assert_int_equal(rig.rows->cut, DB_CUT_AT_ROWS);
    assert_int_equal(rig_run_fails(through_function("SELECT 'é', no()"), ERR_SQL, "no()")->position,
                     13);
    rig_run_fails(through_function("SELECT repeat('x', 5000000)"), ERR_TOO_LARGE, "limit");
    slow->limits.timeout_ms = 100;
    rig_run_fails(slow, ERR_TIMEOUT, "100 ms");
}

TEST(the_function_is_read_only_for_any_caller)
{
    static const char *const writes[] = { "SELECT nextval(''ids'')",
                                          "INSERT INTO kept VALUES (1) RETURNING id" };

    rig_admin(rig_read_file("scripts/readonly-function.sql"));
    rig_admin("CREATE SEQUENCE ids; CREATE TABLE kept (id int)");
    for (size_t i = 0; i < ARRAY_LEN(writes); i++) {
        PQclear(PQexec(rig.admin, rig_printf("SELECT execute_readonly_sql('%s', 'c'); FETCH ALL c",
                                             writes[i])));
        assert_str_has(str_of(PQerrorMessage(rig.admin)),
                       i ? "not allowed in a non-volatile function" : "read-only transaction");
    }
}

static const char *url_with(const char *credentials, const char *hosts, const char *rest)
{
    return rig_printf("PostgreSQL+psycopg://%s@%s/%s\r\n", credentials, hosts, rest);
}

static const char *own_host(void)
{
    return rig_printf("%s:%s", PQhost(rig.admin), PQport(rig.admin));
}

static void assert_cannot_connect(const char *url, const char *cause, const char *remedy)
{
    rig_open((struct db_config){ url });

    const struct err *err = rig_fails("SELECT 1", ERR_UNAVAILABLE, cause);
    assert_str_has(str_of(err->hint), remedy);
    assert_false(str_contains(str_of(err->message), STR("\n")));
    assert_false(str_contains(str_of(err->message), STR("hunter")));
}

TEST(a_password_works_escaped_or_not)
{
    const char *role = rig_printf("guarded_%d", getpid());

    rig_admin(rig_printf("CREATE ROLE %s LOGIN PASSWORD 'p@:/#?%%x' IN ROLE needs_password", role));
    rig_open(
        (struct db_config){ url_with(rig_printf("%s:p@:/#?%%x", role), own_host(), "postgres") });
    assert_string_equal(rig_query("SELECT current_user"), role);
    rig_open((struct db_config){ url_with(rig_printf("%s:p%%40%%3A%%2F%%23%%3F%%25x", role),
                                          own_host(), "postgres?application_name=a@b") });
    assert_string_equal(rig_query("SELECT current_setting('application_name')"), "a@b");
    assert_string_equal(db_name(rig.db), "postgres");

    assert_cannot_connect(url_with(rig_printf("%s:hunter2", role), own_host(), "postgres"),
                          "password authentication failed", "password");
    assert_cannot_connect(url_with(role, own_host(), "postgres"), "no password", "PASSWORD");
    rig_admin(rig_printf("DROP ROLE %s", role));
}

TEST(a_failed_connection_names_cause_and_remedy)
{
    unsigned port;
    int fd = rig_bind(&port);
    const char *dead = rig_printf("127.0.0.1:%u", port);

    assert_cannot_connect(url_with("postgres:hunter2", own_host(), "nope"),
                          ": database \"nope\" does not exist", "database name");
    assert_cannot_connect(url_with("nobody:hunter2", own_host(), "postgres"), "nobody",
                          "user name");
    /* The resolver rejects an empty label by itself, without asking any server. */
    assert_cannot_connect(url_with("u:hunter2", "no..host", "d"), "no..host", "host name");
    assert_cannot_connect(url_with("u:hunter2", dead, "d"), "refused", "port");
    assert_cannot_connect(url_with("u:hunter2", dead, "d?sslmode=no"), "sslmode", "parameters");
    assert_int_equal(listen(fd, 1), 0);
    assert_cannot_connect(url_with("u:hunter2", dead, "d?connect_timeout=1"), "within 1 s", "port");
    close(fd);
}

TEST(hosts_are_tried_in_turn)
{
    unsigned port;
    int fd = rig_bind(&port);
    const char *hosts = rig_printf("no..host,127.0.0.1:%u,localhost:%s", port, PQport(rig.admin));

    assert_int_equal(listen(fd, 1), 0);
    rig_open((struct db_config){ url_with("postgres", hosts, "postgres?connect_timeout=1") });
    assert_string_equal(rig_query("SELECT 1"), "1");
    close(fd);
    rig_open((struct db_config){
        url_with("postgres", hosts, "postgres?target_session_attrs=prefer-standby") });
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(a_malformed_url_is_not_quoted)
{
    static const char *const cases[][2] = {
        { "oracle://u:hunter2@h/d", "scheme" },
        { "postgres:u:hunter2@h", "//" },
        { "postgres://u:hunter2/d", "port" },
        { "postgres://u:hunter2@[::1/d", "malformed" },
        { "postgres://u:1?hunter=2@h/d", "malformed" },
        { "postgres://u@h/d?password=a&hunter=2", "malformed" },
        { "postgres://u@h/d&password=a@hunter2", "of its own" },
        { "postgres://h/d;User=u;Password=hunter2", "of its own" },
        { "postgres://u:hunter2@h/d?schema=public", "\"schema\"" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct err *err = rig_open_fails((struct db_config){ cases[i][0] });

        assert_str_has(str_of(err->message), cases[i][1]);
        assert_false(str_contains(str_of(err->message), STR("hunter")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(values_keep_the_engines_text, reopen),
        cmocka_unit_test_setup(types_have_readable_names, reopen),
        cmocka_unit_test_setup(types_are_named_even_when_the_rows_are_cut, reopen),
        cmocka_unit_test_setup(the_databases_zone_and_path_stay_but_not_its_formats, reopen),
        cmocka_unit_test_setup(a_wrong_zone_is_named, reopen),
        cmocka_unit_test_setup(errors_carry_the_hint, reopen),
        cmocka_unit_test_setup(a_giant_error_is_too_large, reopen),
        cmocka_unit_test_setup(notices_do_not_count_against_the_limit, reopen),
        cmocka_unit_test_setup(nothing_is_left_behind, reopen),
        cmocka_unit_test_setup(cancel_ends_the_query_in_the_server, reopen),
        cmocka_unit_test_setup(a_query_that_swallows_cancels_is_still_ended, reopen),
        cmocka_unit_test_setup(a_lock_is_named_as_the_cause, reopen),
        cmocka_unit_test_setup(a_terminated_backend_fails_only_its_own_query, reopen),
        cmocka_unit_test_setup(a_dropped_idle_connection_is_replaced, reopen),
        cmocka_unit_test_setup(the_role_script_allows_reading_alone, reopen),
        cmocka_unit_test_setup(queries_can_go_through_the_function, reopen),
        cmocka_unit_test_setup(the_function_is_read_only_for_any_caller, reopen),
        cmocka_unit_test_setup(a_password_works_escaped_or_not, reopen),
        cmocka_unit_test_setup(a_failed_connection_names_cause_and_remedy, reopen),
        cmocka_unit_test_setup(hosts_are_tried_in_turn, reopen),
        cmocka_unit_test_setup(a_malformed_url_is_not_quoted, reopen),
    };

    if (!getenv("ASSAY_TEST_POSTGRES"))
        return TEST_SKIPPED;
    return cmocka_run_group_tests(tests, rig_with_postgres, rig_tear_down);
}
