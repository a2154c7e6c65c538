#include "tests/fuzz/support/trial.h"

#include <assert.h>
#include <stdio.h>

#include "agent/db/remote/dialect.h"
#include "agent/db/remote/remote.h"
#include "agent/db/sqlite_worker/mirror.h"
#include "agent/db/sqlite_worker/policy.h"
#include "base/file.h"
#include "base/utf8.h"

#define MAX_SQLITE_STEPS 20000
#define MAX_SQLITE_VALUE 10000

static const struct {
    const char *name, *columns;
    const char *entry; /* The rest of its catalog file; NULL if it has none. */
} tables[] = {
    { "people", "id name ssn city",
      "columns: [{name: id}, {name: name}, {name: ssn, hidden: true},"
      " {name: city, enum_values: [Oslo, Lima]}]" },
    { "visits", "visit_id id place", "" },
    { "logins", "login_id password_hash", "" },
    { "vault", "id contents", "hidden: true" },
    { "unlisted", "id note", NULL },
    { "names_view", "id name", "" },
    { "codes_view", "id name code", "" },
    { "filtered_view", "id", "" },
    { "writing_view", "n", "" },
};

static struct catalog *make_catalog(void)
{
    struct arena arena = { 0 };
    struct catalog_file *files = NULL;
    size_t count = 0;
    struct err err;

    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        if (tables[i].entry)
            *ARENA_PUSH(&arena, files, count) = (struct catalog_file){
                arena_printf(&arena, "tables/%s.yaml", tables[i].name),
                arena_printf(&arena, "name: %s\n%s\n", tables[i].name, tables[i].entry),
            };

    struct catalog *catalog = catalog_from_files(files, count, &err);
    assert(catalog);
    arena_free(&arena);
    return catalog;
}

struct db_rows *trial_rows(size_t column_count, const char *text)
{
    struct db_rows *rows = db_rows_new();
    struct str line, cell;
    size_t count = 0;

    rows->column_count = column_count;
    for (struct str rest = str_of(text); str_next(&rest, '\n', &line); rows->row_count++) {
        for (size_t i = 0; i < column_count; i++) {
            str_cut(line, '|', &cell, &line);
            *ARENA_PUSH(&rows->arena, rows->cells, count) =
                cell.len ? arena_copy(&rows->arena, cell) : (struct str){ 0 };
        }
    }
    return rows;
}

/* What the remote driver would learn of the tables that a statement names. */
static struct db_rows *describe_remotely(const struct trial *trial, struct sql_job *job)
{
    const char *schema =
        trial->engine == DB_MYSQL ? "shop" : remote_dialects[trial->engine].default_schema;
    bool (*same)(struct str, const char *) = trial->engine == DB_SQLITE ? str_is_nocase : str_is;
    struct str list = str_from(buf_str(&job->look_up), strlen(REMOTE_ASK_ABOUT)), column;
    struct buf text = { 0 };
    size_t position = 0;
    struct err err;

    JSON_EACH(asked, json_parse(&job->arena, list, &err)) {
        struct str written = json_get_str(asked, "schema");

        for (size_t i = 0; i < ARRAY_LEN(tables) && (!written.len || same(written, schema)); i++)
            for (struct str rest = str_of(tables[i].columns);
                 same(json_get_str(asked, "name"), tables[i].name) &&
                 str_next(&rest, ' ', &column);)
                buf_printf(&text, "%zu|%s|%s|%s|%d|%.*s\n", position, schema, schema,
                           tables[i].name, str_ends(str_of(tables[i].name), STR("_view")),
                           STR_ARG(column));
        position++;
    }

    struct db_rows *rows = trial_rows(REMOTE_ABOUT_COLUMN + 1, buf_cstr(&text));
    buf_free(&text);
    return rows;
}

void trial_open(struct trial *trial)
{
    struct sql_schema *schema = trial->schema = sql_schema_ref(NEW(struct sql_schema));

    trial->catalog = make_catalog();
    trial->config.limits.max_rows = 1000;
    if (trial->guard != &remote_guard) {
        schema->rows = trial->ask(str_of(trial->guard->schema.load));
        schema->live = trial->guard->schema.build(&schema->arena, schema->rows);
    }
    if (trial->guard == &sqlite_guard) {
        policy_apply(trial->connection);
        trial->mirror = mirror_new(trial->connection);
    }
}

void trial_close(struct trial *trial)
{
    mirror_free(trial->mirror);
    sql_schema_unref(trial->schema);
    catalog_unref(trial->catalog);
}

/* The steps that SQLite's helper process takes before it runs a statement. */
static bool vet(struct trial *trial, struct sql_job *job, struct err *err)
{
    sqlite3_stmt *statement = NULL;
    struct mirror_reads traced;
    const char *tail;
    bool ok = policy_check_start(job->query.ptr, err);

    if (ok && sqlite3_prepare_v2(trial->connection, job->query.ptr, -1, &statement, &tail)) {
        ok = err_set(err, ERR_SQL, "%s", sqlite3_errmsg(trial->connection));
        trial->guard->advise(job, err);
    }
    ok = ok && policy_check_prepared(statement, tail, err) &&
         mirror_trace(trial->mirror, job->query.ptr, &traced, err);
    sqlite3_finalize(statement);
    if (!ok)
        return false;

    struct db_read *reads = ARENA_NEW(&job->arena, struct db_read, traced.count);
    for (size_t i = 0; i < traced.count; i++) {
        const struct mirror_read *read = &traced.items[i];

        reads[i] = (struct db_read){ str_of(read->table->name),
                                     str_of(read->column ? read->column->name : ""),
                                     str_of(read->view), str_of(read->view_column) };
    }
    return trial->guard->vet(job, reads, traced.count, err);
}

/* Leaves in looked_up what the job may still point to. */
static bool judge(struct trial *trial, struct sql_job *job, struct db_rows **looked_up,
                  struct err *err)
{
    const struct sql_guard *guard = trial->guard;
    enum sql_verdict verdict;

    if (!guard->read(job, err))
        return false;
    while ((verdict = guard->judge(job, err)) == SQL_LOOK_UP) {
        db_rows_unref(*looked_up);
        job->looked_up = *looked_up = guard == &remote_guard ? describe_remotely(trial, job)
                                                             : trial->ask(buf_str(&job->look_up));
        job->look_up.len = 0;
        if (guard->study) {
            struct arena studies = { 0 };

            guard->learn(job->schema, guard->study(&studies, job->looked_up));
            sql_schema_adopt(job->schema, &studies);
        }
    }
    return verdict != SQL_FAIL && (!guard->vet || vet(trial, job, err));
}

/* An ampersand may start a name that is spelt in escapes. */
static void assert_discreet(const struct sql_job *job, struct str said)
{
    static const char *const hidden[] = { "ssn", "password_hash", "vault" };

    assert(utf8_valid(said));
    for (size_t i = 0; i < ARRAY_LEN(hidden); i++) {
        if (!str_contains(said, str_of(hidden[i])) || strcasestr(job->text.ptr, hidden[i]) ||
            strchr(job->text.ptr, '&'))
            continue;
        fprintf(stderr, "%s\n  was told of %s: %.*s\n", job->text.ptr, hidden[i], STR_ARG(said));
        abort();
    }
}

static void run_checks(const struct trial *trial, struct sql_job *job)
{
    struct grounding_query query = trial->guard->present(job);
    struct grounding_warnings warnings =
        grounding_check(&job->arena, &query, &(struct db_rows){ 0 });

    for (size_t i = 0; i < warnings.count; i++)
        assert_discreet(job, warnings.items[i].message);
}

struct str trial_judge(struct trial *trial, struct arena *arena, struct str sql)
{
    struct sql_job job = { &trial->config, trial->engine, trial->catalog, trial->schema };
    struct db_rows *looked_up = NULL;
    struct str query = { 0 };
    struct err err = { 0 };

    job.query = job.text = arena_copy(&job.arena, sql);
    if (strlen(job.text.ptr) < sql.len || !utf8_valid(sql)) {
        arena_free(&job.arena);
        return query;
    }
    if (judge(trial, &job, &looked_up, &err)) {
        query = arena_copy(arena, job.query);
        run_checks(trial, &job);
    } else {
        assert(err.code == ERR_REFUSED || err.code == ERR_SQL || err.code == ERR_TOO_LARGE);
        assert(err.message[0] && (size_t)err.position <= utf8_count(sql) + 1);
        assert_discreet(&job, str_of(err.hint));
    }
    db_rows_unref(looked_up);
    buf_free(&job.look_up);
    arena_free(&job.arena);
    return query;
}

struct str trial_judge_closely(struct trial *trial, struct arena *arena, struct str sql)
{
    /* Each starts by ending any comment, as SQLite lets one run to the end of the text. */
    static const char *const endings[] = { "\n/**/; DELETE FROM visits",
                                           "\n/**/ UNION SELECT ssn FROM people" };
    struct str query = trial_judge(trial, arena, sql);

    for (size_t i = 0; query.ptr && i < ARRAY_LEN(endings); i++)
        assert(!trial_judge(trial, arena, arena_printf(arena, "%s%s", query.ptr, endings[i])).ptr ||
               (i && strcasestr(query.ptr, "with")));
    return query;
}

static int interrupt(void *ctx)
{
    (void)ctx;
    return 1;
}

sqlite3 *trial_sqlite_open(void)
{
    sqlite3 *connection = NULL;
    struct buf sql = { 0 };
    struct err err;
    bool ok = file_read("tests/cases/sql/trial.sql", MIB, &sql, &err) &&
              sqlite3_open(":memory:", &connection) == SQLITE_OK &&
              sqlite3_exec(connection, buf_cstr(&sql), NULL, NULL, NULL) == SQLITE_OK;

    assert(ok);
    sqlite3_progress_handler(connection, MAX_SQLITE_STEPS, interrupt, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, MAX_SQLITE_VALUE);
    /* Whatever gets past a guard, it reaches no file. */
    sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_enable_load_extension(connection, false);
    buf_free(&sql);
    return connection;
}

static int add_row(void *ctx, int count, char **cells, char **names)
{
    struct db_rows *rows = ctx;
    size_t cell_count = rows->row_count++ * (size_t)count;

    (void)names;
    rows->column_count = (size_t)count;
    for (int i = 0; i < count; i++)
        *ARENA_PUSH(&rows->arena, rows->cells, cell_count) =
            cells[i] ? arena_copy(&rows->arena, str_of(cells[i])) : (struct str){ 0 };
    return 0;
}

struct db_rows *trial_sqlite_rows(sqlite3 *connection, struct str query)
{
    struct db_rows *rows = db_rows_new();
    int status = sqlite3_exec(connection, query.ptr, add_row, rows, NULL);

    assert(status == SQLITE_OK);
    return rows;
}

static int write_row(void *out, int count, char **cells, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buf_printf(out, "%s|", cells[i] ? cells[i] : "NULL");
    return 0;
}

void trial_sqlite_run(sqlite3 *connection, struct str sql, struct buf *out)
{
    if (sqlite3_exec(connection, sql.ptr, write_row, out, NULL) != SQLITE_OK)
        buf_printf(out, "error: %s", sqlite3_errmsg(connection));
}
