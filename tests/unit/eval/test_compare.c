#include "agent/eval/compare.h"
#include "agent/eval/wording.h"
#include "base/buf.h"
#include "tests/unit/test.h"

/* Rows end in semicolons and cells in commas. A tilde is NULL. */
static struct db_rows *rows_of(const char *text)
{
    struct db_rows *rows = db_rows_new();
    struct str rest = str_of(text), row, cell;
    size_t count = 0;

    for (; str_next(&rest, ';', &row); rows->row_count++) {
        while (str_next(&row, ',', &cell))
            *ARENA_PUSH(&rows->arena, rows->cells, count) =
                str_is(cell, "~") ? (struct str){ 0 } : arena_copy(&rows->arena, cell);
    }
    rows->column_count = count ? count / rows->row_count : 1;
    return rows;
}

static void check(const char *gold_text, const char *result_text, bool is_ordered, bool expected)
{
    struct db_rows *gold = rows_of(gold_text), *result = rows_of(result_text);

    if (compare_results(gold, result, is_ordered) != expected)
        fail_msg("\"%s\" should %smatch \"%s\"", result_text, expected ? "" : "not ", gold_text);
    db_rows_unref(gold);
    db_rows_unref(result);
}

static void same(const char *gold, const char *result)
{
    check(gold, result, false, true);
}

static void differ(const char *gold, const char *result)
{
    check(gold, result, false, false);
}

TEST(columns_may_be_extra_and_anywhere)
{
    same("a,1;b,2", "2,x,b;1,y,a");
    same("1,2;2,3;3,1", "2,1;3,2;1,3");
    same("", "");
    differ("a,1;b,2", "a;b");
    differ("1,1", "1");
    differ("a,1;b,2", "a,2;b,1");
    differ("a", "");
}

TEST(long_identifiers_sort_by_every_digit)
{
    same("100000000000000000000001;100000000000000000000002",
         "100000000000000000000002;100000000000000000000001");
}

TEST(duplicates_count)
{
    differ("a;a;b", "a;b");
    differ("a;a;b", "a;b;b");
    differ("a,1;a,1;b,2;b,2", "a,1;a,2;b,1;b,2");
}

TEST(numbers_agree_within_rounding)
{
    same("3", "3.000");
    same("0", "0.0");
    same("4.3333333333333333", "4.33");
    same("4.3", "4.3333");
    same("-2.675", "-2.68");
    same("0.30000000000000004", "0.3");
    same("4.2666664", "4.26666665077209");
    same("1e-05", "0.00001000");
    same("a,1.001;b,1.004;c,2", "b,1.00;a,1.00;c,2.00");
    differ("3.4", "3");
    differ("4.33", "4.34");
    differ("0.04", "0.0");
    differ("0.25", "25");
    differ("10000000", "10000001");
    differ("1234567.89", "1234567.88");
    differ("123456789012345678901234", "123456789012345678901235");
}

TEST(other_values_are_exact)
{
    same("~;a", "a;~");
    same("2026-01-01", "2026-01-01 00:00:00+00");
    differ("2026-01-01", "2026-01-01 00:00:00.5");
    differ("~", "0");
    differ("007", "7");
    differ("Paris", "paris");
}

TEST(order_counts_where_asked_but_not_among_ties)
{
    check("a,3;b,1;c,2", "a,3;b,1;c,2", true, true);
    check("a,3;b,2", "b,2;a,3", true, false);
    check("a,3;b,2;c,2;d,~", "a,3;c,2;b,2;d,~", true, true);
    check("a,1;b,1", "b,1;a,1", true, false);
    check("1;2", "2,1;1,2", true, true);
}

TEST(a_truncated_result_never_matches)
{
    struct db_rows *whole = rows_of("1;2"), *cut = rows_of("1;2");

    cut->cut = DB_CUT_AT_ROWS;
    assert_false(compare_results(whole, cut, false));
    assert_false(compare_results(cut, whole, false));
    db_rows_unref(whole);
    db_rows_unref(cut);
}

TEST(many_equal_columns_end_the_search)
{
    same("~,~,~,~,~,~,~,~,~,~,~,~,~,~,~,~,1", "1,~,~,~,~,~,~,~,~,~,~,~,~,~,~,~,~");
    differ("~,~,~,~,~,~,~,~,~,~,~,~,~,~,~,~,1", "2,~,~,~,~,~,~,~,~,~,~,~,~,~,~,~,~");
}

TEST(wording)
{
    assert_true(
        wording_asks_for_order(STR("List the names, Sorted by age."), STR("SELECT 1 ORDER\nBY 1")));
    assert_true(
        wording_asks_for_order(STR("Rates from lowest to highest?"), STR("SELECT 1 ORDER\nBY 1")));
    assert_false(wording_asks_for_order(STR("What sort of order is the largest?"),
                                        STR("SELECT 1 ORDER\nBY 1")));
    assert_true(wording_declines(STR("The data can’t tell: no weather is recorded.")));
    assert_false(wording_declines(STR("Three customers cannot pay.")));
    assert_str(wording_first_sentence(STR(" It is 1.5. I cannot tell why.")), "It is 1.5.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_may_be_extra_and_anywhere),
        cmocka_unit_test(long_identifiers_sort_by_every_digit),
        cmocka_unit_test(duplicates_count),
        cmocka_unit_test(numbers_agree_within_rounding),
        cmocka_unit_test(other_values_are_exact),
        cmocka_unit_test(order_counts_where_asked_but_not_among_ties),
        cmocka_unit_test(a_truncated_result_never_matches),
        cmocka_unit_test(many_equal_columns_end_the_search),
        cmocka_unit_test(wording),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
