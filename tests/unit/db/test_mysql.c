/* What is special to MySQL and MariaDB: URLs, TLS, types, warnings and sessions. */
#include <unistd.h>

#include "agent/db/mysql/account.h"
#include "agent/db/mysql/address.h"
#include "agent/db/mysql/dial.h"
#include "agent/net/address_policy.h"
#include "tests/unit/db/rig.h"

static int reopen(void **state)
{
    (void)state;
    rig_open((struct db_config){ rig.url, .pool_size = 1 });
    return 0;
}

/* One that can read the scratch database. Gives its name. */
static const char *add_account(const char *suffix, const char *clauses)
{
    const char *user = rig_printf("%s_%s", mysql_admin.database, suffix);

    rig_admin(rig_printf("CREATE USER %s %s; GRANT SELECT, SHOW VIEW ON %s.* TO %s", user, clauses,
                         mysql_admin.database, user));
    return user;
}

static void open_as(const char *credentials, const char *host, const char *parameters)
{
    rig_open((struct db_config){ rig_printf("mysql://%s@%s:%u/%s%s", credentials, host,
                                            mysql_admin.port, mysql_admin.database, parameters) });
}

static bool uses_tls(void)
{
    rig_query("SHOW SESSION STATUS LIKE 'Ssl_cipher'");
    return db_cell(rig.rows, 0, 1).len > 0;
}

static struct my_address parse(const char *text)
{
    struct my_address address;
    struct err err;

    if (!my_address_parse(&rig.arena, str_of(text), NULL, &address, &err))
        fail_msg("%s: %s", text, err.message);
    return address;
}

TEST(tls_modes_are_read_in_every_spelling)
{
    static const struct {
        const char *parameters;
        enum my_tls tls;
    } cases[] = {
        { "charset=utf8mb4", MY_TLS_UNSAID },
        { "ssl-mode=DISABLED", MY_TLS_DISABLED },
        { "useSSL=false&allowPublicKeyRetrieval=true", MY_TLS_DISABLED },
        { "ssl_disabled=True", MY_TLS_DISABLED },
        { "sslmode=prefer", MY_TLS_PREFERRED },
        { "ssl_mode=REQUIRED", MY_TLS_REQUIRED },
        { "tls=skip-verify", MY_TLS_REQUIRED },
        { "ssl_ca=/ca.pem", MY_TLS_VERIFY_CA },
        { "sslmode=require&sslrootcert=/ca.pem", MY_TLS_VERIFY_CA },
        { "ssl_ca=/ca.pem&ssl_verify_cert=true&ssl_verify_identity=false", MY_TLS_VERIFY_CA },
        { "ssl_ca=/ca.pem&ssl_verify_identity=true", MY_TLS_VERIFY_IDENTITY },
        { "ssl-mode=VERIFY_CA", MY_TLS_VERIFY_IDENTITY },
        { "sslMode=VERIFY_IDENTITY", MY_TLS_VERIFY_IDENTITY },
        { "sslmode=verify-full", MY_TLS_VERIFY_IDENTITY },
        { "sslaccept=strict", MY_TLS_VERIFY_IDENTITY },
        { "ssl=%7B%22rejectUnauthorized%22:true%7D", MY_TLS_VERIFY_IDENTITY },
        { "ssl=true&ssl-mode=DISABLED", MY_TLS_VERIFY_IDENTITY },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        if (parse(rig_printf("//u@h/d?%s", cases[i].parameters)).tls != cases[i].tls)
            fail_msg("%s", cases[i].parameters);
    assert_string_equal(parse("//u@[::1]:7/a%20b").texts[MY_HOST], "::1");
    assert_string_equal(parse("//u@[::1]:7/a%20b").texts[MY_DATABASE], "a b");
    assert_int_equal(parse("//u@h").port, 3306);
}

TEST(a_bad_url_is_explained_without_its_password)
{
    static const char *const cases[][2] = {
        { "mysql://u:hunter2@h:0/d", "port" },
        { "mysql://u:hunter2@h/d?ssl-mode=maybe", "unknown value" },
        { "mysql://u:hunter2@h/d?allowLoadLocalInfile=true", "unknown parameter" },
        { "mysql://u:1?hunter=2@h/d", "malformed" },
        { "mysql://u:hunter2@a,b/d", "several hosts" },
        { "mysql://h/d", "no user" },
        { "mysql:u:hunter2@h", "//" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct err *err = rig_open_fails((struct db_config){ cases[i][0] });

        assert_str_has(str_of(err->message), cases[i][1]);
        assert_false(str_contains(str_of(err->message), STR("hunter")));
    }
}

TEST(odd_passwords_work_pasted_or_encoded)
{
    const char *user = add_account("odd", "IDENTIFIED BY 'p@ss:/#?%é w'");

    open_as(rig_printf("%s:p@ss:/#?%%é w", user), "127.0.0.1", "");
    assert_string_equal(rig_query("SELECT 1"), "1");
    rig_open((struct db_config){
        rig_printf("mysql+pymysql://%s:p%%40ss%%3A%%2F%%23%%3F%%25%%C3%%A9%%20w@%s/%s", user,
                   mysql_admin.place, mysql_admin.database) });
    assert_string_equal(rig_query("SELECT 1"), "1");
    open_as(rig_printf("%s:hunter2", user), "127.0.0.1", "");
    assert_null(strstr(rig_fails("SELECT 1", ERR_UNAVAILABLE, "user name and password")->message,
                       "hunter2"));
}

TEST(failures_to_connect_name_their_cause)
{
    unsigned port;
    int fd = rig_bind(&port);

    rig_open((struct db_config){ rig_printf("mariadb://root@%s/nowhere", mysql_admin.place) });
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "database name");
    rig_open((struct db_config){ rig_printf("mysql://u@127.0.0.1:%u/d?connect_timeout=1", port) });
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "server is running");
    assert_int_equal(listen(fd, 1), 0);
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "did not answer within 1 s");
    close(fd);
}

TEST(a_policy_binds_the_address_that_is_reached)
{
    struct err err;
    struct address_policy *strict = address_policy_new(NULL, &err);
    struct address_policy *lenient = address_policy_new("127.0.0.1", &err);
    const char *by_name = rig_printf("mysql://root@localhost:%u", mysql_admin.port);
    const struct db_config refused[] = {
        { rig.url, .address_policy = strict },
        { rig_printf("%s?socket=%s/none", rig.url, rig.folder), .address_policy = lenient },
        { rig_printf("%s?ssl-key=%s/none", rig.url, rig.folder), .address_policy = lenient },
    };

    for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
        assert_null(db_open(&rig.loop, &refused[i], &err));
        assert_int_equal(err.code, ERR_FORBIDDEN);
    }
    rig_open((struct db_config){ by_name, .address_policy = strict });
    rig_fails("SELECT 1", ERR_FORBIDDEN, "localhost");
    rig_open((struct db_config){ by_name, .address_policy = lenient });
    assert_string_equal(rig_query("SELECT 1"), "1");
    reopen(NULL);
    address_policy_free(strict);
    address_policy_free(lenient);
}

TEST(a_unix_socket_can_be_used)
{
    open_as("root", "", rig_printf("?unix_socket=%s", rig_admin("SELECT @@socket")));
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(certificates_are_verified_as_far_as_asked)
{
    const char *own = rig_printf("?ssl_ca=%s", getenv("ASSAY_TEST_MYSQL_CA"));
    const char *with_name = rig_printf("%s&ssl-mode=VERIFY_IDENTITY", own);

    assert_false(uses_tls());
    open_as("root", "127.0.0.1", "?ssl-mode=REQUIRED");
    assert_true(uses_tls());
    open_as("root", "127.0.0.1", own);
    assert_true(uses_tls());
    open_as("root", "localhost", with_name);
    assert_true(uses_tls());
    rig_query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) "
              "SELECT repeat('x', 1000) FROM n");
    assert_int_equal(rig.rows->row_count, 900);

    open_as("root", "127.0.0.1", with_name);
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "certificate");
    /* The same address, by a name that is neither the certificate's nor one that is let off. */
    open_as("root", "127.1", with_name);
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "SSL");
    open_as("root", "localhost", "?ssl-mode=VERIFY_IDENTITY");
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "certificate");
    /* A password is no substitute for an authority. */
    open_as(rig_printf("%s:secret", add_account("proof", "IDENTIFIED BY 'secret'")), "localhost",
            "?ssl-mode=VERIFY_IDENTITY");
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "certificate");
    open_as("root", "localhost", "?ssl-mode=VERIFY_CA&ssl-ca=/etc/ssl/certs/ca-certificates.crt");
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "certificate");
    open_as(add_account("tls", "REQUIRE SSL"), "127.0.0.1", "");
    assert_true(uses_tls());
}

TEST(nothing_is_sent_to_a_server_without_the_required_tls)
{
    /* Protocol 10, with the 4.1 log-in and no TLS among its flags. */
    static const char greeting[] = "\x34\0\0\0\x0a"
                                   "8.0.0\0"
                                   "\1\0\0\0"
                                   "saltsalt\0"
                                   "\x00\x82"
                                   "\x2d\2\0\0\0\0"
                                   "\0\0\0\0\0\0\0\0\0\0"
                                   "saltsaltsalt";
    struct rig_call call;
    unsigned port;
    int listener = rig_bind(&port);
    char byte;

    assert_int_equal(listen(listener, 1), 0);
    rig_open(
        (struct db_config){ rig_printf("mysql://u:p@127.0.0.1:%u/d?ssl-mode=REQUIRED", port) });
    rig_start(&call, rig_request("SELECT 1"));

    int client = accept(listener, NULL, NULL);
    assert_int_equal(write(client, greeting, sizeof(greeting)), sizeof(greeting));
    assert_int_equal(rig_wait(&call), ERR_UNAVAILABLE);
    assert_str_has(str_of(call.err.message), "does not offer TLS");
    assert_true(read(client, &byte, 1) <= 0);
    close(client);
    close(listener);
}

TEST(every_type_keeps_its_value)
{
    rig_admin(
        "CREATE TABLE kinds (u bigint unsigned, d decimal(40, 10), b bit(10), z int(5) zerofill,"
        " y varbinary(4), t datetime(6), s time, e enum('a', 'b'), l varchar(9) CHARSET latin1);"
        "INSERT INTO kinds VALUES (18446744073709551615, 123456789012345678901234567890.1, 49,"
        " 7, x'00ff', '2024-02-29 01:02:03.000004', '-100:00:01', 'b', 'Zoë')");
    assert_string_equal(
        rig_query("SELECT * FROM kinds"),
        "18446744073709551615|123456789012345678901234567890.1000000000|49|7|\\x00ff|"
        "2024-02-29 01:02:03.000004|-100:00:01|b|Zoë");
    assert_string_equal(
        rig_columns(),
        "u:bigint:number,d:decimal:number,b:bit:number,z:int:number,y:varbinary:text,"
        "t:datetime:date,s:time:text,e:char:text,l:varchar:text");
    assert_string_equal(
        rig_query("SELECT max(b), min(b) + 0, coalesce(b, b) FROM kinds GROUP BY b"), "49|49|49");
    assert_string_equal(rig_query("SELECT b FROM kinds UNION SELECT b FROM kinds"), "49");
    assert_string_equal(rig_query("SELECT x FROM (SELECT DISTINCT b AS x FROM kinds) s"), "49");
    assert_string_equal(rig_query("SELECT (SELECT b FROM kinds)"), "49");
}

TEST(a_float_that_the_server_rounds_has_a_warning)
{
    static const char *const cases[][2] = {
        { "19.99", "" },           { "0.00012", "" },       { "-1500", "" },
        { "12345.67", "12345.7" }, { "10000.04", "10000" }, { "0.1234567", "0.123457" },
        { "1234567", "1234570" },
    };

    rig_admin("CREATE TABLE floats (f float, fixed float(10, 2))");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        rig_admin(rig_printf("DELETE FROM floats; INSERT INTO floats VALUES (%s, 12345.67)",
                             cases[i][0]));
        assert_string_equal(rig_query("SELECT f, fixed FROM floats"),
                            rig_printf("%s|12345.67", cases[i][cases[i][1][0] != '\0']));
        assert_int_equal(rig.rows->warning_count, cases[i][1][0] != '\0');
    }
    assert_str_has(rig.rows->warnings[0], "CAST(… AS DOUBLE)");
    assert_string_equal(rig_query("SELECT CAST(f AS DOUBLE) FROM floats"), "1234567");
    assert_int_equal(rig.rows->warning_count, 0);
}

TEST(warnings_come_with_the_rows)
{
    assert_string_equal(rig_query("SELECT 1 / 0, 2 / 0, '7up' + 1"), "NULL|NULL|8");
    assert_int_equal(rig.rows->warning_count, 2);
    assert_str(rig.rows->warnings[0], "Division by 0");
    rig_query("SELECT 1");
    assert_int_equal(rig.rows->warning_count, 0);
}

TEST(the_servers_own_cuts_are_lifted)
{
    assert_string_equal(
        rig_query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n"
                  " WHERE i < 3000) SELECT count(*), length(group_concat('x')) FROM n"),
        "3000|5999");
}

TEST(root_cannot_write)
{
    rig_admin("CREATE TABLE kept (id int)");
    rig_fails("INSERT INTO kept VALUES (1)", ERR_SQL, "READ ONLY");
    rig_fails("DROP TABLE kept", ERR_SQL, "READ ONLY");
    rig_fails("SELECT 1; DROP TABLE kept", ERR_SQL, "syntax error");
    assert_string_equal(rig_admin("SELECT count(*) FROM kept"), "0");
}

TEST(nothing_carries_over_to_the_next_query)
{
    const char *connection = rig_query("SELECT connection_id()");

    rig_query("SELECT @kept := 1, get_lock(database(), 0), last_insert_id(7)");
    assert_string_equal(rig_admin("SELECT is_free_lock(database())"), "1");
    rig_query("SET SESSION TRANSACTION READ WRITE");
    assert_string_equal(rig_query("SELECT @kept, last_insert_id(), 'é'"), "NULL|0|é");
    rig_fails("CREATE TABLE made (id int)", ERR_SQL, "READ ONLY");
    assert_string_equal(rig_query("SELECT connection_id()"), connection);
}

TEST(a_connection_that_the_server_closed_is_replaced)
{
    for (int turns = 0; turns < 3; turns++) {
        const char *connection = rig_query("SELECT connection_id()");

        rig_admin(rig_printf("KILL %s", connection));
        rig_admin_until(
            rig_printf("SELECT count(*) FROM information_schema.processlist WHERE id = %s",
                       connection),
            "0");
        for (int i = 0; i < turns; i++)
            rig_pause();
        assert_string_not_equal(rig_query("SELECT connection_id()"), connection);
    }
}

TEST(cancelling_ends_the_query_in_the_server)
{
    const char *running = "SELECT count(*) FROM information_schema.processlist"
                          " WHERE db = database() AND info REGEXP '[b]enchmark'";
    struct db_request *request =
        rig_request("\n SELECT benchmark(100000000000, crc32(rand())) /* é */ ;");
    struct rig_call call;

    open_as(add_account("reader", ""), "localhost", "?ssl-mode=REQUIRED");
    request->limits.timeout_ms = 0;
    rig_start(&call, request);
    rig_admin_until(running, "1");
    db_cancel(call.op);
    assert_int_equal(rig_wait(&call), ERR_CANCELLED);
    rig_admin_until(running, "0");
}

/* As after a restart, when the number of a lost session has been given out again. */
TEST(cancelling_spares_a_session_that_runs_something_else)
{
    struct my_connection stranger = { mysql_admin.connection, .ip = "127.0.0.1" };
    const char *id = rig_admin("SELECT connection_id()");
    struct my_address address;
    struct err err;

    assert_true(my_address_parse(&rig.arena, str_of(strchr(rig.url, '/')), NULL, &address, &err));
    my_dial_kill(&rig.loop, &address, &stranger, STR("SELECT 'é'"));
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    assert_string_equal(rig_admin("SELECT connection_id()"), id);
}

TEST(an_explicit_limit_does_not_lift_the_row_limit)
{
    rig_query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)"
              " SELECT a.i FROM n a, n b, n c LIMIT 1000000000");
    assert_int_equal(rig.rows->row_count, 1000);
    assert_int_equal(rig.rows->cut, DB_CUT_AT_ROWS);
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(a_zone_that_the_server_lacks_is_an_error)
{
    rig_open((struct db_config){ rig.url, .time_zone = "Europe/Nowhere" });
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "mysql_tzinfo_to_sql");
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "mysql_tzinfo_to_sql");
    rig_open((struct db_config){ rig.url, .time_zone = "UTC" });
    assert_string_equal(rig_describe(DB_DESCRIBE_TIME_ZONE), "UTC");
}

TEST(rights_beyond_reading_are_reported)
{
    const char *user = add_account("rights", "");

    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "is a superuser");
    open_as(user, "127.0.0.1", "");
    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "NULL");
    rig_admin(rig_printf("CREATE ROLE %s_r; GRANT DELETE ON %s.* TO %s_r; GRANT %s_r TO %s;"
                         "SET DEFAULT ROLE %s_r %s %s",
                         user, mysql_admin.database, user, user, user, user,
                         mysql_admin.is_mariadb ? "FOR" : "TO", user));
    open_as(user, "127.0.0.1", "");
    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "can write to tables");
    rig_admin(rig_printf("GRANT FILE ON *.* TO %s", user));
    assert_string_equal(rig_describe(DB_DESCRIBE_EXCESS_RIGHTS), "can reach the server's files");
    assert_int_equal(my_excess_of_grant(STR("GRANT SELECT (a, FILE) ON `d`.`t` TO `u`@`%`")),
                     MY_EXCESS_NONE);
}

TEST(a_dropped_database_fails_the_description)
{
    const char *name = rig_printf("%s_gone", mysql_admin.database);
    struct rig_call call = { 0 };

    rig_admin(rig_printf("CREATE DATABASE %s", name));
    rig_open((struct db_config){ rig_printf("mysql://root@%s/%s", mysql_admin.place, name) });
    assert_string_equal(rig_describe(DB_DESCRIBE_DEFAULT_SCHEMA), name);
    rig_admin(rig_printf("DROP DATABASE %s", name));
    call.op = db_describe(rig.db, rig_on_done, &call);
    assert_int_equal(rig_wait(&call), ERR_UNAVAILABLE);
    assert_str_has(str_of(call.err.message), "Unknown database");
    rig_admin(rig_printf("CREATE DATABASE %s", name));
    assert_string_equal(rig_describe(DB_DESCRIBE_DEFAULT_SCHEMA), name);
    rig_admin(rig_printf("DROP DATABASE %s", name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tls_modes_are_read_in_every_spelling),
        cmocka_unit_test(a_bad_url_is_explained_without_its_password),
        cmocka_unit_test(odd_passwords_work_pasted_or_encoded),
        cmocka_unit_test(failures_to_connect_name_their_cause),
        cmocka_unit_test(a_policy_binds_the_address_that_is_reached),
        cmocka_unit_test(a_unix_socket_can_be_used),
        cmocka_unit_test_setup(certificates_are_verified_as_far_as_asked, reopen),
        cmocka_unit_test(nothing_is_sent_to_a_server_without_the_required_tls),
        cmocka_unit_test_setup(every_type_keeps_its_value, reopen),
        cmocka_unit_test_setup(a_float_that_the_server_rounds_has_a_warning, reopen),
        cmocka_unit_test_setup(warnings_come_with_the_rows, reopen),
        cmocka_unit_test_setup(the_servers_own_cuts_are_lifted, reopen),
        cmocka_unit_test_setup(root_cannot_write, reopen),
        cmocka_unit_test_setup(nothing_carries_over_to_the_next_query, reopen),
        cmocka_unit_test_setup(a_connection_that_the_server_closed_is_replaced, reopen),
        cmocka_unit_test(cancelling_ends_the_query_in_the_server),
        cmocka_unit_test_setup(cancelling_spares_a_session_that_runs_something_else, reopen),
        cmocka_unit_test_setup(an_explicit_limit_does_not_lift_the_row_limit, reopen),
        cmocka_unit_test(a_zone_that_the_server_lacks_is_an_error),
        cmocka_unit_test_setup(rights_beyond_reading_are_reported, reopen),
        cmocka_unit_test(a_dropped_database_fails_the_description),
    };

    if (!getenv("ASSAY_TEST_MYSQL"))
        return TEST_SKIPPED;
    return cmocka_run_group_tests(tests, rig_with_mysql, rig_tear_down);
}
