/* A plan is judged like a statement, and estimated without being run. */
#include "tests/unit/sql/rig.h"

#define COSTLY 100000

struct planned {
    bool done;
    struct sql_plan plan;
    const char *tables, *warnings;
    struct err err;
};

static void on_plan(void *ctx, const struct sql_plan *plan, const struct err *err)
{
    struct planned *planned = ctx;

    assert_false(planned->done);
    assert_true(!plan != !err);
    *planned = (struct planned){ .done = true, .tables = "", .warnings = "" };
    if (err)
        planned->err = *err;
    if (!plan)
        return;
    planned->plan = *plan;
    for (size_t i = 0; i < plan->table_count; i++)
        planned->tables = rig_printf("%s%.*s;", planned->tables, STR_ARG(plan->tables[i]));
    for (size_t i = 0; i < plan->warning_count; i++)
        planned->warnings = rig_printf("%s%s;", planned->warnings, plan->warnings[i].code);
}

static struct planned plan_of(const char *sql, enum err_code code)
{
    struct planned planned = { 0 };

    sql_plan(rig.gateway, rig.catalog, str_of(sql), on_plan, &planned);
    assert_false(planned.done);
    while (!planned.done)
        uv_run(&rig.loop, UV_RUN_ONCE);
    if (planned.err.code != code)
        fail_msg("%s\ngave %s", sql, planned.err.message);
    return planned;
}

static void fill(void)
{
    rig_admin("CREATE TABLE t (id integer PRIMARY KEY, n integer, ssn text);"
              "CREATE TABLE u (id integer PRIMARY KEY); CREATE TABLE unlisted (id integer);"
              "CREATE VIEW pairs AS SELECT x.n FROM t x, t AS y WHERE x.n < y.n;"
              "INSERT INTO t WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s"
              " WHERE i < 5000) SELECT i, i, '' FROM s");
    if (db_engine(rig.db) != DB_SQLITE)
        rig_admin(db_engine(rig.db) == DB_MYSQL ? "ANALYZE TABLE t" : "ANALYZE");
    rig_catalog("t:ssn, u, pairs");
}

TEST(tells_cheap_from_costly)
{
    static const struct {
        const char *sql, *tables;
        bool costly;
    } cases[] = {
        { "SELECT 1;", "", false },
        { "SELECT n FROM t -- all", "t;", false },
        { "SELECT sum(a.n) FROM t a JOIN t b ON b.id = a.id", "t;", false },
        { "WITH c AS (SELECT n FROM t LIMIT 5000) SELECT max(d.n) FROM c d", "t;", false },
        { "SELECT n FROM t UNION SELECT id FROM u", "t;u;", false },
        { "SELECT count(*) FROM t a, t b, t c", "t;", true },
        { "SELECT (SELECT count(*) FROM t b WHERE b.n < a.n) FROM t a", "t;", true },
        { "SELECT count(*) FROM pairs", "pairs;", true },
    };

    fill();
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct planned planned = plan_of(cases[i].sql, ERR_NONE);

        assert_string_equal(planned.tables, cases[i].tables);
        if (planned.plan.cost < 0 || (planned.plan.cost > COSTLY) != cases[i].costly)
            fail_msg("%s costs %g", cases[i].sql, planned.plan.cost);
    }
}

TEST(estimates_rows_past_the_row_limit)
{
    fill();
    assert_int_equal((int)plan_of("SELECT n FROM t", ERR_NONE).plan.rows, 5000);
    assert_int_equal(plan_of("SELECT nn FROM t", ERR_SQL).err.position, 8);
}

TEST(cannot_tell_the_cost_of_recursion)
{
    const char *endless = "WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s)"
                          " SELECT count(*) FROM s";

    assert_true(plan_of(endless, ERR_NONE).plan.cost < 0);
}

TEST(refuses_what_running_would)
{
    fill();
    plan_of("DELETE FROM t", ERR_REFUSED);
    plan_of("SELECT ssn FROM t", ERR_REFUSED);
    plan_of("SELECT * FROM t", ERR_REFUSED);
    plan_of("SELECT id FROM unlisted", ERR_REFUSED);
    plan_of("SELECT 1; SELECT 2", ERR_REFUSED);
    plan_of("SELECT nn FROM t", ERR_SQL);
}

TEST(warns_of_what_needs_no_rows)
{
    fill();
    assert_string_equal(
        plan_of("SELECT sum(u.id) FROM u JOIN t ON t.n = u.id WHERE t.n < 0", ERR_NONE).warnings,
        "fan_out;");
}

TEST(can_be_cancelled_at_every_turn)
{
    fill();
    for (unsigned turns = 0;; turns++) {
        struct planned planned = { 0 };
        struct sql_op *op =
            sql_plan(rig.gateway, rig.catalog, STR("SELECT n FROM pairs"), on_plan, &planned);

        for (unsigned i = 0; i < turns && !planned.done; i++)
            uv_run(&rig.loop, UV_RUN_ONCE);
        if (planned.done)
            return;
        sql_cancel(op);
        while (!planned.done)
            rig_pause();
        assert_int_equal(planned.err.code, ERR_CANCELLED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_POSTGRES(tells_cheap_from_costly),
        ON_SQLITE(tells_cheap_from_costly),
        ON_MYSQL(tells_cheap_from_costly),
        ON_POSTGRES(estimates_rows_past_the_row_limit),
        ON_SQLITE(cannot_tell_the_cost_of_recursion),
        ON_MYSQL(cannot_tell_the_cost_of_recursion),
        ON_POSTGRES(refuses_what_running_would),
        ON_SQLITE(refuses_what_running_would),
        ON_MYSQL(refuses_what_running_would),
        ON_POSTGRES(warns_of_what_needs_no_rows),
        ON_SQLITE(warns_of_what_needs_no_rows),
        ON_MYSQL(warns_of_what_needs_no_rows),
        ON_POSTGRES(can_be_cancelled_at_every_turn),
        ON_SQLITE(can_be_cancelled_at_every_turn),
        ON_MYSQL(can_be_cancelled_at_every_turn),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
