/* URLs that were entered at run time. Only the scratch server is ever connected to. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/net/address_policy.h"
#include "tests/unit/db/rig.h"

static struct address_policy *strict, *lenient;

static struct db_config entered(const struct address_policy *policy, const char *login,
                                const char *host)
{
    return (struct db_config){
        .url =
            rig_printf("postgres://%s@%s:%s/%s", login, host, PQport(rig.admin), PQdb(rig.admin)),
        .address_policy = policy,
    };
}

static void assert_not_opened(const char *url, const char *part)
{
    struct err err;

    assert_null(
        db_open(&rig.loop, &(struct db_config){ .url = url, .address_policy = lenient }, &err));
    assert_str_has(str_of(err.message), part);
}

TEST(a_host_is_judged_by_the_address_it_leads_to)
{
    assert_not_opened("postgres://u@0xa.1/db", "a private address");
    rig_open(entered(strict, "postgres", "localhost"));
    rig_fails("SELECT 1", ERR_FORBIDDEN, "a loopback address");
    rig_open(entered(lenient, "postgres", "localhost"));
    assert_string_equal(rig_query("SELECT 1"), "1");
}

TEST(sockets_and_local_files_are_refused)
{
    struct str rest = STR("passfile service sslkey sslcert sslrootcert sslcrl hostaddr"), option;

    while (str_next(&rest, ' ', &option))
        assert_not_opened(rig_printf("%s?%.*s=x", rig.url, STR_ARG(option)), "is not allowed");
    assert_not_opened("postgres://u@/db", "local sockets");
    assert_not_opened(rig_printf("%s?host=%s", rig.url, rig.folder), "local sockets");
    assert_not_opened(rig_printf("%s?host=127.0.0.1,@name", rig.url), "local sockets");
    assert_not_opened("postgres://127.0.0.1/db", "names no user");
}

TEST(a_remote_source_follows_the_policy_too)
{
    const char *port = PQport(rig.admin);

    assert_not_opened(rig_printf("mcp+http://127.0.0.1:%s/mcp", port), "HTTPS");
    assert_not_opened(rig_printf("mcp+https://u:p@127.0.0.1:%s/mcp", port), "credentials");
    rig_open((struct db_config){ rig_printf("mcp+https://localhost:%s/mcp", port),
                                 .address_policy = strict });
    rig_fails("SELECT 1", ERR_FORBIDDEN, "a loopback address");
}

static void assert_lent_only_if_trusted(const char *role, const char *variable, const char *value)
{
    setenv(variable, value, 1);
    rig_open(entered(NULL, role, "127.0.0.1"));
    assert_string_equal(rig_query("SELECT 1"), "1");
    rig_open(entered(lenient, role, "127.0.0.1"));
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "no password");
    unsetenv(variable);
}

static const char *write_private(const char *name, const char *text)
{
    const char *path = rig_printf("%s/%s", rig.folder, name);
    FILE *file = fopen(path, "w");

    fputs(text, file);
    fclose(file);
    chmod(path, 0600);
    return path;
}

TEST(the_operators_password_is_not_lent)
{
    const char *role = rig_printf("lent_%d", getpid());

    rig_admin(rig_printf("CREATE ROLE %s LOGIN PASSWORD 'pw' IN ROLE needs_password", role));
    assert_lent_only_if_trusted(role, "PGPASSWORD", "pw");
    setenv("PGSERVICEFILE", write_private("services", "[own]\npassword=pw\n"), 1);
    assert_lent_only_if_trusted(role, "PGSERVICE", "own");
    write_private(".pgpass", "*:*:*:*:pw\n");
    assert_lent_only_if_trusted(role, "HOME", rig.folder);

    setenv("PGOPTIONS", "-c assay.lent=yes", 1);
    rig_open(entered(lenient, rig_printf("%s:pw", role), "127.0.0.1"));
    assert_string_equal(rig_query("SELECT current_setting('assay.lent', true)"), "NULL");
    unsetenv("PGOPTIONS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_is_judged_by_the_address_it_leads_to),
        cmocka_unit_test(sockets_and_local_files_are_refused),
        cmocka_unit_test(a_remote_source_follows_the_policy_too),
        cmocka_unit_test(the_operators_password_is_not_lent),
    };
    struct err err;

    if (!getenv("ASSAY_TEST_POSTGRES"))
        return TEST_SKIPPED;
    strict = address_policy_new(NULL, &err);
    lenient = address_policy_new("127.0.0.0/8", &err);
    int failed = cmocka_run_group_tests(tests, rig_with_postgres, rig_tear_down);
    address_policy_free(strict);
    address_policy_free(lenient);
    return failed;
}
