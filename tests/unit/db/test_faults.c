/* A server that hangs or goes away, at each stage. Every test ends with a query that works, and
 * with no more descriptors or threads than it began with. */
#include <dirent.h>

#include "tests/unit/db/relay.h"
#include "tests/unit/db/rig.h"

#define POOL_SIZE 2
#define MANY_ROWS                                                                   \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)" \
    " SELECT repeat('x', 1000) FROM n"

static size_t held_at_start;

static size_t count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    size_t count = 0;

    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

static size_t count_held(void)
{
    return count_entries("/proc/self/fd") + count_entries("/proc/self/task");
}

static void open_through_relay(const char *parameters)
{
    const char *place = strchr(rig.url, '@');

    rig_open((struct db_config){ rig_printf("%.*s@127.0.0.1:%u%s%s", (int)(place - rig.url),
                                            rig.url, relay.port, strchr(place, '/'), parameters),
                                 .pool_size = POOL_SIZE });
}

static int set_up(void **state)
{
    (void)state;
    /* The first query starts libuv's own threads. */
    rig_open((struct db_config){ rig.url });
    rig_query("SELECT 1");
    rig_open((struct db_config){ rig.url });
    relay_open(rig.admin ? (unsigned)strtoul(PQport(rig.admin), NULL, 10) : mysql_admin.port);
    open_through_relay("");
    held_at_start = count_held();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    relay.hangs_at_connect = false;
    relay.hangs_after = 0;
    assert_string_equal(rig_query("SELECT 'well'"), "well");
    open_through_relay("");
    while (count_held() > held_at_start) {
        relay_drop();
        rig_pause();
    }
    relay_close();
    return 0;
}

static void fill_pool(void)
{
    struct rig_call calls[POOL_SIZE];

    for (size_t i = 0; i < POOL_SIZE; i++)
        rig_start(&calls[i], rig_request("SELECT 1"));
    for (size_t i = 0; i < POOL_SIZE; i++)
        assert_int_equal(rig_wait(&calls[i]), ERR_NONE);
}

TEST(a_hang_at_connect_fails_all_that_wait_at_once)
{
    struct rig_call calls[4 * POOL_SIZE];

    relay.hangs_at_connect = true;
    open_through_relay("?connect_timeout=1");
    for (size_t i = 0; i < ARRAY_LEN(calls); i++)
        rig_start(&calls[i], rig_request("SELECT 1"));
    for (size_t i = 0; i < ARRAY_LEN(calls); i++) {
        assert_int_equal(rig_wait(&calls[i]), ERR_UNAVAILABLE);
        assert_str_has(str_of(calls[i].err.message), "did not answer within 1 s");
    }
    assert_int_equal(relay.accepted, POOL_SIZE);
    open_through_relay("");
}

/* One hangs before its first row and one among them. The requests to end them hang too. */
TEST(a_hang_in_a_query_is_a_timeout_that_names_the_database)
{
    struct db_request *early = rig_request(RIG_ENDLESS), *late = rig_request(MANY_ROWS);
    struct rig_call calls[2];

    early->limits.timeout_ms = late->limits.timeout_ms = 500;
    rig_query("SELECT 1");
    relay_silence();
    relay.hangs_after = 100 * KIB;
    rig_start(&calls[0], early);
    rig_start(&calls[1], late);
    while (!relay.has_hung)
        rig_pause();
    relay.hangs_at_connect = true;
    for (size_t i = 0; i < ARRAY_LEN(calls); i++) {
        assert_int_equal(rig_wait(&calls[i]), ERR_TIMEOUT);
        assert_str_has(str_of(calls[i].err.hint), "did not answer at all");
    }
}

TEST(a_cancel_does_not_wait_for_a_server_that_hangs)
{
    struct rig_call call;

    fill_pool();
    relay_silence();
    relay.hangs_at_connect = true;
    rig_start(&call, rig_request("SELECT 1"));
    db_cancel(call.op);
    assert_int_equal(rig_wait(&call), ERR_CANCELLED);
    open_through_relay("");
}

static void rest(void)
{
    uv_sleep(1100);
    uv_update_time(&rig.loop);
}

/* The statement on the sound one takes longer than a sign of life may. */
TEST(only_a_connection_that_died_unseen_is_replaced)
{
    const char *whoami = rig.admin ? "SELECT pg_backend_pid()" : "SELECT connection_id()";
    const char *pause = rig.admin ? "pg_sleep(2.1)" : "sleep(2.1)";
    const char *dead_id = rig_query(whoami);
    struct db *with_dead = rig.db;
    struct rig_call call = { 0 };

    relay_silence();
    rig.db = NULL;
    open_through_relay("");

    const char *sound_id = rig_query(whoami);
    rest();
    db_query(with_dead, rig_request(whoami), rig_on_done, &call);
    rig_query(rig_printf("%s, %s", whoami, pause));
    assert_str(db_cell(rig.rows, 0, 0), sound_id);
    assert_int_equal(rig_wait(&call), ERR_NONE);
    assert_string_not_equal(rig_cells(), dead_id);
    db_close(with_dead);
}

TEST(connections_that_were_closed_are_replaced)
{
    struct rig_call call;

    fill_pool();
    relay_drop();
    fill_pool();

    relay.hangs_after = 100 * KIB;
    rig_start(&call, rig_request(MANY_ROWS));
    while (!relay.has_hung)
        rig_pause();
    relay_drop();
    assert_int_equal(rig_wait(&call), ERR_UNAVAILABLE);
    assert_str_has(str_of(call.err.message), "was lost");
}

#define THROUGH_RELAY(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        THROUGH_RELAY(a_hang_at_connect_fails_all_that_wait_at_once),
        THROUGH_RELAY(a_hang_in_a_query_is_a_timeout_that_names_the_database),
        THROUGH_RELAY(a_cancel_does_not_wait_for_a_server_that_hangs),
        THROUGH_RELAY(only_a_connection_that_died_unseen_is_replaced),
        THROUGH_RELAY(connections_that_were_closed_are_replaced),
    };

    if (!getenv("ASSAY_TEST_POSTGRES") || !getenv("ASSAY_TEST_MYSQL"))
        return TEST_SKIPPED;
    return cmocka_run_group_tests_name("postgres", tests, rig_with_postgres, rig_tear_down) +
           cmocka_run_group_tests_name("mysql", tests, rig_with_mysql, rig_tear_down);
}
