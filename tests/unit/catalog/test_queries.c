#include "tests/unit/catalog/fixture.h"

static bool matches(const char *written, const char *asked)
{
    struct buf text = { 0 };

    buf_printf(&text, "sql: SELECT 1\nquestion: |\n  %s\n", written);

    struct catalog *catalog =
        load_files(FILES("tables/t.yaml", "name: t", "queries/q.yaml", buf_cstr(&text)));
    bool found = catalog_match_query(catalog, str_of(asked)) != NULL;
    catalog_unref(catalog);
    buf_free(&text);
    return found;
}

TEST(case_spacing_and_punctuation_do_not_matter)
{
    static const char *const pairs[][2] = {
        { "What's the revenue, by month?", "  WHAT’S the\trevenue -- by month!! " },
        { "Top 5 products", "top-5 products." },
        { "Größte Städte?", "GRÖSSTE STÄDTE" },
        { "café sales", "cafe\xCC\x81 sales" },
        { "每月收入是多少？", "每月 收入是多少" },
        { "Orders > 100", "orders>１００" },
    };

    for (size_t i = 0; i < ARRAY_LEN(pairs); i++) {
        if (!matches(pairs[i][0], pairs[i][1]))
            fail_msg("%s", pairs[i][1]);
    }
}

TEST(a_different_meaning_never_matches)
{
    static const char *const pairs[][2] = {
        { "Orders > 100", "Orders < 100" },
        { "Orders > 100", "Orders >= 100" },
        { "Below 5", "Below -5" },
        { "Above 1.5", "Above 15" },
        { "Above .5", "Above 5" },
        { "Stores 1 5", "Stores 15" },
        { "Up 10%", "Up 10" },
        { "Over $5", "Over €5" },
        { "x = 1", "x != 1" },
        { "Donors with O-", "Donors with O" },
        { "C# jobs", "C jobs" },
        { "Revenue by month", "Revenue by month in 2025" },
        { "Notable sales", "Not able sales" },
        { "每月收入", "每年收入" },
        { "Revenue", "" },
    };

    for (size_t i = 0; i < ARRAY_LEN(pairs); i++) {
        if (matches(pairs[i][0], pairs[i][1]))
            fail_msg("%s", pairs[i][1]);
    }
}

TEST(queries_keep_their_charts_and_order)
{
    struct catalog *catalog = load_files(FILES(
        "tables/t.yaml", "name: t", "queries/b.yaml",
        "question: Refunds by reason\nsql: SELECT 2\nalso_asked: List the tables\n"
        "chart: {chartType: metric, y: n}",
        "queries/a.yaml",
        "question: Revenue by month\nalso_asked: [Monthly sales]\nsql: SELECT 1\n"
        "chart: {chartType: bar, title: 'A \"B\"', x: m, y: [a, b], series: s, stacked: yes}"));
    const struct catalog_query *nearest[2];
    size_t count;
    const struct catalog_query *queries = catalog_queries(catalog, &count);

    assert_int_equal(count, 4);
    assert_str(queries[0].chart, "{\"chartType\":\"bar\",\"title\":\"A \\\"B\\\"\",\"x\":\"m\","
                                 "\"y\":[\"a\",\"b\"],\"series\":\"s\",\"stacked\":true}");
    assert_str(queries[1].chart,
               "{\"chartType\":\"metric\",\"title\":\"Refunds by reason\",\"y\":[\"n\"]}");
    assert_ptr_equal(catalog_match_query(catalog, STR("monthly sales")), &queries[0]);
    assert_ptr_equal(catalog_match_query(catalog, STR("list the tables")), &queries[1]);
    assert_true(catalog_match_query(catalog, STR("show tables"))->built_in);
    assert_int_equal(catalog_nearest_queries(catalog, STR("why refund?"), nearest, 2), 2);
    assert_ptr_equal(nearest[0], &queries[1]);
    assert_ptr_equal(nearest[1], &queries[0]);
    catalog_unref(catalog);
}

TEST(mistakes_name_their_file)
{
    assert_refused(FILES("tables/t.yaml", "name: t", "queries/q.yaml", "question: Why?"),
                   "queries/q.yaml:1:1: \"sql\" is missing");
    assert_refused(FILES("tables/t.yaml", "name: t", "queries/q.yaml",
                         "question: A\nsql: B\nchart: {chartType: donut, x: a, y: b}"),
                   "queries/q.yaml:3:8: chartType must be");
    assert_refused(FILES("tables/t.yaml", "name: t", "queries/a.yaml", "question: A?\nsql: B",
                         "queries/b.yaml", "{question: a, sql: C}"),
                   "queries/b.yaml:1: \"a\" is already answered by queries/a.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_spacing_and_punctuation_do_not_matter),
        cmocka_unit_test(a_different_meaning_never_matches),
        cmocka_unit_test(queries_keep_their_charts_and_order),
        cmocka_unit_test(mistakes_name_their_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
