#include <sodium.h>

#include "agent/auth/rate.h"
#include "tests/unit/test.h"

#define START_MS 1000

static unsigned take(struct rates *rates, const char *key, unsigned per_minute, uint64_t after_ms)
{
    return rates_take(rates, &(struct allowance){ str_of(key), per_minute }, 1,
                      START_MS + after_ms);
}

TEST(an_allowance_is_used_at_once_and_regained_evenly)
{
    struct rates *rates = rates_new();

    for (int i = 0; i < 6; i++)
        assert_int_equal(take(rates, "ada", 6, 0), 0);
    assert_int_equal(take(rates, "ada", 6, 0), 10);
    assert_int_equal(take(rates, "bob", 6, 0), 0);
    assert_int_equal(take(rates, "ada", 6, 9999), 1);
    assert_int_equal(take(rates, "ada", 6, 10000), 0);
    assert_int_equal(take(rates, "ada", 6, 10000), 10);
    rates_free(rates);
}

TEST(an_idle_hour_saves_up_only_a_minute)
{
    struct rates *rates = rates_new();

    assert_int_equal(take(rates, "ada", 1, 0), 0);
    assert_int_equal(take(rates, "ada", 1, 3600000), 0);
    assert_int_equal(take(rates, "ada", 1, 3600000), 60);
    rates_free(rates);
}

TEST(a_refusal_takes_from_no_allowance)
{
    struct rates *rates = rates_new();
    struct allowance both[] = { { STR("wide"), 2 }, { STR("narrow"), 1 } };

    assert_int_equal(rates_take(rates, both, 2, START_MS), 0);
    assert_int_equal(rates_take(rates, both, 2, START_MS), 60);
    assert_int_equal(take(rates, "wide", 2, 0), 0);
    rates_give_back(rates, both, 2);
    assert_int_equal(rates_take(rates, both, 2, START_MS), 0);
    rates_free(rates);
}

TEST(a_flood_of_other_keys_frees_no_throttled_one)
{
    struct rates *rates = rates_new();

    for (int i = 0; i < 5; i++)
        assert_int_equal(take(rates, "ada", 5, 0), 0);
    for (uint32_t i = 0; i < 100000; i++) {
        struct allowance other = { { (const char *)&i, sizeof(i) }, 5 };

        assert_int_equal(rates_take(rates, &other, 1, START_MS), 0);
    }
    assert_int_equal(take(rates, "ada", 5, 0), 12);
    rates_free(rates);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_allowance_is_used_at_once_and_regained_evenly),
        cmocka_unit_test(an_idle_hour_saves_up_only_a_minute),
        cmocka_unit_test(a_refusal_takes_from_no_allowance),
        cmocka_unit_test(a_flood_of_other_keys_frees_no_throttled_one),
    };

    return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
