#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"
#include "tests/unit/db/rig.h"

static const char *last_reads;

static bool note_reads(void *ctx, const struct db_read *reads, size_t count, struct err *err)
{
    (void)ctx;
    (void)err;
    last_reads = "";
    for (size_t i = 0; i < count; i++)
        last_reads = rig_printf("%s%s%.*s.%.*s%s%.*s", last_reads, i ? " " : "",
                                STR_ARG(reads[i].table), STR_ARG(reads[i].column),
                                reads[i].view.len ? "@" : "", STR_ARG(reads[i].view));
    return true;
}

/* NULL if vet was not called. */
static const char *reads_under(uint64_t rules, const char *sql)
{
    struct db_request *request = rig_request(sql);

    last_reads = NULL;
    request->vet = note_reads;
    request->vet_rules = rules;
    rig_run(request);
    return last_reads;
}

static const char *reads_of(const char *sql)
{
    return reads_under(0, sql);
}

static const char *in_folder(const char *name)
{
    return rig_printf("%s/%s", rig.folder, name);
}

static void open_file(const char *path)
{
    rig_open((struct db_config){ rig_printf("sqlite:%s", path) });
}

TEST(values_are_exact)
{
    assert_string_equal(rig_query("SELECT 0.1, 100.0, 5e-324, 1e22, 1e999, -1e999, x'00ff', x'',"
                                  " -9223372036854775808"),
                        "0.1|100.0|5e-324|1e+22|Infinity|-Infinity|\\x00ff|\\x|"
                        "-9223372036854775808");
}

TEST(kinds_come_from_declarations_and_values)
{
    const char *declared = "id:INTEGER:number,ssn:TEXT:text,active:BOOLEAN:boolean,born:DATE:date";

    assert_string_equal(rig_query("SELECT id, ssn, active, born FROM people"),
                        "1|111|true|1990-01-31;2|222|false|NULL");
    assert_string_equal(rig_columns(), declared);
    rig_query("SELECT id, ssn, active, born FROM people WHERE false");
    assert_string_equal(rig_columns(), declared);

    rig_query("SELECT '2025-03' a, '2025-03-09T02:30:00.5+01:00' b, '2025-13' c,"
              " '2025-03-09 draft' d, 1 e, 1 f UNION ALL SELECT NULL, NULL, NULL, NULL, 1.5, 'x'");
    assert_string_equal(rig_columns(), "a:TEXT:date,b:TEXT:date,c:TEXT:text,d:TEXT:text,"
                                       "e:REAL:number,f:ANY:text");

    rig_write_sqlite(rig.path, "UPDATE people SET active = 2, born = 1700000000 WHERE id = 1");
    assert_string_equal(rig_query("SELECT active, born FROM people"), "2|1700000000;0|NULL");
    assert_string_equal(rig_columns(), "active:BOOLEAN:number,born:DATE:number");
}

TEST(only_one_query_is_allowed)
{
    const char *copy = in_folder("copy.db");
    const char *const cases[][2] = {
        { "DELETE FROM people", "DELETE" },
        { "/* x */ ; drop table nowhere", "DROP" },
        { "CREATE TEMP TABLE t (a)", "CREATE" },
        { "WITH x AS (SELECT 1) UPDATE people SET name = 'x' RETURNING ssn", "change" },
        { rig_printf("ATTACH '%s' AS other", copy), "ATTACH" },
        { rig_printf("VACUUM INTO '%s'", copy), "VACUUM" },
        { "\xEF\xBB\xBFPRAGMA table_info(people)", "PRAGMA" },
        { "BEGIN", "BEGIN" },
        { "EXPLAIN SELECT 1", "EXPLAIN" },
        { " -- nothing\n;", "no statement" },
        { "SELECT 1; SELECT 2", "only one" },
        { "SELECT ?", "parameters" },
        { "SELECT load_extension('x')", "load_extension" },
        { "SELECT fts3_tokenizer('simple')", "fts3_tokenizer" },
        { "SELECT * FROM pragma_database_list", "pragma_database_list" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        rig_fails(cases[i][0], ERR_REFUSED, cases[i][1]);
    rig_fails("SELECT * FROM dbstat", ERR_SQL, "no such table");
    assert_int_equal(access(copy, F_OK), -1);
    assert_string_equal(rig_query("/* drop */ SELECT 'a;b' AS \"update\", name FROM people; -- x"),
                        "a;b|Ada;a;b|Bo");
}

TEST(virtual_tables_and_old_views_work)
{
    assert_string_equal(rig_query("SELECT value FROM json_each('[4, 5]')"), "4;5");
    assert_string_equal(rig_query("SELECT title FROM notes WHERE notes MATCH 'red'"), "first");
    assert_string_equal(rig_query("SELECT id FROM boxes WHERE low < 5"), "1");
    assert_string_equal(rig_query("SELECT * FROM \"legacy\""), "a string|1");
    assert_string_equal(
        rig_query("SELECT c.name FROM pragma_table_list t, pragma_index_list(t.name)"
                  " i, pragma_index_info(i.name) c WHERE t.name = 'people'"),
        "ssn");
    assert_string_equal(rig_query("SELECT \"table\" FROM pragma_foreign_key_list('orders')"),
                        "people");
}

TEST(vet_sees_every_read)
{
    static const char *const cases[][2] = {
        { "SELECT 1", "" },
        { "SELECT count(*) FROM PEOPLE", "people." },
        { "SELECT * FROM main.codes", "codes.code codes.label" },
        { "SELECT name FROM people WHERE SSN LIKE '1%'", "people.name people.ssn" },
        { "SELECT 1 FROM people JOIN (SELECT '111' AS ssn) USING (ssn)", "people.ssn" },
        { "SELECT 1 FROM people NATURAL JOIN orders", "people.id orders.id" },
        { "SELECT 1 FROM people a FULL JOIN people b USING (ssn)", "people.ssn" },
        { "SELECT 1 FROM codes RIGHT JOIN orders ON true", "codes. orders." },
        { "SELECT 1 FROM (SELECT ssn FROM people)", "people.ssn" },
        { "SELECT oid FROM orders", "orders.number" },
        { "SELECT (SELECT rowid FROM codes) FROM people", "people.id codes." },
        { "WITH people AS (SELECT 1 AS a) SELECT count(*), a FROM people", "" },
        { "WITH names AS (SELECT ssn FROM people) SELECT * FROM names", "people.ssn" },
        { "SELECT count(*) FROM names", "names. people.id@names people.name@names" },
        { "SELECT * FROM buyers", "buyers.name names.id@buyers names.name@buyers orders.id@buyers "
                                  "people.id@names people.name@names" },
        { "SELECT a FROM legacy", "legacy.a" },
        { "SELECT 1 FROM notes('red')", "notes.title notes.body" },
        { "SELECT * FROM sqlite_schema, json_each('[]'), pragma_table_xinfo('codes')", "" },
    };

    /* The second pass meets whatever the first has cached. */
    for (size_t i = 0; i < 2 * ARRAY_LEN(cases); i++)
        assert_string_equal(reads_of(cases[i % ARRAY_LEN(cases)][0]),
                            cases[i % ARRAY_LEN(cases)][1]);
}

TEST(vet_sees_into_wide_tables_and_statistics)
{
    const char *columns = "c0";

    for (int i = 1; i < 80; i++)
        columns = rig_printf("%s, c%d", columns, i);
    rig_write_sqlite(rig.path, rig_printf("CREATE TABLE \"Wide \"\"One\" (%s); ANALYZE", columns));
    assert_string_equal(reads_of("SELECT 1 FROM [wide \"one] NATURAL JOIN (SELECT 1 AS c70)"),
                        "Wide \"One.c70");
    assert_string_equal(reads_of("SELECT stat FROM sqlite_stat1"), "sqlite_stat1.stat");
}

static bool refuse(void *ctx, const struct db_read *reads, size_t count, struct err *err)
{
    note_reads(ctx, reads, count, err);
    return err_set(err, ERR_REFUSED, "not %s", last_reads);
}

static bool cancel_self(void *ctx, const struct db_read *reads, size_t count, struct err *err)
{
    db_cancel(((struct rig_call *)ctx)->op);
    return note_reads(ctx, reads, count, err);
}

TEST(vet_can_stop_a_statement_before_it_runs)
{
    struct db_request *request = rig_request(RIG_ENDLESS ", people");

    request->vet = refuse;
    rig_run_fails(request, ERR_REFUSED, "not people.");
    assert_string_equal(rig_query("SELECT 1"), "1");
    request->vet = cancel_self;
    rig_run_fails(request, ERR_CANCELLED, "cancelled");

    request = rig_request("SELECT 1 FROM people INDEXED BY sqlite_autoindex_people_1");
    request->vet = note_reads;
    rig_run_fails(request, ERR_REFUSED, "INDEXED BY");
}

static bool refuse_all(void *ctx, const struct db_read *reads, size_t count, struct err *err)
{
    note_reads(ctx, reads, count, err);
    return err_set(err, ERR_REFUSED, "hidden");
}

TEST(only_what_the_same_rules_have_allowed_skips_vet)
{
    struct db_request *secret = rig_request("SELECT ssn FROM people");
    struct db_request *failing = rig_request("SELECT json(id || '{') FROM people");

    assert_string_equal(reads_under(1, "SELECT id, born FROM people"), "people.id people.born");
    assert_null(reads_under(1, "SELECT max(id) FROM people"));
    failing->vet = secret->vet = refuse_all;
    failing->vet_rules = secret->vet_rules = 1;
    assert_true(rig_run_fails(failing, ERR_SQL, "JSON")->quotes_rows);
    rig_run_fails(secret, ERR_REFUSED, "hidden");
    rig_run_fails(secret, ERR_REFUSED, "hidden");

    assert_string_equal(reads_under(1, secret->sql.ptr), "people.ssn");
    secret->vet_rules = 2;
    rig_run_fails(secret, ERR_REFUSED, "hidden");
    secret->vet_rules = 0;
    rig_run_fails(secret, ERR_REFUSED, "hidden");
}

TEST(a_repeated_statement_sees_new_rows_and_columns)
{
    const char *sql = "SELECT * FROM growing";

    rig_write_sqlite(rig.path, "PRAGMA journal_mode = WAL; CREATE TABLE growing (a)");
    assert_string_equal(reads_under(1, sql), "growing.a");
    rig_write_sqlite(rig.path, "INSERT INTO growing VALUES (1)");
    assert_string_equal(rig_query(sql), "1");
    rig_write_sqlite(rig.path, "ALTER TABLE growing ADD password");
    assert_string_equal(reads_under(1, sql), "growing.a growing.password");
    for (int i = 0; i < 40; i++)
        assert_string_equal(rig_query(rig_printf("SELECT %d", i / 2)), rig_printf("%d", i / 2));
    assert_string_equal(rig_query(sql), "1|NULL");
}

TEST(memory_is_bounded)
{
    rig_fails("SELECT length(randomblob(900000000))", ERR_TOO_LARGE, "memory");
    rig_fails("SELECT zeroblob(400000000)", ERR_TOO_LARGE, "limit");
}

static pid_t worker_pid(void)
{
    return (pid_t)strtol(rig_read_file("/proc/thread-self/children"), NULL, 10);
}

TEST(a_worker_is_kept_and_replaced_when_it_dies)
{
    struct rig_call call;

    rig_query("SELECT 1");
    pid_t first = worker_pid();
    rig_fails("SELECT nope", ERR_SQL, "nope");
    assert_true(first > 0 && worker_pid() == first);

    rig_start(&call, rig_request(RIG_ENDLESS));
    kill(first, SIGKILL);
    assert_int_equal(rig_wait(&call), ERR_UNAVAILABLE);
    assert_str_has(str_of(call.err.message), "SIGKILL");

    rig_start(&call, rig_request(RIG_ENDLESS));
    assert_true(worker_pid() > 0);
    db_cancel(call.op);
    assert_int_equal(rig_wait(&call), ERR_CANCELLED);
    while (worker_pid())
        rig_pause();
}

TEST(a_changed_or_replaced_file_gives_current_rows)
{
    const char *other = in_folder("other.db");

    assert_string_equal(reads_of("SELECT * FROM codes"), "codes.code codes.label");
    rig_write_sqlite(rig.path, "ALTER TABLE codes ADD secret; INSERT INTO codes VALUES (1, 2, 3)");
    assert_string_equal(reads_of("SELECT * FROM codes"), "codes.code codes.label codes.secret");
    assert_str(db_cell(rig.rows, 0, 2), "3");

    rig_write_sqlite(other, "CREATE TABLE codes AS SELECT 'new' AS code");
    assert_int_equal(rename(other, rig.path), 0);
    assert_string_equal(rig_query("SELECT * FROM codes"), "new");
    assert_int_equal(unlink(rig.path), 0);
    rig_fails("SELECT * FROM codes", ERR_UNAVAILABLE, "No such file");
}

static void note_chunk(void *ctx, const struct db_rows *rows)
{
    (void)rows;
    ((struct rig_call *)ctx)->chunk_count++;
}

/* Runs the change while a long read of the file is paused. */
static const struct err *read_around(void (*change)(void))
{
    struct db_request *request = rig_request("SELECT * FROM long");
    struct rig_call *call = ARENA_NEW(&rig.arena, struct rig_call, 1);
    const char *table = "DROP TABLE IF EXISTS long; CREATE TABLE long AS WITH RECURSIVE n(i) AS"
                        " (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)"
                        " SELECT printf('%.1000c', 'x') FROM n";

    rig_write_sqlite(rig.path, table);
    rig_write_sqlite(in_folder("other.db"), table);
    request->on_chunk = note_chunk;
    rig_start(call, request);
    for (size_t resumed = 0; !call->done; rig_pause()) {
        if (resumed == call->chunk_count)
            continue;
        if (resumed++ == 0)
            change();
        db_resume(call->op);
    }
    rig_wait(call);
    return &call->err;
}

static void rename_over(void)
{
    assert_int_equal(rename(in_folder("other.db"), rig.path), 0);
}

static void copy_over(void)
{
    struct buf bytes = { 0 };
    struct err err;
    int fd = open(rig.path, O_WRONLY | O_TRUNC | O_CLOEXEC);

    assert_true(file_read(in_folder("other.db"), 8 * MIB, &bytes, &err) &&
                fd_write_all(fd, buf_str(&bytes)));
    close(fd);
    buf_free(&bytes);
}

TEST(a_file_that_is_copied_over_during_a_query_gives_no_mixed_rows)
{
    assert_str_has(str_of(read_around(copy_over)->message), "changed while it was being read");
    assert_int_equal(read_around(rename_over)->code, ERR_NONE);
}

TEST(a_wal_database_shows_what_is_committed)
{
    sqlite3 *writer;

    rig_write_sqlite(rig.path, "PRAGMA journal_mode = WAL");
    assert_string_equal(rig_query("SELECT count(*) FROM orders"), "2");
    sqlite3_open(rig.path, &writer);
    sqlite3_exec(writer,
                 "DELETE FROM orders; ALTER TABLE codes ADD more; BEGIN; DELETE FROM people", NULL,
                 NULL, NULL);
    assert_string_equal(rig_query("SELECT count(*) FROM orders UNION SELECT count(*) FROM people"),
                        "0;2");
    assert_string_equal(reads_of("SELECT more FROM codes"), "codes.more");
    sqlite3_close(writer);
}

TEST(a_lock_is_named_as_the_cause)
{
    struct db_request *request = rig_request("SELECT count(*) FROM people");
    sqlite3 *writer;

    rig_run(request);
    sqlite3_open(rig.path, &writer);
    assert_int_equal(sqlite3_exec(writer, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    request->limits.timeout_ms = 1500;
    rig_run_fails(request, ERR_TIMEOUT, "locked");
    sqlite3_close(writer);
    assert_string_equal(rig_run(request), "2");
}

TEST(urls_name_a_file_that_must_exist)
{
    const char *odd = in_folder("a b?c%41#.db"), *missing = in_folder("missing.db");

    rig_write_sqlite(odd, "CREATE TABLE t AS SELECT 5");
    rig_open((struct db_config){ rig_printf("sqlite://%s", odd) });
    assert_string_equal(rig_query("SELECT * FROM t"), "5");
    assert_string_equal(db_name(rig.db), "a b?c%41#.db");
    assert_string_equal(rig_describe(DB_DESCRIBE_TIME_ZONE), "UTC");

    open_file(missing);
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "missing.db: No such file");
    assert_int_equal(access(missing, F_OK), -1);
    open_file(rig.folder);
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "not a file");
    rig_open((struct db_config){ "sqlite+pysqlite://tests/unit/db/sqlite.sql" });
    rig_fails("SELECT 1", ERR_UNAVAILABLE, "not a database");

    assert_str_has(str_of(rig_open_fails((struct db_config){ "sqlite://" })->hint), "sqlite:PATH");
    assert_str_has(str_of(rig_open_fails((struct db_config){ rig.url, "Mars/Olympus" })->message),
                   "Mars/Olympus");
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, rig_with_sqlite, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FILE(values_are_exact),
        WITH_FILE(kinds_come_from_declarations_and_values),
        WITH_FILE(only_one_query_is_allowed),
        WITH_FILE(virtual_tables_and_old_views_work),
        WITH_FILE(vet_sees_every_read),
        WITH_FILE(vet_sees_into_wide_tables_and_statistics),
        WITH_FILE(vet_can_stop_a_statement_before_it_runs),
        WITH_FILE(only_what_the_same_rules_have_allowed_skips_vet),
        WITH_FILE(a_repeated_statement_sees_new_rows_and_columns),
        WITH_FILE(memory_is_bounded),
        WITH_FILE(a_worker_is_kept_and_replaced_when_it_dies),
        WITH_FILE(a_changed_or_replaced_file_gives_current_rows),
        WITH_FILE(a_file_that_is_copied_over_during_a_query_gives_no_mixed_rows),
        WITH_FILE(a_wal_database_shows_what_is_committed),
        WITH_FILE(a_lock_is_named_as_the_cause),
        WITH_FILE(urls_name_a_file_that_must_exist),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
