#include <sodium.h>

#include "agent/auth/password.h"
#include "tests/unit/test.h"

struct tally {
    unsigned matched, wrong, busy;
};

static void count(void *ctx, struct str hash, const struct err *err)
{
    struct tally *tally = ctx;

    if (err)
        tally->busy += err->code == ERR_BUSY && err->retry_after_s;
    else if (hash.len)
        tally->matched++;
    else
        tally->wrong++;
}

TEST(checks_past_the_queue_are_shed_and_the_rest_are_right)
{
    char hash[crypto_pwhash_STRBYTES];
    struct tally tally = { 0 };
    uv_loop_t loop;

    assert_int_equal(
        crypto_pwhash_str(hash, "right", 5, crypto_pwhash_OPSLIMIT_MIN, crypto_pwhash_MEMLIMIT_MIN),
        0);
    uv_loop_init(&loop);

    struct hasher *hasher = hasher_new(&loop);
    password_check(hasher, STR(""), STR(""), count, &tally);
    password_check(hasher, STR("wrong"), str_of(hash), count, &tally);
    for (int i = 0; i < 98; i++)
        password_check(hasher, STR("right"), str_of(hash), count, &tally);
    assert_int_equal(tally.matched + tally.wrong + tally.busy, 0);
    uv_run(&loop, UV_RUN_DEFAULT);

    assert_int_equal(tally.wrong, 2);
    assert_int_equal(tally.matched, 62);
    assert_int_equal(tally.busy, 36);
    hasher_free(hasher);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_past_the_queue_are_shed_and_the_rest_are_right),
    };

    return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
