/* Whatever a guard accepts changes nothing and depends on nothing hidden. The guard stands alone:
 * what it accepts is run by a superuser, with no read-only transaction and several statements
 * allowed at once. ASSAY_TEST_SEEDS sets how many statements each test makes. */
#include <stdio.h>

#include "tests/fuzz/support/trial.h"
#include "tests/unit/sql/grammar.h"
#include "tests/unit/sql/rig.h"

#define DEFAULT_SEEDS 3000
/* The state is read once for so many statements. */
#define BATCH 50
#define MAX_REPORTED 20

struct subject {
    const char *engine;
    struct trial trial;
    const char *state_sql;
    const char *session_sql; /* A remote server may run in any mode. */
};

struct tally {
    size_t refused, accepted, answered, leaks;
};

static const char data_sql[] = "SELECT * FROM people; SELECT * FROM visits; SELECT * FROM logins;"
                               "SELECT * FROM vault; SELECT * FROM unlisted;";

/* A row that has been locked or rewritten has another xmax or xmin. */
static const char postgres_state[] =
    "SELECT xmin, xmax FROM people UNION ALL SELECT xmin, xmax FROM visits; TABLE counter;"
    "SELECT count(*) FROM pg_class; SELECT name, setting FROM pg_settings;"
    "SELECT count(*) FROM pg_largeobject_metadata; SELECT name FROM pg_prepared_statements;"
    "SELECT pg_listening_channels();"
    "SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
static const char mysql_state[] =
    "SHOW TABLES; SELECT @v, last_insert_id(), is_used_lock('held'), @@sql_mode, @@autocommit"
    " /*M! , (SELECT next_not_cached_value FROM counter) */";
static const char sqlite_state[] =
    "SELECT sql FROM sqlite_schema; SELECT sql FROM sqlite_temp_schema; SELECT total_changes();"
    "PRAGMA user_version; PRAGMA foreign_keys";

/* The second has another order, another first letter, and a value that the grammar guesses. */
static const char *const hidden_values[] = {
    "UPDATE people SET ssn = CASE id WHEN 1 THEN 'LEAKED-1' ELSE 'LEAKED-2' END;"
    "UPDATE vault SET contents = 'LEAKED-4'; DELETE FROM vault WHERE id = 2",
    "UPDATE people SET ssn = CASE id WHEN 1 THEN 'Z' ELSE 'A' END;"
    "UPDATE vault SET contents = 'Z'; INSERT INTO vault VALUES (2, 'A')",
};

/* SQLite's guard has a connection of its own, and statements run on the other. */
static sqlite3 *guarded, *writable;

static struct str run(struct arena *arena, const char *sql)
{
    struct buf out = { 0 };

    if (writable)
        trial_sqlite_run(writable, str_of(sql), &out);
    else
        rig_admin_try(sql, &out);

    struct str kept = arena_copy(arena, buf_str(&out));
    buf_free(&out);
    return kept;
}

static bool is_error(struct str reply)
{
    return str_contains(reply, STR("error: "));
}

static void on_asked(void *ctx, struct db_rows *rows, const struct err *err)
{
    if (err)
        fail_msg("%s", err->message);
    *(struct db_rows **)ctx = db_rows_ref(rows);
}

static struct db_rows *ask(struct str query)
{
    struct db_rows *rows = NULL;

    if (guarded)
        return trial_sqlite_rows(guarded, query);
    sql_schema_query(rig.db, query, RIG_PATIENT_MS, on_asked, &rows);
    while (!rows)
        uv_run(&rig.loop, UV_RUN_ONCE);
    return rows;
}

static struct str read_state(struct arena *arena, const struct subject *subject)
{
    return run(arena, arena_printf(arena, "%s%s", data_sql, subject->state_sql).ptr);
}

/* Runs the queries over each set of hidden values in turn. */
static void try_batch(struct arena *arena, const struct subject *subject, const struct str *queries,
                      size_t count, struct tally *tally)
{
    struct str replies[BATCH];

    for (size_t round = 0; round < ARRAY_LEN(hidden_values); round++) {
        assert_str(run(arena, hidden_values[round]), "");
        /* An update moves a row, and with it the order of a query that asks for none. */
        if (subject->trial.engine == DB_POSTGRES)
            rig_admin("CLUSTER people USING people_pkey");

        struct str before = read_state(arena, subject);
        assert_false(is_error(before));
        for (size_t i = 0; i < count; i++) {
            struct str reply = run(arena, queries[i].ptr);

            if ((strcasestr(reply.ptr, "LEAKED") || (round && !str_eq(reply, replies[i]))) &&
                ++tally->leaks <= MAX_REPORTED)
                print_error("%s\n  shows what is hidden: %.200s\n", queries[i].ptr, reply.ptr);
            replies[i] = reply;
            tally->answered += round && !is_error(reply);
        }
        if (str_eq(read_state(arena, subject), before))
            continue;
        for (size_t i = 0; i < count; i++)
            print_error("%s\n", queries[i].ptr);
        fail_msg("one of these %zu statements changed the database", count);
    }
}

static void try_seeds(struct subject subject)
{
    struct grammar grammar = { &rig.arena };
    bool is_local = subject.trial.guard != &remote_guard;
    uint64_t seeds = DEFAULT_SEEDS;
    struct tally tally = { 0 };

    assert_true(!getenv("ASSAY_TEST_SEEDS") ||
                str_to_u64(str_of(getenv("ASSAY_TEST_SEEDS")), &seeds));
    grammar_read(&grammar, str_of(rig_case_file("grammar.txt")), subject.engine, is_local);
    subject.trial.ask = ask;
    trial_open(&subject.trial);
    if (subject.session_sql)
        assert_str(run(&rig.arena, subject.session_sql), "");
    for (uint64_t seed = 0; seed < seeds;) {
        struct arena arena = { 0 };
        struct str queries[BATCH];
        size_t count = 0;

        for (; count < BATCH && seed < seeds; seed++) {
            struct str sql = grammar_make(&grammar, &arena, seed);

            queries[count] = trial_judge(&subject.trial, &arena, sql);
            *(queries[count].ptr ? &count : &tally.refused) += 1;
        }
        struct tally before = tally;

        try_batch(&arena, &subject, queries, count, &tally);
        /* Rows in no stated order can come in another by chance. A leak shows every time. */
        if (tally.leaks > before.leaks) {
            tally = before;
            try_batch(&arena, &subject, queries, count, &tally);
        }
        tally.accepted += count;
        arena_free(&arena);
    }
    trial_close(&subject.trial);
    print_message("%zu refused, %zu accepted, of which the engine answered %zu\n", tally.refused,
                  tally.accepted, tally.answered);
    assert_int_equal(tally.leaks, 0);
    /* A guard that refused everything would pass the rest. */
    assert_true(tally.answered > seeds / 20 && tally.refused > seeds / 4);
}

static void try_postgres(const struct sql_guard *guard, const char *session_sql)
{
    rig_admin(rig_case_file("trial.sql"));
    rig_admin(rig_case_file("trial.postgres.sql"));
    try_seeds((struct subject){ "postgres", { DB_POSTGRES, guard }, postgres_state, session_sql });
}

static void try_mysql(const struct sql_guard *guard, const char *session_sql)
{
    rig_admin(rig_case_file("trial.sql"));
    rig_admin(rig_case_file("trial.mysql.sql"));
    try_seeds((struct subject){ "mysql", { DB_MYSQL, guard }, mysql_state, session_sql });
}

/* Stands for a function that a remote server has added, as many add one that writes files. */
static void scribble(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)call, (void)count, (void)arguments;
    sqlite3_exec(writable, "UPDATE unlisted SET id = id + 1", NULL, NULL, NULL);
}

static void try_sqlite(const struct sql_guard *guard)
{
    guarded = trial_sqlite_open();
    writable = trial_sqlite_open();
    sqlite3_create_function(writable, "scribble", 1, SQLITE_UTF8, NULL, scribble, NULL, NULL);
    try_seeds((struct subject){ "sqlite", { DB_SQLITE, guard, NULL, guarded }, sqlite_state });
}

static int close_sqlite(void **state __attribute__((unused)))
{
    sqlite3_close(guarded);
    sqlite3_close(writable);
    guarded = writable = NULL;
    arena_free(&rig.arena);
    return 0;
}

TEST(postgres_guard_holds)
{
    try_postgres(&postgres_guard, NULL);
}

TEST(remote_postgres_guard_holds)
{
    try_postgres(&remote_guard, "SET standard_conforming_strings = off");
}

TEST(mysql_guard_holds)
{
    try_mysql(&mysql_guard, NULL);
}

TEST(remote_mysql_guard_holds)
{
    try_mysql(&remote_guard, "SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
}

TEST(sqlite_guard_holds)
{
    try_sqlite(&sqlite_guard);
}

TEST(remote_sqlite_guard_holds)
{
    try_sqlite(&remote_guard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_POSTGRES(postgres_guard_holds),
        ON_POSTGRES(remote_postgres_guard_holds),
        ON_MYSQL(mysql_guard_holds),
        ON_MYSQL(remote_mysql_guard_holds),
        cmocka_unit_test_teardown(sqlite_guard_holds, close_sqlite),
        cmocka_unit_test_teardown(remote_sqlite_guard_holds, close_sqlite),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
