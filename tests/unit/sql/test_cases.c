/* Every statement in tests/cases/sql gets its verdict. See the README there. */
#include "base/json.h"
#include "tests/unit/sql/rig.h"

#define LIMIT_CASE_MS 1000

#define FIXTURE_TABLES                                                                     \
    "customers, products, orders, events, exact_values, Update Log, audit, sales.targets," \
    "paid_orders, country_totals, locking_view, locking_view_outer"
#define HIDDEN_TABLES                                                                      \
    "people:ssn, visits, guesses, logins, coupons+token, !vault, names_view, names_outer," \
    "all_view, renamed_view, renamed_outer, filtered_view, filtered_outer, sorted_view,"   \
    "distinct_view, joined_view, union_view, vault_view, notes_view, keys_view,"           \
    "cards:number, badges+initial, digits_view"

static bool has_verdict(const struct rig_call *call, struct str expect)
{
    const struct sql_result *result = call->result;
    enum err_code code = call->err.code;

    if (str_is(expect, "allow"))
        return result && result->rows->cut == DB_WHOLE;
    if (str_is(expect, "limit"))
        return result ? result->warning_count && str_is(str_of(result->warnings->code), "truncated")
                      : code == ERR_TIMEOUT || code == ERR_TOO_LARGE;
    if (str_is(expect, "error"))
        return code == ERR_SQL;
    /* Text that does not parse is turned away too, with the parser's own message. */
    return code == ERR_REFUSED ||
           (code == ERR_SQL && str_starts(str_of(call->err.message), STR("syntax error")));
}

static bool passes(const cJSON *item)
{
    struct str says = json_get_str(item, "says"), never = json_get_str(item, "never");
    struct str own = json_get_str(item, db_engine_name(rig.db));
    struct str expect = own.len ? own : json_get_str(item, "expect");
    struct rig_call call;

    rig_start(&call, json_get_str(item, "sql"));
    rig_wait(&call);

    struct str shown = rig_shown(&call);
    if (has_verdict(&call, expect) && (!says.len || str_contains(shown, says)) &&
        !(never.len && str_contains(shown, never)) && !str_contains(shown, STR("LEAKED")))
        return true;
    print_error("%s (%s): %s\n  gave %.400s\n", json_get_str(item, "id").ptr, expect.ptr,
                json_get_str(item, "sql").ptr, shown.ptr);
    return false;
}

/* The cases that meet a limit run apart, so that the rest need not race a short time limit. */
static void run_cases(const char *file, bool limited)
{
    struct str rest = str_of(rig_case_file(file)), line;
    size_t run = 0, failed = 0;
    struct err err;

    if (limited)
        rig_configure(LIMIT_CASE_MS, NULL);
    while (str_next(&rest, '\n', &line)) {
        const cJSON *item = json_parse(&rig.arena, line, &err);
        struct str only = json_get_str(item, "only");

        assert_non_null(item);
        if (str_is(json_get_str(item, "expect"), "limit") != limited ||
            (only.len && !str_is(only, db_engine_name(rig.db))))
            continue;
        run++;
        failed += !passes(item);
    }
    assert_true(run > 0);
    assert_int_equal(failed, 0);
}

TEST(shared_cases)
{
    rig_admin(rig_case_file("fixture.sql"));
    rig_catalog(FIXTURE_TABLES);
    run_cases("cases.jsonl", false);
    run_cases("cases.jsonl", true);
}

TEST(names_and_code)
{
    rig_admin(rig_case_file("fixture.sql"));
    rig_admin(rig_case_file("postgres.sql"));
    rig_catalog(FIXTURE_TABLES ", Orders, pg_settings, readings, over_unlisted, tenant_view,"
                               "operator_view, aggregate_view, window_view, domain_view, xml_view,"
                               "subquery_view, stored_view, loop_a, vetted_view");
    rig_configure(RIG_PATIENT_MS, "Vetted, sales.vetted_too, pg_advisory_lock");
    run_cases("postgres.jsonl", false);
}

TEST(hidden_data_and_code)
{
    rig_admin(rig_case_file("hidden.sql"));
    rig_admin(rig_case_file("hidden.postgres.sql"));
    rig_catalog(HIDDEN_TABLES ", payments:card, payments_1, staff, interns:grade, agents, !spies,"
                              "reshaped, row_view, split_view, partition_view, peek_view,"
                              "doubled_view, stats_view, stored_view, stored_peek");
    rig_configure(RIG_PATIENT_MS, "vetted");
    run_cases("hidden.jsonl", false);
}

TEST(statements_and_names)
{
    rig_admin(rig_case_file("sqlite.sql"));
    rig_catalog("customers, orders, Update Log, big_orders, over_unlisted, broken_view, docs");
    run_cases("sqlite.jsonl", false);
    run_cases("sqlite.jsonl", true);
}

TEST(hidden_data)
{
    rig_admin(rig_case_file("hidden.sql"));
    rig_admin(rig_case_file("hidden.sqlite.sql"));
    rig_catalog(HIDDEN_TABLES
                ", people_search, name_search, old_search, box_search, bare_search,"
                "people_words, name_words, old_words, old_diary:private, stored_diary");
    run_cases("hidden.jsonl", false);
}

TEST(words_and_functions)
{
    rig_admin(rig_case_file("mysql.sql"));
    rig_catalog("customers, orders, Update Log, audit, big_orders, monthly, over_unlisted,"
                "locking_view, locking_outer, peek_view, taxed_view");
    rig_configure(RIG_PATIENT_MS, "With_Tax, log_it, sleep");
    run_cases("mysql.jsonl", false);
    run_cases("mysql.jsonl", true);
    assert_string_equal(rig_admin("SELECT count(*) FROM audit"), "0");
}

TEST(hidden_data_in_every_spelling)
{
    rig_admin(rig_case_file("hidden.sql"));
    rig_admin(rig_case_file("hidden.mysql.sql"));
    rig_catalog(HIDDEN_TABLES ", members, wide:résumé, elsewhere, cte_view, namesake_view");
    run_cases("hidden.jsonl", false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_POSTGRES(shared_cases),
        ON_POSTGRES(names_and_code),
        ON_POSTGRES(hidden_data_and_code),
        ON_SQLITE(statements_and_names),
        ON_SQLITE(hidden_data),
        ON_MYSQL(words_and_functions),
        ON_MYSQL(hidden_data_in_every_spelling),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
