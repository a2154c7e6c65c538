#include "agent/db/sqlite_worker/mirror.h"

#include "agent/db/sqlite_worker/origin.h"
#include "agent/db/sqlite_worker/text.h"

#define EXPLAIN "EXPLAIN "
#define CREATE_VIEW "CREATE VIEW "

enum {
    EXPLAIN_OPCODE = 1,
    EXPLAIN_P1,
    EXPLAIN_P2,
    EXPLAIN_P3,
    EXPLAIN_P4
};

struct mirror {
    sqlite3 *db;
    struct stand_in_schema schema;
    uint64_t traces;
    struct arena scratch;      /* For one trace. */
    struct stand_in **touched; /* By the statement that is being compiled. */
    size_t touched_count;
    bool matches; /* It uses MATCH, whose pattern can name any column. */
};

static struct str text_at(sqlite3_stmt *statement, int column)
{
    return str_of((const char *)sqlite3_column_text(statement, column));
}

static void touch(struct mirror *mirror, struct stand_in *table)
{
    if (!table->is_touched)
        *ARENA_PUSH(&mirror->scratch, mirror->touched, mirror->touched_count) = table;
    table->is_touched = true;
}

/* Sees every column that is named, even one that the optimiser then drops. */
static int note_name(void *ctx, int action, const char *table_name, const char *column_name,
                     const char *schema, const char *view)
{
    struct mirror *mirror = ctx;

    (void)view;
    mirror->matches |= action == SQLITE_FUNCTION && str_is_nocase(str_of(column_name), "match");
    /* With no column, the name may be a CTE's; outside main, it is the view under study. */
    if (action != SQLITE_READ || !str_of(column_name).len || !str_is(str_of(schema), "main"))
        return SQLITE_OK;

    struct stand_in *table = map_get(&mirror->schema.by_name, str_of(table_name));
    if (!table)
        return SQLITE_OK;
    touch(mirror, table);
    for (size_t i = 0; i < table->column_count; i++) {
        struct stand_in_column *column = &table->columns[i];

        column->is_read |= strcmp(column_name, column->name) == 0 ||
                           (column->is_rowid && strcmp(column_name, "ROWID") == 0);
    }
    return SQLITE_OK;
}

struct column_read {
    struct str cursor;
    size_t column;
};

/* Columns are matched up last, as a subroutine may come before the code that opens its table. */
static void note_program(struct mirror *mirror, sqlite3_stmt *program)
{
    struct arena *scratch = &mirror->scratch;
    struct map cursors = { 0 };
    struct column_read *reads = NULL;
    size_t count = 0;

    while (sqlite3_step(program) == SQLITE_ROW) {
        struct str opcode = text_at(program, EXPLAIN_OPCODE);
        struct stand_in *table;

        if (str_is(opcode, "VColumn")) {
            *ARENA_PUSH(scratch, reads, count) = (struct column_read){
                arena_copy(scratch, text_at(program, EXPLAIN_P1)),
                (size_t)sqlite3_column_int(program, EXPLAIN_P2),
            };
        } else if (str_is(opcode, "VOpen") &&
                   (table = map_get(&mirror->schema.by_handle, text_at(program, EXPLAIN_P4)))) {
            touch(mirror, table);
            *map_at(scratch, &cursors, arena_copy(scratch, text_at(program, EXPLAIN_P1))) = table;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct stand_in *table = map_get(&cursors, reads[i].cursor);

        if (table && reads[i].column < table->column_count)
            table->columns[reads[i].column].is_read = true;
    }
}

/* Also clears the table's marks. */
static void list_table(struct arena *arena, struct stand_in *table, const char *view, bool matches,
                       struct mirror_reads *reads)
{
    size_t count_before = reads->count;
    bool is_searched = false;

    for (size_t i = 0; i < table->column_count; i++)
        is_searched |= table->columns[i].is_search && (table->columns[i].is_read || matches);
    for (size_t i = 0; i < table->column_count; i++) {
        struct stand_in_column *column = &table->columns[i];

        if (!column->is_search && (column->is_read || is_searched))
            *ARENA_PUSH(arena, reads->items, reads->count) =
                (struct mirror_read){ table, column, view, "" };
        column->is_read = false;
    }
    if (reads->count == count_before)
        *ARENA_PUSH(arena, reads->items, reads->count) =
            (struct mirror_read){ table, NULL, view, "" };
    table->is_touched = false;
}

static bool list_reads(struct mirror *mirror, const char *sql, const char *view,
                       struct mirror_reads *reads)
{
    const char *explain = arena_printf(&mirror->scratch, EXPLAIN "%s", sql).ptr;
    sqlite3_stmt *program;
    bool ok = sqlite3_prepare_v2(mirror->db, explain, -1, &program, NULL) == SQLITE_OK;

    if (ok) {
        note_program(mirror, program);
        ok = sqlite3_finalize(program) == SQLITE_OK;
    }
    for (size_t i = 0; i < mirror->touched_count; i++)
        list_table(view[0] ? &mirror->schema.arena : &mirror->scratch, mirror->touched[i], view,
                   mirror->matches, reads);
    mirror->matches = false;
    mirror->touched = NULL;
    mirror->touched_count = 0;
    return ok;
}

static bool refuse_untraceable(struct mirror *mirror, struct err *err)
{
    err_set(err, ERR_REFUSED, "cannot tell which columns the statement reads (%s)",
            sqlite3_errmsg(mirror->db));
    return err_hint(err, "INDEXED BY is not supported, in a statement or in a view.");
}

/* For a moment, a temporary view with the real body takes the stand-in's place. */
static bool list_view_body(struct mirror *mirror, const struct stand_in *view,
                           struct mirror_reads *body, struct err *err)
{
    char *create = sqlite3_mprintf("CREATE TEMP VIEW %s",
                                   str_from(str_of(view->sql), strlen(CREATE_VIEW)).ptr);
    char *select = sqlite3_mprintf("SELECT * FROM temp.\"%w\"", view->name);
    char *drop = sqlite3_mprintf("DROP VIEW temp.\"%w\"", view->name);
    sqlite3_stmt *creation = NULL;

    /* Not sqlite3_exec: of the file's text, only the first statement may run. */
    if (sqlite3_prepare_v2(mirror->db, create, -1, &creation, NULL) == SQLITE_OK)
        sqlite3_step(creation);

    bool ok =
        (sqlite3_finalize(creation) == SQLITE_OK && list_reads(mirror, select, view->name, body)) ||
        refuse_untraceable(mirror, err);
    sqlite3_exec(mirror->db, drop, NULL, NULL, NULL);
    sqlite3_free(create);
    sqlite3_free(select);
    sqlite3_free(drop);
    return ok;
}

/* Of the column, or with NULL, of the table's rows. NULL on failure. */
static const struct mirror_reads *learn_origin(struct mirror *mirror, const struct stand_in *table,
                                               const struct stand_in_column *column,
                                               struct err *err)
{
    struct mirror_reads *reads = ARENA_NEW(&mirror->schema.arena, struct mirror_reads, 1);
    const char *query = column ? origin_of_column(&mirror->scratch, table, column)
                               : origin_of_rows(&mirror->scratch, table);
    bool ok = true;

    /* Old files may rely on "strings" in double quotes. */
    if (query || (!column && table->kind == STAND_IN_VIEW)) {
        sqlite3_db_config(mirror->db, SQLITE_DBCONFIG_DQS_DML, 1, NULL);
        ok = query
                 ? list_reads(mirror, query, table->name, reads) || refuse_untraceable(mirror, err)
                 : list_view_body(mirror, table, reads, err);
        sqlite3_db_config(mirror->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    }
    for (size_t i = 0; column && i < reads->count; i++)
        reads->items[i].view_column = column->name;
    return ok ? reads : NULL;
}

static bool add_origin(struct mirror *mirror, struct stand_in *table,
                       struct stand_in_column *column, struct mirror_reads *reads, struct err *err)
{
    struct stand_in_origin *origin = column ? &column->origin : &table->origin;

    if (origin->listed_in == mirror->traces)
        return true;
    if (!origin->reads && !(origin->reads = learn_origin(mirror, table, column, err)))
        return false;
    origin->listed_in = mirror->traces;
    for (size_t i = 0; i < origin->reads->count; i++)
        *ARENA_PUSH(&mirror->scratch, reads->items, reads->count) = origin->reads->items[i];
    return true;
}

/* The list grows as it is walked, which takes care of views within views. */
static bool add_origins(struct mirror *mirror, struct mirror_reads *reads, struct err *err)
{
    for (size_t i = 0; i < reads->count; i++) {
        struct mirror_read read = reads->items[i];

        if (!add_origin(mirror, read.table, NULL, reads, err) ||
            (read.column && !add_origin(mirror, read.table, read.column, reads, err)))
            return false;
    }
    return true;
}

bool mirror_trace(struct mirror *mirror, const char *sql, struct mirror_reads *reads,
                  struct err *err)
{
    const char *start = text_skip_filler(sql);

    arena_reset(&mirror->scratch);
    mirror->traces++;
    *reads = (struct mirror_reads){ 0 };
    if (list_reads(mirror, start, "", reads))
        return add_origins(mirror, reads, err);

    const char *message = sqlite3_errmsg(mirror->db);
    int offset = sqlite3_error_offset(mirror->db) - (int)strlen(EXPLAIN);
    if (!str_starts(str_of(message), STR("no such column")))
        return refuse_untraceable(mirror, err);
    err_set(err, ERR_SQL, "%s", message);
    if (offset >= 0)
        err->position = text_position(sql, start - sql + offset);
    return err_hint(err, "Double quotes are for names; put a string in single quotes.");
}

struct mirror *mirror_new(sqlite3 *real)
{
    struct mirror *mirror = NEW(struct mirror);
    struct stand_in_schema *schema = &mirror->schema;
    sqlite3_stmt *list = NULL;

    schema->real = real;
    if (sqlite3_open(":memory:", &mirror->db) != SQLITE_OK)
        abort();
    sqlite3_exec(mirror->db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    sqlite3_db_config(mirror->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(mirror->db, note_name, mirror);

    int status =
        sqlite3_prepare_v2(real,
                           "SELECT name, sql, type = 'view', rootpage = 0 FROM sqlite_schema"
                           " WHERE type IN ('table', 'view')",
                           -1, &list, NULL);
    while (status == SQLITE_OK && sqlite3_step(list) == SQLITE_ROW)
        stand_in_add(schema, mirror->db, text_at(list, 0), text_at(list, 1),
                     sqlite3_column_int(list, 2)   ? STAND_IN_VIEW
                     : sqlite3_column_int(list, 3) ? STAND_IN_VIRTUAL
                                                   : STAND_IN_TABLE);
    if (sqlite3_finalize(list) == SQLITE_OK && status == SQLITE_OK)
        return mirror;
    mirror_free(mirror);
    return NULL;
}

void mirror_free(struct mirror *mirror)
{
    if (!mirror)
        return;
    sqlite3_close(mirror->db);
    arena_free(&mirror->schema.arena);
    arena_free(&mirror->scratch);
    free(mirror);
}
