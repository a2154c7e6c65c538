#include "tests/unit/catalog/fixture.h"

static const char orders[] =
    "name: orders\n"
    "schema: public\n"
    "row_count_estimate: 450,000\n"
    "synonyms: purchases\n"
    "columns:\n"
    "  - {name: id, type: uuid, primary_key: true}\n"
    "  - name: user_id\n"
    "    foreign_key: {table: users, column: id}\n"
    "  - name: status\n"
    "    description: Its state.\n"
    "    description_draft: true\n"
    "    enum_values: [no, 007, 1.10, null]\n"
    "  - name: city\n"
    "    sampled: {values: [Oslo, \"O'Hare\"], distinct: 60, complete: false}\n"
    "  - name: placedAt\n"
    "    sampled: {min: 2024-01-01, max: 2025-06-30}\n"
    "  - name: group\n"
    "indexes:\n"
    "  - {columns: [user_id, placedAt DESC], unique: true}\n"
    "  - {columns: [lower(city)], unique: true}\n"
    "  - {columns: [status], unique: true, where: city IS NULL}\n"
    "common_queries:\n"
    "  - {name: All, sql_pattern: SELECT * FROM orders}\n"
    "measures:\n"
    "  - {name: total, sql: COUNT(*)}\n";

TEST(a_table_is_read_with_its_lines)
{
    struct catalog *catalog = load_files(FILES("tables/anything.YML", orders));
    const struct catalog_table *table = table_named(catalog, "orders");
    size_t count;

    assert_int_equal(table->row_count_estimate, 450000);
    assert_str(table->synonyms.items[0], "purchases");
    assert_int_equal(table->key_count, 2);
    assert_true(table->keys[0].primary);
    assert_str(table->keys[1].columns.items[1], "placedAt");
    assert_int_equal(table->keys[1].line, 19);
    assert_int_equal(table->columns[2].line, 9);
    assert_true(table->columns[2].description_draft);
    assert_true(table->columns[2].lists[0].complete);
    assert_true(table->columns[3].lists[0].sampled);
    assert_str(catalog_examples(catalog, &count)->sql, "SELECT * FROM orders");
    assert_int_equal(count, 1);
    assert_str(table_named(catalog, "users")->path, "");
    assert_int_equal(catalog_visible_table_count(catalog), 2);
    catalog_unref(catalog);
}

TEST(the_digest_is_ready_for_sql)
{
    struct catalog *catalog = load_files(FILES(
        "tables/orders.yaml", orders, "views/v.yaml", "{name: Order Lines, schema: eu}",
        "enums/enums.yaml",
        "x: {y: {table: orders, column: group, common_values: [{value: a, description: Best}]}}",
        "glossary.md", "## Revenue\n\nAll of it.\n", "schema-overview.md", "A shop.\n",
        "queries/q.yaml", "question: How many?\nsql: SELECT 1"));
    static const char *const parts[] = {
        "Table orders (~450000 rows) (also called purchases)\n id uuid PK\n",
        " status - (draft) Its state. [values: 'no', '007', '1.10', 'null']\n",
        " city [2 of 60 values: 'Oslo', 'O''Hare']\n",
        " \"placedAt\" [sampled from 2024-01-01 to 2025-06-30]\n",
        " \"group\" [some values: 'a' (Best)]\n",
        " * Unique: user_id, \"placedAt\"\n * total = COUNT(*)\n",
        "View eu.\"Order Lines\"",
        "orders.user_id = users.id (N:1)\n",
        "## Revenue\nAll of it.\n",
        "A shop.",
        "Q: How many?\nSELECT 1\n",
    };

    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        assert_str_has(catalog_digest(catalog), parts[i]);
    catalog_unref(catalog);
}

TEST(relationships_find_their_tables)
{
    struct catalog *catalog = load_files(FILES(
        "tables/eu.yaml", "{name: orders, schema: eu, columns: [{name: Id}]}", "tables/us.yaml",
        "{name: orders, schema: us, columns: [{name: c, foreign_key: {table: shops, column: id}}]}",
        "tables/shops.yaml", "{name: shops, schema: us}", "relationships/joins.yaml",
        "relationships:\n"
        "  - {from_table: us.orders, from_column: c, to_table: Shops, to_column: id}\n"
        "  - from_table: eu.lines\n"
        "    from_columns: [order_id, year]\n"
        "    to_table: eu.orders\n"
        "    to_columns: [id, year]\n"
        "    cardinality: '1:1'\n"
        "    inferred: yes\n"));
    size_t count;
    const struct catalog_relationship *joins = catalog_relationships(catalog, &count);

    assert_int_equal(count, 2);
    assert_ptr_equal(joins[0].to, table_named(catalog, "us.shops"));
    assert_ptr_equal(joins[1].from, table_named(catalog, "eu.lines"));
    assert_ptr_equal(joins[1].to, table_named(catalog, "eu.orders"));
    assert_str(joins[1].to_columns.items[0], "Id");
    assert_int_equal(joins[1].cardinality, CATALOG_ONE_TO_ONE);
    assert_true(joins[1].inferred);
    assert_int_equal(joins[1].place.line, 3);
    assert_null(table_named(catalog, "orders"));
    catalog_unref(catalog);
}

TEST(names_are_matched_as_each_engine_does)
{
    struct catalog *catalog = load_files(
        FILES("tables/a.yaml", "name: Album", "tables/b.yaml", "{name: b, schema: public}"));
    const struct catalog_naming sqlite = { STR("main"), true }, app = { STR("app") };

    assert_null(table_named(catalog, "album"));
    assert_non_null(table_named(catalog, "Album"));
    assert_non_null(catalog_find_table(catalog, &sqlite, STR("main"), STR("ALBUM")));
    assert_non_null(catalog_find_table(catalog, &sqlite, STR(""), STR("b")));
    assert_non_null(catalog_find_table(catalog, &app, STR("app"), STR("Album")));
    assert_null(catalog_find_table(catalog, &app, STR("public"), STR("Album")));
    assert_null(catalog_find_table(catalog, &app, STR("app"), STR("b")));
    catalog_unref(catalog);
}

TEST(glossary_terms_come_in_three_forms)
{
    struct catalog *catalog =
        load_files(FILES("tables/a.yaml", "name: a", "glossary.md",
                         "# Glossary\n\n### \"Churn\"\n\nLost users.\n\n**SQL:**\n```sql\n# not a "
                         "heading\n```\n\n---\n"
                         "## More\n| Term | Meaning |\n|--|--|\n| **AOV** | Mean total |\n\n- "
                         "**GMV**: All sales\n"));
    size_t count;
    const struct catalog_term *terms = catalog_terms(catalog, &count);

    assert_int_equal(count, 3);
    assert_str(terms[0].name, "Churn");
    assert_str_has(terms[0].definition, "# not a heading");
    assert_int_equal(terms[0].place.line, 3);
    assert_str(terms[1].name, "AOV");
    assert_str(terms[1].definition, "Mean total");
    assert_str(terms[2].definition, "All sales");
    catalog_unref(catalog);
}

TEST(windows_files_give_the_same_catalog)
{
    struct catalog *catalog =
        load_files(FILES("tables/a.yaml", "\xEF\xBB\xBF---\r\nname: a\r\n", "tables/empty.yaml", "",
                         "notes.txt", "x\r\n", "logo.png", "\x89PNG"));

    assert_snapshot_file(catalog, "tables/a.yaml", "---\nname: a\n");
    assert_snapshot_file(catalog, "notes.txt", "x\n");
    assert_snapshot_file(catalog, "logo.png", NULL);
    catalog_unref(catalog);
}

TEST(mistakes_name_their_file_and_line)
{
    static const char *const tables[][2] = {
        { "description: x\n", "tables/a.yaml:1:1: \"name\" is missing" },
        { "Name: a\n", "write \"Name\" as \"name\"" },
        { "- a\n", "a table's file must be a map" },
        { "name: a\ncolumns: id\n", ":2:10: columns must be a list, but is text" },
        { "name: a\ncolumns:\n  - id\n", ":3:5: each item of columns must be a map" },
        { "name: a\ncolumns:\n  - type: int\n", ":3:5: \"name\" is missing" },
        { "name: a\ncolumns:\n- name: x\n- name: x\n", ":4:3: the column \"x\" is already" },
        { "name: a\nrow_count_estimate: many\n", ":2:21: row_count_estimate must be a number" },
        { "name: a\ndescription: [x]\n", ":2:14: description must be text" },
    };

    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        assert_refused(FILES("tables/a.yaml", tables[i][0]), tables[i][1]);
    assert_refused(FILES("tables/a.yaml", "name: a", "views/b.yaml", "\nname: a\nschema: public"),
                   "views/b.yaml:2:7: the table \"a\" is already described at tables/a.yaml:1");
    assert_refused(FILES("glossary.md", "Words"), "describes no table");
    assert_refused(FILES("tables/a.yaml", "name: a", "glossary.md", "a\ncaf\xE9"),
                   "glossary.md:2: this is not UTF-8");
    assert_refused(FILES("relationships/joins.yaml",
                         "relationships:\n- {from_table: a, from_columns: [x, y], to_table: b, "
                         "to_column: x}"),
                   "joins.yaml:2:3: this relationship pairs 2 columns with 1");
    assert_refused(FILES("tables/a.yaml", "{name: t, schema: a}", "tables/b.yaml",
                         "{name: t, schema: b}", "relationships/joins.yaml",
                         "relationships:\n- {from_table: t, from_column: x, to_table: a.t, "
                         "to_column: x}"),
                   "joins.yaml:2: 2 schemas have a table \"t\"");
}

TEST(the_digest_leaves_out_what_says_nothing)
{
    struct catalog *catalog = load_files(FILES(
        "tables/t.yaml",
        "name: t\ncolumns:\n"
        "  - {name: orderDate, type: timestamp with time zone, description: The order date.}\n"
        "  - {name: rate, type: character varying(8), description: Rate (%)}\n",
        "glossary.md",
        "| Term    | Is |\n|---|:-:|\n| **AOV** | `'a  b' **c**`, 2**3**4 |\n\n"
        "```sql\nSELECT  1\n```\n",
        "schema-overview.md", "## Daily\n```sql\nSELECT 2\n```\n```sql\nWHERE paid\n```\n"));
    struct str digest = catalog_digest(catalog);

    assert_str_has(digest, " \"orderDate\" timestamptz\n rate varchar(8) - Rate (%)\n");
    assert_str_has(digest, "| Term | Is |\n| AOV | `'a  b' **c**`, 2**3**4 |\n```sql\nSELECT  1\n");
    assert_str_has(digest, "## Daily\n(query in schema-overview.md)\n```sql\nWHERE paid\n");
    catalog_unref(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_read_with_its_lines),
        cmocka_unit_test(the_digest_is_ready_for_sql),
        cmocka_unit_test(relationships_find_their_tables),
        cmocka_unit_test(names_are_matched_as_each_engine_does),
        cmocka_unit_test(glossary_terms_come_in_three_forms),
        cmocka_unit_test(windows_files_give_the_same_catalog),
        cmocka_unit_test(mistakes_name_their_file_and_line),
        cmocka_unit_test(the_digest_leaves_out_what_says_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
