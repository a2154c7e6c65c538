#include "base/arena.h"
#include "base/utf8.h"
#include "catalog/search.h"
#include "tests/unit/catalog/fixture.h"

#define TOP 10
#define FILLERS 600
#define WIDE_COLUMNS 900
#define FIRST_REQUEST_BYTES ((8000 - 1500) * 7 / 2)

static const char *const tables[] = {
    "{name: invoices, synonyms: [statements], columns: [{name: id}, {name: unitPrice}]}",
    "{name: dept, columns: [{name: id}]}",
    "{name: stock, columns: [{name: qty}]}",
    "{name: laptimes}",
    "{name: bikeshare}",
    "{name: acs}",
    "{name: tbl_17, columns: [{name: c1, enum_values: [Zürich, Oslo]}]}",
    "{name: tbl_18}",
    "{name: tbl_19}",
    "{name: suppliers}",
    "{name: kh, description: 客户的基本信息}",
    "{name: dd, description: 订单明细, columns: [{name: je, description: 订单金额}]}",
    "{name: sotr, description: Список сотрудников}",
    "{name: jp, description: 商品の在庫}",
    "{name: kr, description: 고객 주소}",
    "{name: actors, columns: [{name: id}]}",
    "{name: films, columns: [{name: id}]}",
    ("{name: xref, columns: [{name: a, foreign_key: {table: actors, column: id}},"
     " {name: b, foreign_key: {table: films, column: id}}]}"),
    "{name: accounts, columns: [{name: iban}, {name: balance}]}",
    "{name: accounts_2019, columns: [{name: iban}, {name: balance}]}",
};

struct files {
    struct arena arena;
    struct catalog_file *items;
    size_t count;
};

static void add_file(struct files *files, struct str path, struct str text)
{
    *ARENA_PUSH(&files->arena, files->items, files->count) = (struct catalog_file){ path, text };
}

static void add_table(struct files *files, struct str text)
{
    add_file(files, arena_printf(&files->arena, "tables/%zu.yaml", files->count), text);
}

static int load_large_catalog(void **state)
{
    struct files files = { 0 };
    struct buf wide = { 0 };
    struct err err = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        add_table(&files, str_of(tables[i]));
    for (int i = 0; i < FILLERS; i++)
        add_table(&files, arena_printf(&files.arena,
                                       "{name: filler_table_%d, columns: [{name: id}, {name: x}]}",
                                       1000 + i));
    buf_puts(&wide, "name: survey\ncolumns:\n");
    for (int i = 0; i < WIDE_COLUMNS; i++)
        buf_printf(&wide, "- {name: answer_%d, description: One of many}\n", i);
    buf_puts(&wide, "- {name: happiness, type: int}\n");
    add_table(&files, buf_str(&wide));
    add_file(&files, STR("glossary.md"), STR("## Churn\nRows of `tbl_18` that ended.\n"));
    add_file(&files, STR("queries/q.yaml"),
             STR("question: Weekly downtime\nsql: SELECT 1 FROM tbl_19"));
    *state = catalog_from_files(files.items, files.count, &err);
    buf_free(&wide);
    arena_free(&files.arena);
    return *state ? 0 : -1;
}

static int free_catalog(void **state)
{
    catalog_unref(*state);
    return 0;
}

TEST(tables_are_found_by_every_kind_of_clue)
{
    static const char *const cases[][2] = {
        { "How much was invoiced?", "invoices" },
        { "the latest statement", "invoices" },
        { "average unit price", "invoices" },
        { "List the departments", "dept" },
        { "What quantity is left?", "stock" },
        { "fastest lap times", "laptimes" },
        { "bike share", "bikeshare" },
        { "the American Community Sample", "acs" },
        { "anything in zurich", "tbl_17" },
        { "What is our churn?", "tbl_18" },
        { "downtime", "tbl_19" },
        { "our vendors", "suppliers" },
        { "有多少客户？", "kh" },
        { "上个月的订单总金额是多少", "dd" },
        { "Сколько у нас сотрудники", "sotr" },
        { "在庫はいくつですか", "jp" },
        { "고객은 몇 명입니까", "kr" },
        { "iban and balance", "accounts" },
        { "accounts of 2019", "accounts_2019" },
    };
    struct search_hit hit;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        if (!search_tables(*state, BY_WORDS(str_of(cases[i][0])), &hit, 1))
            fail_msg("nothing for \"%s\"", cases[i][0]);
        assert_str(hit.table->name, cases[i][1]);
    }
}

TEST(the_table_between_two_others_is_found)
{
    struct search_hit hits[TOP];
    size_t count =
        search_tables(*state, BY_WORDS(STR("Which actors played in most films?")), hits, TOP);

    assert_true(count >= 3);
    assert_str(hits[2].table->name, "xref");
}

TEST(scores_fall_and_any_number_may_be_asked_for)
{
    static struct search_hit hits[FILLERS];

    assert_int_equal(search_tables(*state, BY_WORDS(STR("filler")), hits, FILLERS), FILLERS);
    for (size_t i = 0; i < FILLERS; i++)
        assert_true(hits[i].score > 0 && hits[i].score <= (i ? hits[i - 1].score : 1));
    assert_int_equal(search_tables(*state, BY_WORDS(STR("filler")), hits, 0), 0);
}

TEST(a_question_with_no_clue_finds_nothing)
{
    struct search_hit hits[TOP];
    struct buf brief = { 0 };

    assert_int_equal(search_tables(*state, BY_WORDS(str_of(NULL)), hits, TOP), 0);
    assert_int_equal(search_tables(*state, BY_WORDS(STR("what is the \xFF\0 zzz?")), hits, TOP), 0);
    search_write_brief(&brief, *state, BY_WORDS(STR("zzz")), SEARCH_BRIEF_TOKENS);
    assert_str_has(buf_str(&brief), "No table matches");
    buf_free(&brief);
}

TEST(the_brief_holds_what_the_question_needs)
{
    struct buf brief = { 0 };

    search_write_brief(&brief, *state,
                       BY_WORDS(STR("weekly downtime and churn of actors in films")),
                       SEARCH_BRIEF_TOKENS);
    assert_str_has(buf_str(&brief), "Table actors\n id\n");
    assert_str_has(buf_str(&brief), "xref.a = actors.id (N:1)");
    assert_str_has(buf_str(&brief), "Churn: Rows of `tbl_18`");
    assert_str_has(buf_str(&brief), "Q: Weekly downtime\nSELECT 1 FROM tbl_19");
    buf_free(&brief);
}

TEST(the_brief_keeps_to_its_budget_and_says_what_it_cut)
{
    struct str question = STR("happiness in the survey of 客户, actors, films, churn");
    struct buf brief = { 0 };

    for (size_t tokens = 0; tokens < 1000; tokens += 37) {
        search_write_brief(&brief, *state, BY_WORDS(question), tokens);
        assert_true(brief.len <= tokens * 7 / 2);
        assert_true(utf8_valid(buf_str(&brief)));
        brief.len = 0;
    }
    search_write_brief(&brief, *state, BY_WORDS(question), SEARCH_BRIEF_TOKENS);
    assert_str_has(buf_str(&brief), " happiness int\n");
    assert_str_has(buf_str(&brief), "more of its 901 columns are in tables/");
    assert_true(catalog_digest(*state).len + brief.len < FIRST_REQUEST_BYTES);
    assert_str_has(catalog_digest(*state), "has 621 tables and views, and is too large to show");
    assert_str_has(catalog_digest(*state), " more\n");
    buf_free(&brief);
}

TEST(a_whole_digest_needs_no_brief)
{
    struct catalog *catalog = load_files(FILES("tables/t.yaml", "name: orders"));
    struct buf text = { 0 };

    search_write_brief(&text, catalog, BY_WORDS(STR("orders")), SEARCH_BRIEF_TOKENS);
    assert_int_equal(text.len, 0);
    search_write_matches(&text, catalog, BY_WORDS(STR("orders")), SEARCH_BRIEF_TOKENS);
    assert_str_has(buf_str(&text), "Table orders");
    buf_free(&text);
    catalog_unref(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_are_found_by_every_kind_of_clue),
        cmocka_unit_test(the_table_between_two_others_is_found),
        cmocka_unit_test(scores_fall_and_any_number_may_be_asked_for),
        cmocka_unit_test(a_question_with_no_clue_finds_nothing),
        cmocka_unit_test(the_brief_holds_what_the_question_needs),
        cmocka_unit_test(the_brief_keeps_to_its_budget_and_says_what_it_cut),
        cmocka_unit_test(a_whole_digest_needs_no_brief),
    };

    return cmocka_run_group_tests(tests, load_large_catalog, free_catalog);
}
