#include "agent/curate/emit.h"
#include "agent/curate/paths.h"
#include "agent/curate/privacy.h"
#include "agent/curate/statement.h"
#include "agent/curate/types.h"
#include "catalog/yaml.h"
#include "tests/unit/test.h"

static void assert_round_trip(struct str text)
{
    struct arena arena = { 0 };
    struct buf out = { 0 };
    struct err err;

    buf_puts(&out, "items:\n");
    emit_entry(&out, "  - entry", text);
    emit_list_entry(&out, "    list", (struct str[]){ text, text }, 2);
    const struct yaml_node *root = yaml_parse(&arena, STR("t"), buf_str(&out), &err);
    if (!root) {
        fail_msg("%s in %s", err.message, buf_cstr(&out));
        return;
    }
    const struct yaml_node *item = yaml_next(yaml_get(root, "items"), NULL);
    assert_str(yaml_get_str(item, "entry"), text.ptr);
    assert_int_equal(yaml_get(item, "list")->count, 2);
    assert_str(yaml_str(yaml_next(yaml_get(item, "list"), NULL)), text.ptr);
    buf_free(&out);
    arena_free(&arena);
}

TEST(any_text_reads_back_as_itself)
{
    static const char *const parts[] = {
        "a", " ",  "\n", "\r", "\t", ":",    "#",        "-",      "'",      "\"",     "\\", ",",
        "[", "}",  "&",  "*",  "|",  "?",    "%",        "~",      "null",   "---",    "é",  "表",
        "0", "<<", "!",  "@",  "\a", "\x7F", "\xC2\x85", "\u2028", "\uFEFF", "\uFFFF", "😀",
    };
    const size_t n = ARRAY_LEN(parts);
    struct buf text = { 0 };

    for (size_t i = 0; i < n * n * n; i++) {
        text.len = 0;
        buf_printf(&text, "%s%s%s", parts[i % n], parts[i / n % n], parts[i / n / n]);
        if (i % 2)
            buf_puts(&text, "z");
        assert_round_trip(str_of(buf_cstr(&text)));
    }
    buf_free(&text);
}

TEST(quotes_what_other_parsers_would_not_read_as_text)
{
    const struct str items[] = { STR("no"), STR("007"),  STR("1.10"),    STR("2025-01-01"),
                                 STR(""),   STR("\xFF"), STR("New York") };
    struct buf out = { 0 };

    emit_list(&out, items, ARRAY_LEN(items));
    assert_str(buf_str(&out),
               "[\"no\", \"007\", \"1.10\", \"2025-01-01\", \"\", \"\\uFFFD\", New York]");
    buf_free(&out);
}

TEST(paths_never_clash_or_escape)
{
    static const char *const cases[][3] = {
        { "public", "Orders", "tables/Orders.yaml" },
        { "public", "orders", "tables/orders-2.yaml" },
        { "eu", "orders", "tables/eu.orders.yaml" },
        { "public", "eu.orders", "tables/eu_orders.yaml" },
        { "public", "../../x y", "tables/______x_y.yaml" },
        { "public", "-rf", "tables/_rf.yaml" },
        { "public", "aux", "tables/aux_.yaml" },
        { "public", "É", "tables/É.yaml" },
        { "public", "e\u0301", "tables/e\u0301-2.yaml" },
    };
    struct arena arena = { 0 };
    struct paths paths = { .arena = &arena };
    const struct schema schema = { .default_schema = STR("public") };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct schema_table table = { .schema = str_of(cases[i][0]), .name = str_of(cases[i][1]) };

        assert_str(paths_choose(&paths, &schema, &table), cases[i][2]);
    }
    arena_free(&arena);
}

static bool agree(const char *written, const char *actual)
{
    return types_agree(str_of(written), &(struct schema_column){ .type = str_of(actual) });
}

TEST(types_agree_in_any_spelling)
{
    assert_true(agree("INT", "integer"));
    assert_true(agree("varchar", "character varying(20)"));
    assert_true(agree("decimal(10, 2)", "numeric(10,2)"));
    assert_true(agree("timestamptz", "timestamp(3) with time zone"));
    assert_true(agree("mood[]", "app.\"Mood\"[]"));
    assert_false(agree("integer", "bigint"));
    assert_false(agree("varchar(10)", "character varying(20)"));
    assert_false(agree("timestamp", "timestamp with time zone"));
    assert_false(agree("text", "text[]"));
}

TEST(tells_sensitive_values_from_labels)
{
    static const char *const forbidden[] = {
        "ada@example.com",
        "+44 20 7946 0000",
        "078-05-1120",
        "10.0.0.1",
        "\xFF",
        "5f4dcc3b5aa765d61d8327deb882cf99",
    };
    static const char *const allowed[] = {
        "shipped",           "2025-01-31", "2025-01-31 10:00:00",        "@home",
        "Black Friday 2025", "東京",       "waiting_for_customer_reply",
    };

    for (size_t i = 0; i < ARRAY_LEN(forbidden); i++)
        assert_true(privacy_forbids_value(str_of(forbidden[i])));
    for (size_t i = 0; i < ARRAY_LEN(allowed); i++)
        assert_false(privacy_forbids_value(str_of(allowed[i])));
}

TEST(splits_statements_outside_quotes_and_comments)
{
    struct str rest = STR("-- a;\nSELECT ';', \";\", $x$;$x$, E'\\';' /* ; */ + 1 ; -- b\n;"
                          "WHERE x -- c");
    struct str statement;

    assert_true(statement_next(&rest, &statement));
    assert_str(statement, "SELECT ';', \";\", $x$;$x$, E'\\';' /* ; */ + 1");
    assert_true(statement_is_query(statement));
    assert_true(statement_next(&rest, &statement));
    assert_str(statement, "WHERE x");
    assert_false(statement_is_query(statement));
    assert_false(statement_next(&rest, &statement));
}

TEST(fills_placeholders_and_nothing_else)
{
    struct buf out = { 0 };

    statement_fill_placeholders(&out, STR("a='<id>' AND b IN (<n>, :n, $1, {{n}}) AND c <> 1 AND "
                                          "d ::int < e AND f[1:n] = ' :x' AND $t$ $1 $t$"));
    assert_str(buf_str(&out), "a=NULL AND b IN (NULL, NULL, NULL, NULL) AND c <> 1 AND "
                              "d ::int < e AND f[1:n] = ' :x' AND $t$ $1 $t$");
    buf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_reads_back_as_itself),
        cmocka_unit_test(quotes_what_other_parsers_would_not_read_as_text),
        cmocka_unit_test(paths_never_clash_or_escape),
        cmocka_unit_test(types_agree_in_any_spelling),
        cmocka_unit_test(tells_sensitive_values_from_labels),
        cmocka_unit_test(splits_statements_outside_quotes_and_comments),
        cmocka_unit_test(fills_placeholders_and_nothing_else),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
