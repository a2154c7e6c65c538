/* The store's queue, shared commits and topics, on SQLite and, where there is one, PostgreSQL. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>
#include <libpq-fe.h>

#include "agent/store/topics.h"

struct fixture {
    uv_loop_t loop;
    struct arena arena;
    const char *url;
    struct store *store;
    size_t unfinished;
    atomic_bool is_full; /* Waiting jobs fail as on a full disk. */
    size_t codes[ERR_INTERNAL + 1];
    struct str cell; /* The first that the latest job fetched. */
};

struct test_job {
    struct store_job job;
    const char *sql;
    struct str param;
    unsigned bytes;
    const char *topic;
    const struct db_rows *rows;
};

#define INSERT "INSERT INTO topics VALUES ($1, 1)"
#define NAMES_LEFT "SELECT count(*) FROM topics"

static bool run(struct store_job *job, struct db_blocking *db)
{
    struct test_job *op = (struct test_job *)job;

    if (op->topic && !store_announce(job, db, op->topic))
        return false;
    if (job->may_wait && ((struct fixture *)job->ctx)->is_full)
        return err_set(&job->err, ERR_UNAVAILABLE, "the disk is full");
    if (job->may_wait)
        return store_execute(job, db, op->sql, &op->param);
    op->rows = store_query_bytes(job, db, op->sql, &op->param, op->bytes);
    return op->rows != NULL;
}

static void finish(struct store_job *job, const struct err *err)
{
    struct fixture *fixture = job->ctx;
    const struct db_rows *rows = ((struct test_job *)job)->rows;

    fixture->unfinished--;
    fixture->codes[err ? err->code : ERR_NONE]++;
    if (!err && rows && rows->row_count)
        fixture->cell = arena_copy(&fixture->arena, rows->cells[0]);
}

static void submit(struct fixture *fixture, struct test_job given)
{
    struct test_job *op = NEW(struct test_job);

    *op = given;
    op->job.writes = true;
    op->job.run = run;
    op->job.finish = finish;
    op->job.ctx = fixture;
    fixture->unfinished++;
    store_submit(fixture->store, &op->job);
}

static void settle(struct fixture *fixture)
{
    while (fixture->unfinished)
        uv_run(&fixture->loop, UV_RUN_ONCE);
}

static const char *query(struct fixture *fixture, const char *sql)
{
    submit(fixture, (struct test_job){ .sql = sql });
    settle(fixture);
    return fixture->cell.ptr;
}

static struct store *open_store(struct fixture *fixture)
{
    struct err err;
    struct store *store = store_open(&fixture->loop, fixture->url, &err);

    if (!store)
        fail_msg("%s", err.message);
    return store;
}

static void waiting_insert(struct fixture *fixture, const char *name)
{
    submit(fixture,
           (struct test_job){ .job.may_wait = true, .sql = INSERT, .param = str_of(name) });
}

static void one_failure_spares_the_rest_of_its_group(void **state)
{
    struct fixture *fixture = *state;

    waiting_insert(fixture, "a");
    waiting_insert(fixture, "a");
    waiting_insert(fixture, "b");
    submit(fixture, (struct test_job){ .sql = INSERT, .param = STR("c") });
    waiting_insert(fixture, "d");
    submit(fixture, (struct test_job){ .sql = INSERT, .param = STR("d") });
    settle(fixture);

    assert_int_equal(fixture->codes[ERR_NONE], 4);
    assert_int_equal(fixture->codes[ERR_INTERNAL], 2);
    assert_string_equal(query(fixture, NAMES_LEFT), "4");
}

static void waiting_jobs_commit_by_themselves_and_at_closing(void **state)
{
    struct fixture *fixture = *state;

    waiting_insert(fixture, "a");
    settle(fixture);
    waiting_insert(fixture, "b");
    store_close(fixture->store);
    assert_int_equal(fixture->unfinished, 0);

    fixture->store = open_store(fixture);
    assert_string_equal(query(fixture, NAMES_LEFT), "2");
}

static void a_full_queue_refuses_all_but_essential_jobs(void **state)
{
    struct fixture *fixture = *state;

    for (int i = 0; i < 20000; i++)
        waiting_insert(fixture, arena_printf(&fixture->arena, "%d", i).ptr);
    submit(fixture, (struct test_job){ .sql = INSERT, .param = STR("new work") });
    submit(fixture,
           (struct test_job){ .job.is_essential = true, .sql = INSERT, .param = STR("an answer") });
    settle(fixture);

    assert_int_equal(fixture->codes[ERR_BUSY], 1);
    assert_string_equal(query(fixture, "SELECT name FROM topics WHERE name > 'a'"), "an answer");
    assert_string_equal(query(fixture, NAMES_LEFT), "20001");
}

static void jobs_that_wait_out_an_outage_keep_no_others_out(void **state)
{
    struct fixture *fixture = *state;
    const size_t backlog = 17000;

    fixture->is_full = true;
    for (size_t i = 0; i < backlog; i++)
        waiting_insert(fixture, arena_printf(&fixture->arena, "%zu", i).ptr);
    /* The first is behind them all, so they have failed once by the time of the second. */
    for (int i = 0; i < 2; i++) {
        submit(fixture, (struct test_job){ .job.is_essential = i == 0, .sql = NAMES_LEFT });
        while (fixture->unfinished > backlog)
            uv_run(&fixture->loop, UV_RUN_ONCE);
    }
    fixture->is_full = false;
    assert_int_equal(fixture->codes[ERR_BUSY], 0);

    settle(fixture);
    assert_string_equal(query(fixture, NAMES_LEFT), "17000");
}

static void any_bytes_come_back(void **state)
{
    struct fixture *fixture = *state;
    struct str odd = STR("a\0b\xff\xc3 \xF4\x8F\xBF\xBF"
                         "41 \\x00 é");

    submit(fixture, (struct test_job){ .sql = INSERT " RETURNING name", .param = odd });
    settle(fixture);
    assert_true(str_eq(fixture->cell, odd));

    fixture->cell = STR("");
    submit(fixture, (struct test_job){ .sql = "SELECT $1", .param = odd, .bytes = 1 });
    settle(fixture);
    assert_true(str_eq(fixture->cell, odd));
}

static void count_call(void *count)
{
    ++*(int *)count;
}

static void a_topic_reaches_this_process_and_another(void **state)
{
    struct fixture *fixture = *state;
    struct store *other = open_store(fixture);
    int here = 0, there = 0, unrelated = 0;
    struct store_watch *watches[] = { store_watch(fixture->store, "users", count_call, &here),
                                      store_watch(other, "users", count_call, &there),
                                      store_watch(other, "edits", count_call, &unrelated) };

    submit(fixture, (struct test_job){ .sql = "SELECT 1 FROM nowhere", .topic = "edits" });
    submit(fixture, (struct test_job){ .sql = "SELECT 1", .topic = "users" });
    settle(fixture);
    assert_int_equal(here, 1);
    while (!there)
        uv_run(&fixture->loop, UV_RUN_ONCE);
    assert_int_equal(unrelated, 0);

    for (size_t i = 0; i < ARRAY_LEN(watches); i++)
        store_unwatch(watches[i]);
    store_close(other);
}

static int set_up(void **state, const char *url)
{
    struct fixture *fixture = *state = NEW(struct fixture);

    uv_loop_init(&fixture->loop);
    fixture->url = arena_copy(&fixture->arena, str_of(url)).ptr;
    fixture->store = open_store(fixture);
    return 0;
}

static int set_up_sqlite(void **state)
{
    char url[] = "sqlite:/tmp/assay-store-XXXXXX";

    close(mkstemp(strchr(url, '/')));
    return set_up(state, url);
}

static const char *postgres_url;

static int set_up_postgres(void **state)
{
    const char *server = postgres_url;
    PGconn *conn = PQconnectdb(server);
    unsigned number = arc4random();
    char text[512];

    snprintf(text, sizeof(text), "CREATE DATABASE store_%u", number);
    PQclear(PQexec(conn, text));
    PQfinish(conn);
    snprintf(text, sizeof(text), "%.*s/store_%u", (int)(strrchr(server, '/') - server), server,
             number);
    return set_up(state, text);
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    store_close(fixture->store);
    uv_run(&fixture->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&fixture->loop), 0);
    if (str_starts(str_of(fixture->url), STR("sqlite:"))) {
        unlink(strchr(fixture->url, '/'));
        unlink(arena_printf(&fixture->arena, "%s-live", strchr(fixture->url, '/')).ptr);
    }
    arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

static int run_on(const char *engine, CMFixtureFunction set_up_engine)
{
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up_engine, tear_down)
        TEST(one_failure_spares_the_rest_of_its_group),
        TEST(waiting_jobs_commit_by_themselves_and_at_closing),
        TEST(a_full_queue_refuses_all_but_essential_jobs),
        TEST(jobs_that_wait_out_an_outage_keep_no_others_out),
        TEST(any_bytes_come_back),
        TEST(a_topic_reaches_this_process_and_another),
    };

    return cmocka_run_group_tests_name(engine, tests, NULL, NULL);
}

int main(void)
{
    int failures = run_on("SQLite", set_up_sqlite);

    postgres_url = getenv("ASSAY_TEST_POSTGRES");
    if (postgres_url)
        return failures + run_on("PostgreSQL", set_up_postgres);
    return failures ? failures : 77;
}
