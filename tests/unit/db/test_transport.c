/* TLS and Unix sockets, against a server of this test's own. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/db/rig.h"

#define USES_TLS "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"

static pid_t server;
static unsigned port;

static const char *socket_url(void)
{
    return rig_printf("postgres:///postgres?host=%s&port=%u&user=postgres", rig.folder, port);
}

static int start_server(void **state)
{
    rig_with_nothing(state);
    close(rig_bind(&port));

    const char *argv[] = { "tests/unit/db/tls-server", rig.folder, rig_printf("%u", port), NULL };
    assert_int_equal(posix_spawn(&server, argv[0], NULL, NULL, (char **)argv, environ), 0);
    while (PQping(socket_url()) != PQPING_OK) {
        if (waitpid(server, NULL, WNOHANG))
            fail_msg("%s", rig_read_file(rig_printf("%s/log", rig.folder)));
        rig_pause();
    }
    return 0;
}

static int stop_server(void **state)
{
    kill(server, SIGQUIT);
    waitpid(server, NULL, 0);
    return rig_tear_down(state);
}

static void open_verified(const char *host)
{
    rig_open((struct db_config){ rig_printf(
        "postgres://postgres@%s:%u/postgres?sslmode=verify-full&sslrootcert=%s/server.crt", host,
        port, rig.folder) });
}

static void assert_results_are_bounded(void)
{
    rig_query("SELECT repeat('x', 20000) FROM generate_series(1, 50)");
    assert_int_equal(rig.rows->row_count, 50);
    rig_fails("SELECT repeat('x', 20000000)::int", ERR_TOO_LARGE, "limit");
}

TEST(tls_is_used_where_offered)
{
    const char *url = rig_printf("postgres://postgres@127.0.0.1:%u/postgres", port);

    rig_open((struct db_config){ url });
    assert_string_equal(rig_query(USES_TLS), "true");
    rig_open((struct db_config){ rig_printf("%s?sslmode=disable", url) });
    assert_string_equal(rig_query(USES_TLS), "false");
}

TEST(the_certificate_must_match_the_host_name)
{
    open_verified("localhost");
    assert_string_equal(rig_query(USES_TLS), "true");
    assert_results_are_bounded();
    open_verified("127.0.0.1");
    assert_str_has(str_of(rig_fails("SELECT 1", ERR_UNAVAILABLE, "does not match")->hint),
                   "sslrootcert");
}

TEST(a_unix_socket_works)
{
    rig_open((struct db_config){ socket_url() });
    assert_string_equal(rig_query("SELECT inet_server_addr()"), "NULL");
    assert_results_are_bounded();
}

/* When one backend dies, the server ends all the others and recovers. */
TEST(a_crash_and_restart_fail_only_the_queries_meanwhile)
{
    struct rig_call call;

    open_verified("localhost");

    pid_t backend = (pid_t)strtol(rig_query("SELECT pg_backend_pid()"), NULL, 10);
    rig_start(&call, rig_request(RIG_ENDLESS));
    while (!strcmp(rig_query("SELECT count(*) FROM pg_stat_activity WHERE query ~ 'AS [e]ndless'"),
                   "0"))
        rig_pause();
    kill(backend, SIGKILL);
    while (rig_wait(&call) != ERR_NONE) {
        assert_int_equal(call.err.code, ERR_UNAVAILABLE);
        rig_pause();
        rig_start(&call, rig_request("SELECT 1"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tls_is_used_where_offered),
        cmocka_unit_test(the_certificate_must_match_the_host_name),
        cmocka_unit_test(a_unix_socket_works),
        cmocka_unit_test(a_crash_and_restart_fail_only_the_queries_meanwhile),
    };

    /* What sets it also puts the server's programs on the PATH. */
    if (!getenv("ASSAY_TEST_POSTGRES"))
        return TEST_SKIPPED;
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
