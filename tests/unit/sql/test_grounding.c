/* Every statement in tests/cases/sql/grounding.txt gets its warnings. See the README there. */
#include "tests/unit/sql/rig.h"

static void open_shop(void)
{
    rig_admin(rig_case_file("grounding.sql"));
    if (db_engine(rig.db) != DB_MYSQL)
        rig_admin("CREATE UNIQUE INDEX one_main_address ON addresses (customer_id) WHERE is_main");
    rig_catalog_files(rig_case_file("grounding.catalog"));
}

/* Its warnings' codes with spaces between, "none" or "error". */
static const char *outcome_of(const struct rig_call *call)
{
    const char *codes = call->result ? "none" : "error";

    for (size_t i = 0; call->result && i < call->result->warning_count; i++)
        codes = rig_printf("%s%s%s", i ? codes : "", i ? " " : "", call->result->warnings[i].code);
    return codes;
}

static bool passes(struct str line, struct str expected)
{
    const char *arrow = memmem(line.ptr, line.len, " => ", strlen(" => "));
    size_t sql_len = arrow ? (size_t)(arrow - line.ptr) : line.len;
    struct rig_call call;

    rig_start(&call, str_slice(line, 0, sql_len));
    rig_wait(&call);

    struct str shown = rig_shown(&call), says = str_from(line, sql_len + strlen(" => "));
    if (str_is(expected, outcome_of(&call)) && (!says.len || str_contains(shown, says)) &&
        !str_contains(shown, STR("ssn")) && !str_contains(shown, STR("LEAKED")))
        return true;
    print_error("%.*s: %.*s\n", STR_ARG(expected), STR_ARG(line));
    print_error("  gave %s\n", shown.ptr);
    return false;
}

TEST(cases)
{
    struct str rest = str_of(rig_case_file("grounding.txt")), line, expected = { 0 }, engine, sql;
    size_t run = 0, failed = 0;

    open_shop();
    while (str_next(&rest, '\n', &line)) {
        if (str_cut(line, ':', &engine, &sql) && str_contains(STR("mysql postgres sqlite"), engine))
            line = str_contains(engine, str_of(db_engine_name(rig.db))) ? sql : STR("");
        if (str_starts(line, STR("=="))) {
            expected = str_trim(str_from(line, 2));
        } else if (line.len) {
            run++;
            failed += !passes(line, expected);
        }
    }
    assert_true(run > 100);
    assert_int_equal(failed, 0);
}

TEST(sampled_values_can_be_left_out)
{
    open_shop();

    const struct sql_warning *warning =
        rig_run("SELECT id FROM customers WHERE country <> 'Frence'", ERR_NONE)->result->warnings;
    assert_true(str_contains(warning->message, STR("'France'")));
    assert_true(str_contains(warning->without_values, STR("customers.country")));
    assert_false(str_contains(warning->without_values, STR("France")));
}

TEST(a_new_unique_index_is_a_key)
{
    const char *sql = "SELECT sum(o.total) FROM orders o JOIN payments y ON y.order_id = o.id";

    open_shop();
    assert_string_equal(outcome_of(rig_run(sql, ERR_NONE)), "fan_out");
    rig_admin("DELETE FROM payments WHERE id = 2; CREATE UNIQUE INDEX once ON payments (order_id)");
    /* An error has the schema checked at once. */
    rig_run("SELECT nothing_here FROM orders", ERR_SQL);
    assert_string_equal(outcome_of(rig_run(sql, ERR_NONE)), "none");
}

TEST(no_join_is_unknown_to_a_catalog_without_any)
{
    open_shop();
    rig_catalog("orders, customers");
    assert_string_equal(
        outcome_of(rig_run("SELECT o.id FROM orders o JOIN customers c ON c.id = o.id", ERR_NONE)),
        "none");
}

/* Each step mentions the last twice, so following every mention would never end. */
TEST(too_much_work_is_reported)
{
    const char *sql = "WITH c0 AS (SELECT id FROM orders)";

    open_shop();
    for (int i = 1; i <= 60; i++)
        sql = rig_printf("%s, c%d AS (SELECT a.id FROM c%d a JOIN c%d b USING (id))", sql, i, i - 1,
                         i - 1);
    assert_string_equal(outcome_of(rig_run(rig_printf("%s SELECT id FROM c60", sql), ERR_NONE)),
                        "not_checked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_POSTGRES(cases),
        ON_SQLITE(cases),
        ON_MYSQL(cases),
        ON_SQLITE(sampled_values_can_be_left_out),
        ON_POSTGRES(a_new_unique_index_is_a_key),
        ON_SQLITE(a_new_unique_index_is_a_key),
        ON_MYSQL(a_new_unique_index_is_a_key),
        ON_SQLITE(no_join_is_unknown_to_a_catalog_without_any),
        ON_POSTGRES(too_much_work_is_reported),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
