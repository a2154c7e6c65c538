#include <poll.h>
#include <sys/wait.h>

#include "tests/unit/sandbox/rig.h"

/* The mock worker answers with its process id. */
static void open_mock(struct rig *rig, struct jail_config config, const char *greeting)
{
    config.program = "jail-mock-worker";
    rig_open(rig, &config, &(struct catalog_file){ STR("a"), str_of(greeting) }, 1);
}

static pid_t pid_in(struct outcome *outcome)
{
    assert_int_equal(rig_wait(outcome)->code, ERR_NONE);
    return (pid_t)strtol(outcome->output.out.ptr, NULL, 10);
}

static pid_t worker_of(struct rig *rig, const char *user)
{
    return pid_in(rig_start(rig, user, STR("pid")));
}

static void expect_error(struct outcome *outcome, enum err_code code, const char *part)
{
    assert_int_equal(rig_wait(outcome)->code, code);
    assert_str_has(outcome->message, part);
}

/* Returns once the pool has reaped it. */
static void await_end(struct rig *rig, pid_t worker)
{
    while (waitid(P_PID, (id_t)worker, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT) == 0)
        uv_run(&rig->loop, UV_RUN_ONCE);
}

static void cancel(struct outcome *outcome)
{
    jail_cancel(outcome->op);
    assert_false(outcome->done);
    expect_error(outcome, ERR_CANCELLED, "cancelled");
}

TEST(a_worker_serves_one_user_and_one_snapshot)
{
    struct rig rig;
    struct err err;

    open_mock(&rig, (struct jail_config){ 0 }, "");
    pid_t ann = worker_of(&rig, "ann"), bob = worker_of(&rig, "bob");
    assert_int_not_equal(ann, bob);
    assert_int_equal(worker_of(&rig, "ann"), ann);
    assert_int_equal(worker_of(&rig, "bob"), bob);
    assert_int_not_equal(worker_of(&rig, NULL), ann);

    snapshot_unref(rig.snapshot);
    rig.snapshot = snapshot_new(NULL, 0, &err);
    assert_int_not_equal(worker_of(&rig, "ann"), ann);
    rig_close(&rig);
}

TEST(a_full_pool_gives_up_an_idle_worker)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .max_workers = 1 }, "");
    pid_t ann = worker_of(&rig, "ann");
    assert_int_not_equal(worker_of(&rig, "bob"), ann);
    await_end(&rig, ann);
    rig_close(&rig);
}

TEST(a_crowd_is_served_without_sharing_workers)
{
    static const char *const users[] = { "ann", "bob", "cy", "di", "ed" };
    struct outcome *outcomes[100];
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .max_workers = 3 }, "");
    for (size_t i = 0; i < ARRAY_LEN(outcomes); i++)
        outcomes[i] = rig_start(&rig, users[i % ARRAY_LEN(users)], STR("pid"));
    for (size_t i = 0; i < ARRAY_LEN(outcomes); i++) {
        for (size_t j = 0; j < i; j++) {
            if ((i - j) % ARRAY_LEN(users))
                assert_int_not_equal(pid_in(outcomes[i]), pid_in(outcomes[j]));
        }
    }
    rig_close(&rig);
}

TEST(one_user_cannot_fill_the_pool)
{
    struct outcome *hung[4];
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .max_workers = 3, .timeout_ms = 600000 }, "");
    for (size_t i = 0; i < ARRAY_LEN(hung); i++)
        hung[i] = rig_start(&rig, "ann", STR("hang"));
    for (int i = 0; i < 20; i++)
        worker_of(&rig, arena_printf(&rig.arena, "user %d", i).ptr);
    for (size_t i = 0; i < ARRAY_LEN(hung); i++)
        cancel(hung[i]);
    rig_close(&rig);
}

TEST(the_queue_is_bounded)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .max_workers = 1, .max_waiting = 1 }, "");
    worker_of(&rig, "ann");
    struct outcome *running = rig_start(&rig, "ann", STR("hang"));
    struct outcome *waiting = rig_start(&rig, "bob", STR("pid"));
    struct outcome *refused = rig_start(&rig, "cy", STR("pid"));

    jail_cancel(refused->op);
    expect_error(refused, ERR_BUSY, "Try again");
    assert_false(waiting->done);
    cancel(running);
    assert_true(pid_in(waiting) > 0);
    rig_close(&rig);
}

TEST(idle_workers_retire)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .idle_ms = 1 }, "");
    pid_t first = worker_of(&rig, "ann");
    await_end(&rig, first);
    assert_int_not_equal(worker_of(&rig, "ann"), first);
    rig_close(&rig);
}

TEST(cancelling_works_in_every_state)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .max_workers = 1 }, "");
    /* While its worker starts. */
    cancel(rig_start(&rig, "ann", STR("hang")));

    /* Behind another command, and then while running. */
    pid_t worker = worker_of(&rig, "ann");
    struct outcome *running = rig_start(&rig, "ann", STR("hang"));
    cancel(rig_start(&rig, "ann", STR("pid")));
    assert_false(running->done);
    jail_cancel(running->op);
    cancel(running);
    await_end(&rig, worker);

    /* With its reply on the way, which the next command must not be given. */
    worker = worker_of(&rig, "ann");
    cancel(rig_start(&rig, "ann", STR("pid")));
    assert_int_not_equal(worker_of(&rig, "ann"), worker);

    /* And the jail closes with a worker still starting. */
    cancel(rig_start(&rig, "bob", STR("pid")));
    rig_close(&rig);
}

TEST(a_slow_command_is_killed)
{
    struct str blanks = { memset(mem_zalloc(8 * MIB), ' ', 8 * MIB), 8 * MIB };
    struct rig rig;

    rig_open(&rig, &(struct jail_config){ .timeout_ms = 500 },
             &(struct catalog_file){ STR("a"), blanks }, 1);
    expect_error(rig_start(&rig, "ann", STR("wc -w a{,,,,,,,,,}{,,,,,,,,,}{,,,,,,,,,}{,,,,,,,,,}")),
                 ERR_TIMEOUT, "more than 0.5 s");
    assert_str(rig_run(&rig, "ls").out, "a\n");
    rig_close(&rig);
    free((char *)blanks.ptr);
}

TEST(a_dead_worker_is_replaced)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ 0 }, "");
    expect_error(rig_start(&rig, "ann", STR("exit")), ERR_INTERNAL, "exited with status 3");

    pid_t idle = worker_of(&rig, "ann");
    kill(idle, SIGKILL);
    await_end(&rig, idle);
    assert_int_not_equal(worker_of(&rig, "ann"), idle);
    rig_close(&rig);
}

TEST(replies_are_distrusted)
{
    static const char *const lies[] = {
        "long", "status", "bytes", "lines", "short", "null", "extra"
    };
    struct rig rig;

    open_mock(&rig, (struct jail_config){ 0 }, "");
    rig.max_output = 20;
    for (size_t i = 0; i < ARRAY_LEN(lies); i++) {
        pid_t liar = worker_of(&rig, "ann");

        expect_error(rig_start(&rig, "ann", str_of(lies[i])), ERR_INTERNAL, "malformed reply");
        await_end(&rig, liar);
    }
    expect_error(rig_start(&rig, "ann", STR("huge")), ERR_INTERNAL, "size limit");
    await_end(&rig, pid_in(rig_start(&rig, "ann", STR("twice"))));
    rig_close(&rig);
}

static void expect_no_start(const char *greeting, bool strict, const char *part)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .strict = strict }, greeting);
    struct outcome *first = rig_start(&rig, "ann", STR("pid"));
    expect_error(rig_start(&rig, "ann", STR("pid")), ERR_INTERNAL, part);
    expect_error(first, ERR_INTERNAL, part);
    rig_close(&rig);
}

TEST(a_worker_that_is_not_confined_gets_no_command)
{
    expect_no_start("die", false, "assay doctor");
    expect_no_start("mumble", false, "malformed greeting");
    expect_no_start("no seccomp", false, "seccomp");
    expect_no_start("no namespaces", true, "denies it user namespaces");
}

TEST(missing_layers_are_reported)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ 0 }, "no namespaces");
    struct jail_features features = rig_run(&rig, "").features;
    assert_true(features.seccomp && features.landlock && !features.namespaces);
    rig_close(&rig);
}

TEST(a_missing_program_is_named)
{
    struct rig rig;

    rig_open(&rig, &(struct jail_config){ .program = "absent-worker" }, NULL, 0);
    expect_error(rig_start(&rig, "ann", STR("ls")), ERR_INTERNAL, "absent-worker is missing");
    rig_close(&rig);
}

static void close_jail(void *ctx, const struct jail_output *output, const struct err *err)
{
    struct rig *rig = ctx;

    assert_null(err);
    jail_close(rig->jail);
    rig->jail = NULL;
    assert_str(output->out, "/catalog\n");
}

TEST(the_last_callback_may_close_the_jail)
{
    struct rig rig;

    rig_open(&rig, &(struct jail_config){ 0 }, NULL, 0);
    jail_run(rig.jail, &(struct jail_request){ rig.snapshot, STR("ann"), STR("pwd"), SIZE_MAX },
             close_jail, &rig);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    assert_null(rig.jail);
    rig_close(&rig);
}

TEST(a_loop_that_stood_still_does_not_time_a_worker_out)
{
    struct rig rig;

    open_mock(&rig, (struct jail_config){ .timeout_ms = 1 }, "");
    struct outcome *outcome = rig_start(&rig, "ann", STR("pid"));
    /* The loop turns only while there is something to read, and each time after the limit. */
    while (!outcome->done) {
        uv_run(&rig.loop, UV_RUN_NOWAIT);
        if (!outcome->done)
            poll(&(struct pollfd){ uv_backend_fd(&rig.loop), POLLIN }, 1, -1);
        uv_sleep(5);
    }
    assert_int_equal(outcome->code, ERR_NONE);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_serves_one_user_and_one_snapshot),
        cmocka_unit_test(a_full_pool_gives_up_an_idle_worker),
        cmocka_unit_test(a_crowd_is_served_without_sharing_workers),
        cmocka_unit_test(one_user_cannot_fill_the_pool),
        cmocka_unit_test(the_queue_is_bounded),
        cmocka_unit_test(idle_workers_retire),
        cmocka_unit_test(cancelling_works_in_every_state),
        cmocka_unit_test(a_slow_command_is_killed),
        cmocka_unit_test(a_dead_worker_is_replaced),
        cmocka_unit_test(replies_are_distrusted),
        cmocka_unit_test(a_worker_that_is_not_confined_gets_no_command),
        cmocka_unit_test(missing_layers_are_reported),
        cmocka_unit_test(a_missing_program_is_named),
        cmocka_unit_test(the_last_callback_may_close_the_jail),
        cmocka_unit_test(a_loop_that_stood_still_does_not_time_a_worker_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
