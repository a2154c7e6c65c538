#include "catalog/search.h"
#include "tests/unit/catalog/fixture.h"

static void assert_absent(const struct catalog *catalog, const char *word)
{
    struct buf seen = { 0 };
    size_t count;
    const struct catalog_query *queries = catalog_queries(catalog, &count);

    read_snapshot(&seen, catalog);
    buf_add(&seen, catalog_digest(catalog));
    search_write_matches(&seen, catalog, BY_WORDS(STR("people orders pay")), SEARCH_BRIEF_TOKENS);
    search_write_matches(&seen, catalog, BY_WORDS(str_of(word)), SEARCH_BRIEF_TOKENS);
    for (size_t i = 0; i < count; i++)
        buf_add(&seen, queries[i].sql);
    assert_str_lacks(buf_str(&seen), word);
    buf_free(&seen);
}

TEST(a_hidden_column_is_cut_and_other_bytes_stay)
{
    struct catalog *catalog =
        load_files(FILES("tables/people.yaml", "# Our people.\n"
                                               "name: people   # kept\n"
                                               "description: Everyone, with their SSN.\n"
                                               "columns:\n"
                                               "  - name: id\n"
                                               "    description: |\n"
                                               "      # Not a comment.\n"
                                               "  # Very private.\n"
                                               "  - name: ssn\n"
                                               "    hidden: Yes # Legal says so.\n"
                                               "    enum_values: [078-05-1120]\n"
                                               "    # Private too.\n"
                                               "\n"
                                               "  - description: The end of ssn.\n"
                                               "    name: ssn4 # Not ssn.\n"
                                               "    enum_values: [a, b]\n"
                                               "indexes:\n"
                                               "  - {name: by_id, columns: [id]}\n"
                                               "  - name: by_number\n"
                                               "    columns: [id, ssn]\n"
                                               "    unique: true\n"
                                               "unknown: [one, \"ssn\", two]\n"));
    size_t count;

    assert_snapshot_file(catalog, "tables/people.yaml",
                         "# Our people.\n"
                         "name: people   # kept\n"
                         "columns:\n"
                         "  - name: id\n"
                         "    description: |\n"
                         "      # Not a comment.\n"
                         "\n"
                         "  - \n"
                         "    name: ssn4 \n"
                         "    enum_values: [a, b]\n"
                         "indexes:\n"
                         "  - {name: by_id, columns: [id]}\n"
                         "unknown: [one, two]\n");
    assert_str_lacks(catalog_digest(catalog), "ssn.");
    assert_str_lacks(catalog_digest(catalog), "078");
    assert_int_equal(catalog_withheld(catalog, &count)->line, 3);
    assert_int_equal(count, 4);
    catalog_unref(catalog);
}

TEST(nothing_that_names_hidden_things_is_left)
{
    struct catalog *catalog = load_files(FILES(
        "tables/people.yaml",
        "name: people\n"
        "columns: [{name: id}, {name: Tax Code, hidden: on, synonyms: [fiscal]}, {name: 工资, "
        "hidden: 1},\n"
        "          {name: api_key}, {name: pay_id, foreign_key: {table: salaries, column: id}}]\n"
        "indexes: [{columns: [id, Tax Code], unique: true}]\n"
        "business_rules: [Join salaries for pay, 每月工资很高, Keep me]\n"
        "common_queries: [{name: Pay, sql: SELECT * FROM Salaries}]\n",
        "tables/pay.yaml", "name: salaries\nhidden: True\ncolumns: [{name: bonus}]\n",
        "relationships/joins.yaml",
        "relationships:\n"
        "  - {from_table: SALARIES, from_column: id, to_table: people, to_column: id}\n"
        "  - {from_table: orders, from_column: code, to_table: people, to_column: Tax Code}\n"
        "  - {from_table: orders, from_column: buyer, to_table: people, to_column: id,\n"
        "     description: Not by tax code}\n"
        "graph:\n  salaries: {type: fact}\n  people: {in: [salaries (1:N)]}\n",
        "enums/enums.yaml",
        "e:\n  codes:\n    table: people\n    column: Tax Code\n    values: [X99]\n", "glossary.md",
        "## Pay\nSee below.\n```sql\nSELECT 1\n\nFROM salaries\n```\n## Salaries\nThey are large.\n"
        "### Detail\nVery large.\n## Kept\n- one\n- `api_key` signs\n  requests\n- two\n",
        "docs/salaries.md", "Large.", "dump.csv", "id,api_key\n1,X99\n", "queries/pay.yaml",
        "{question: Total pay, sql: SELECT sum(x) FROM public.salaries}", "queries/people.yaml",
        "{question: Everyone, sql: SELECT id FROM people}"));
    static const char *const words[] = { "salaries", "bonus", "tax code", "fiscal",  "工资",
                                         "api_key",  "X99",   "large",    "requests" };
    struct search_hit hits[4];
    size_t count;

    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        assert_absent(catalog, words[i]);
    assert_int_equal(search_tables(catalog, BY_WORDS(STR("bonus fiscal 工资")), hits, 4), 0);
    assert_snapshot_file(catalog, "glossary.md", "## Pay\nSee below.\n## Kept\n- one\n- two\n");
    assert_str_has(catalog_digest(catalog), "Keep me");
    assert_str_has(catalog_digest(catalog), "orders.buyer = people.id");
    assert_null(catalog_match_query(catalog, STR("Total pay")));
    assert_non_null(catalog_match_query(catalog, STR("Everyone")));
    assert_true(catalog_examples(catalog, &count)->hidden);
    assert_null(table_named(catalog, "SALARIES"));
    assert_true(table_named(catalog, "salaries")->hidden);
    assert_int_equal(catalog_visible_table_count(catalog), 2);
    catalog_unref(catalog);
}

TEST(a_shared_name_is_cut_only_where_it_means_the_hidden_one)
{
    static const char shops[] = "name: shops\n"
                                "description: Each has an email.\n"
                                "columns:\n"
                                "  - {name: email, type: text}\n"
                                "  - {name: channel, enum_values: [web, notes]}\n";
    struct catalog *catalog = load_files(FILES(
        "tables/people.yaml",
        "name: people\ncolumns:\n- {name: id, type: date}\n- {name: email, hidden: true}\n"
        "- {name: notes, hidden: true}\n- {name: date, hidden: true}\n",
        "tables/shops.yaml", shops, "tables/old.yaml", "{name: shops, schema: old, hidden: true}",
        "enums/enums.yaml", "a: {schema: old, table: shops, column: x, values: [1]}\n",
        "queries/a.yaml", "{question: A, sql: SELECT email FROM shops}", "queries/b.yaml",
        "{question: B, sql: SELECT p.email FROM people p}", "queries/c.yaml",
        "{question: C, sql: SELECT 1 FROM old.shops}"));

    assert_snapshot_file(catalog, "tables/shops.yaml", shops);
    assert_snapshot_file(catalog, "tables/people.yaml",
                         "name: people\ncolumns:\n- {name: id, type: date}\n");
    assert_snapshot_file(catalog, "enums/enums.yaml", "");
    assert_non_null(catalog_match_query(catalog, STR("A")));
    assert_null(catalog_match_query(catalog, STR("B")));
    assert_null(catalog_match_query(catalog, STR("C")));
    catalog_unref(catalog);
}

TEST(a_shared_name_is_judged_by_the_headings_and_records_around_it)
{
    struct buf notes = { 0 };

    buf_puts(&notes, "terms:\n  contact: A shop's email.\n");
    for (int i = 0; i < 1000; i++)
        buf_printf(&notes, "  term%d: Some words on something else.\n", i);

    struct catalog *catalog = load_files(
        FILES("tables/people.yaml", "{name: people, columns: [{name: email, hidden: true}]}",
              "tables/shops.yaml", "{name: shops, columns: [name: email]}", "tables/pin.yaml",
              "{name: pin, columns: [{name: pin, hidden: true}]}", "notes.yaml", buf_cstr(&notes),
              "more.yaml", "people: {a: [email, id]}\nshops: {a: [email]}\n", "glossary.md",
              "# People\n### Contact\n- email\n## Other\n- email\n# Shops\n- people\n- email\n"
              "# Pin\n- a pin\n## Pin\n- Four digits.\n"));

    assert_snapshot_file(catalog, "notes.yaml", buf_cstr(&notes));
    assert_snapshot_file(catalog, "more.yaml", "people: {a: [id]}\nshops: {a: [email]}\n");
    assert_snapshot_file(catalog, "glossary.md",
                         "# People\n### Contact\n## Other\n# Shops\n- people\n- email\n"
                         "# Pin\n- a pin\n");
    catalog_unref(catalog);
    buf_free(&notes);
}

TEST(anchors_do_not_carry_hidden_columns)
{
    struct catalog *catalog =
        load_files(FILES("tables/people.yaml", "name: people\n"
                                               "private: &private {hidden: true}\n"
                                               "shared: &shared\n"
                                               "  - name: id\n"
                                               "  - <<: *private\n"
                                               "    name: ssn\n"
                                               "    description: Fiscal\n"
                                               "columns: *shared\n"));

    assert_true(catalog_hides_column(table_named(catalog, "people"), STR("ssn")));
    assert_absent(catalog, "ssn");
    assert_absent(catalog, "fiscal");
    catalog_unref(catalog);
}

TEST(hiding_fails_closed)
{
    struct catalog *catalog = load_files(FILES(
        "misplaced.yaml", "name: t\ncolumns:\n- {name: SSN, hidden: true}\n- {name: ssn}\n- {name: "
                          "ÂGE, hidden: true}\n"
                          "- {name: token, hidden: false}\n- {name: password}\n- {name: id}\n"));
    const struct catalog_table *table = table_named(catalog, "t");

    assert_true(catalog_hides_column(table, STR("ssn")));
    assert_true(catalog_hides_column(table, STR("Ssn")));
    assert_true(catalog_hides_column(table, STR("âge")));
    assert_true(catalog_hides_column(table, STR("password")));
    assert_true(catalog_hides_column(table, STR("unlisted_api_key")));
    assert_true(catalog_hides_column(NULL, STR("token")));
    assert_false(catalog_hides_column(table, STR("token")));
    assert_false(catalog_hides_column(table, STR("id")));
    assert_false(catalog_hides_column(table, STR("unlisted")));
    catalog_unref(catalog);
}

TEST(an_emptied_file_does_not_open_its_table)
{
    assert_refused(FILES("tables/eu.people.yaml", "", "tables/orders.yaml",
                         "{name: orders, columns: [{name: a, foreign_key: {table: eu.people, "
                         "column: id}}]}"),
                   "tables/eu.people.yaml:1: this file is empty");

    static const char joins[] = "relationships: [{from_table: Order Details, from_column: a,"
                                " to_table: b, to_column: id}]";
    assert_refused(FILES("tables/Order_Details.yaml", "", "relationships/joins.yaml", joins),
                   "this file is empty");
    assert_refused(FILES("tables/order_details-2.yaml", "", "relationships/joins.yaml", joins),
                   "this file is empty");
    catalog_unref(
        load_files(FILES("tables/order_details_2.yaml", "", "relationships/joins.yaml", joins)));
}

TEST(a_hidden_that_would_do_nothing_is_an_error)
{
    static const char *const columns[] = {
        "hiden: true", "Hidden: true", "hidden:true",          "is_hidden: yes",
        "hide: true",  "hdiden: true", "meta: {hidden: true}",
    };
    struct buf text = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(columns); i++) {
        text.len = 0;
        buf_printf(&text, "name: t\ncolumns:\n- {name: ssn, %s}\n", columns[i]);
        assert_refused(FILES("tables/t.yaml", buf_cstr(&text)), "hides nothing");
    }
    buf_free(&text);
    assert_refused(FILES("tables/t.yaml", "name: t\nhidden: maybe"),
                   ":2:9: hidden must be true or");
    assert_refused(FILES("tables/t.yaml", "name: t\nhidden:\n"), "hidden must be true or false");
    assert_refused(FILES("tables/t.yaml", "name: t\nhidden_columns: [ssn]"), "hides nothing");
    assert_refused(FILES("tables/t.yaml", "name: t\nColumns: [{name: a, hidden: true}]"),
                   "hides nothing");
}

TEST(a_table_keeps_its_joins_though_it_hides_a_column_of_its_own_name)
{
    const char *join = "relationships:\n"
                       "  - from_table: password\n"
                       "    from_column: owner\n"
                       "    to_table: people\n"
                       "    to_column: id\n"
                       "    join_sql: password.owner = people.id\n";
    struct catalog *catalog = load_files(FILES(
        "tables/password.yaml", "{name: password, columns: [{name: owner}, {name: password}]}",
        "relationships/joins.yaml", join, "glossary.md",
        "- Login: a row of password\n- Secret: password.password\n"));

    assert_snapshot_file(catalog, "relationships/joins.yaml", join);
    assert_snapshot_file(catalog, "glossary.md", "- Login: a row of password\n");
    catalog_unref(catalog);
}

TEST(a_view_does_not_show_the_name_of_a_hidden_column)
{
    struct catalog *catalog = load_files(
        FILES("tables/people.yaml",
              "{name: people, columns: [{name: ssn, hidden: true}, {name: note, hidden: true},"
              " {name: pay, hidden: true}]}",
              "tables/orders.yaml", "{name: orders, columns: [{name: note}]}", "views/staff.yaml",
              "{name: staff, columns: [{name: SSN}, {name: note}, {name: pay, hidden: false}]}"));

    assert_absent(catalog, "ssn");
    assert_snapshot_file(catalog, "views/staff.yaml",
                         "{name: staff, columns: [{name: note}, {name: pay, hidden: false}]}");
    catalog_unref(catalog);
}

TEST(what_a_hidden_column_borrows_or_lends_goes_with_it)
{
    struct catalog *catalog =
        load_files(FILES("tables/people.yaml", "name: people\n"
                                               "seen: &seen [078-05-1120]\n"
                                               "<<: {note: Ask about ssn, owner: HR}\n"
                                               "columns:\n"
                                               "  - name: ssn\n"
                                               "    hidden: true\n"
                                               "    type: &ssn text\n"
                                               "    sampled: {values: *seen}\n"
                                               "  - {name: id, type: *ssn}\n"));

    assert_snapshot_file(catalog, "tables/people.yaml",
                         "name: people\nseen: []\ncolumns:\n- name: id\n  type: text\nowner: HR\n");
    catalog_unref(catalog);
}

TEST(a_file_still_parses_where_no_cut_would_do)
{
    struct catalog *catalog = load_files(FILES(
        "tables/t.yaml", "name: t\ncolumns:\n- # A-Z\n  name: ssn\n  hidden: true\n- name: id\n",
        "extra.yaml", "[ssn # why\n , b]", "bare.yaml", "All about ssn"));

    assert_snapshot_file(catalog, "tables/t.yaml", "name: t\ncolumns:\n- name: id\n");
    assert_snapshot_file(catalog, "extra.yaml", "- b\n");
    assert_snapshot_file(catalog, "bare.yaml", "");
    catalog_unref(catalog);
}

TEST(anchors_do_not_carry_samples)
{
    struct catalog *whole =
        load_files(FILES("tables/t.yaml", "name: t\n"
                                          "seen: &seen [Oslo]\n"
                                          "private: &private {hidden: true}\n"
                                          "columns:\n"
                                          "- {name: a, sampled: &s {values: *seen}}\n"
                                          "- {name: b, sampled: *s}\n"
                                          "- {name: c, <<: {sampled: {values: [Bergen]}}}\n"
                                          "- {name: d, <<: *private}\n"));
    struct err err = { 0 };
    struct catalog *catalog = catalog_without_samples(whole, &err);

    assert_string_equal(err.message, "");
    assert_absent(catalog, "Oslo");
    assert_absent(catalog, "Bergen");
    assert_true(catalog_hides_column(table_named(catalog, "t"), STR("d")));
    catalog_unref(catalog);
    catalog_unref(whole);
}

TEST(a_wide_table_hides_as_a_narrow_one_does)
{
    struct buf text = { 0 };

    buf_puts(&text, "name: t\ncolumns:\n- {name: ÂGE, hidden: true}\n- name: Id\n- name: id\n");
    for (int i = 0; i < 100; i++)
        buf_printf(&text, "- name: c%d\n", i);

    struct catalog *catalog = load_files(FILES("tables/t.yaml", buf_cstr(&text)));
    const struct catalog_table *table = table_named(catalog, "t");
    assert_true(catalog_hides_column(table, STR("âge")));
    assert_str(catalog_find_column(table, STR("id"))->name, "id");
    assert_str(catalog_find_column(table, STR("ID"))->name, "Id");
    assert_null(catalog_find_column(table, STR("c100")));
    catalog_unref(catalog);
    buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hidden_column_is_cut_and_other_bytes_stay),
        cmocka_unit_test(nothing_that_names_hidden_things_is_left),
        cmocka_unit_test(a_shared_name_is_cut_only_where_it_means_the_hidden_one),
        cmocka_unit_test(a_shared_name_is_judged_by_the_headings_and_records_around_it),
        cmocka_unit_test(anchors_do_not_carry_hidden_columns),
        cmocka_unit_test(hiding_fails_closed),
        cmocka_unit_test(an_emptied_file_does_not_open_its_table),
        cmocka_unit_test(a_hidden_that_would_do_nothing_is_an_error),
        cmocka_unit_test(a_table_keeps_its_joins_though_it_hides_a_column_of_its_own_name),
        cmocka_unit_test(a_view_does_not_show_the_name_of_a_hidden_column),
        cmocka_unit_test(what_a_hidden_column_borrows_or_lends_goes_with_it),
        cmocka_unit_test(a_file_still_parses_where_no_cut_would_do),
        cmocka_unit_test(anchors_do_not_carry_samples),
        cmocka_unit_test(a_wide_table_hides_as_a_narrow_one_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
