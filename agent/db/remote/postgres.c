#include "agent/db/remote/postgres.h"

#include <sodium.h>

#include "agent/db/remote/records.h"
#include "agent/db/remote/remote.h"
#include "agent/db/remote/result.h"

/* This came with version 12, as did the newest of what introspection uses. */
#define PROBE "SELECT pg_partition_root(oid) FROM pg_class LIMIT 1"

/* One cell, since a server may cut rows without saying so, and a cut cell is not JSON. */
#define AS_ONE_CELL                                                                         \
    "SELECT coalesce(json_agg(ARRAY(SELECT value FROM json_each_text(row_to_json(q.*)))), " \
    "'[]')::text AS structure FROM (%s) q"

/* The columns of remote.h. The names go in hex, which no server or setting reads another way. */
#define ABOUT                                                                            \
    "SELECT w.position - 1, coalesce(current_schema(), 'public'), n.nspname, c.relname," \
    " (c.relkind IN ('v', 'm'))::int, a.attname"                                         \
    " FROM json_array_elements(convert_from(decode('%s', 'hex'), 'UTF8')::json)"         \
    "  WITH ORDINALITY w (item, position)"                                               \
    " JOIN pg_class c ON c.oid = to_regclass(concat_ws('.',"                             \
    "  quote_ident(nullif(w.item ->> 'schema', '')), quote_ident(w.item ->> 'name')))"   \
    " JOIN pg_namespace n ON n.oid = c.relnamespace"                                     \
    " JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped" \
    " WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_'"              \
    " AND n.nspname NOT IN ('information_schema', 'assay') ORDER BY w.position, a.attnum"

#define MOST_STRUCTURE_CELLS (TABLE_ROW_SECURITY + 1)

static void ask(struct remote_session *session, struct str sql, size_t limit, remote_step next)
{
    remote_call(session, REMOTE_QUERY, (struct str[REMOTE_ROLE_COUNT]){ [REMOTE_SQL] = sql }, limit,
                next);
}

static void ask_for_structure(struct remote_session *session, const char *sql, remote_step next)
{
    ask(session, arena_printf(&session->scratch, AS_ONE_CELL, sql), 2, next);
}

/* A list of rows, each a list of texts. */
static const cJSON *read_structure(struct arena *arena, const struct remote_payload *payload,
                                   struct err *err)
{
    struct db_request request = { .limits = { 1, SIZE_MAX },
                                  .columns = &STR("structure"),
                                  .column_count = 1 };
    struct db_rows *rows = remote_result_read(arena, payload, &request, err);
    const cJSON *structure = rows ? json_parse(arena, db_cell(rows, 0, 0), err) : NULL;

    db_rows_unref(rows);
    if (cJSON_IsArray(structure))
        return structure;
    err_set(err, ERR_UNAVAILABLE, "the MCP server cut or changed the database's structure");
    err_hint(err, "Raise its limit on the size of a reply or of a value.");
    return NULL;
}

static void on_probed(struct remote_session *session, const struct remote_payload *payload,
                      const struct err *failure)
{
    struct err ignored;

    if (failure && failure->code != ERR_SQL) {
        remote_fail(session, failure);
        return;
    }
    session->is_postgres =
        payload && json_first(read_structure(&session->scratch, payload, &ignored));
    session->is_acquainted = true;
    remote_serve(session);
}

void remote_postgres_probe(struct remote_session *session)
{
    ask_for_structure(session, PROBE, on_probed);
}

/* The guard relies on a row's length, and takes its first cell for an index. */
static bool is_about_wanted(const struct remote_task *task, const struct str *cells, size_t count)
{
    uint64_t position;

    for (size_t i = 0; i < count; i++) {
        if (!cells[i].ptr)
            return false;
    }
    return count == REMOTE_ABOUT_COLUMN + 1 &&
           str_to_u64(cells[REMOTE_ABOUT_POSITION], &position) && position < task->wanted_count;
}

static bool write_structure(struct remote_task *task, const cJSON *structure, struct err *err)
{
    bool of_tables = str_is(task->request->sql, REMOTE_ASK_TABLES);
    size_t count = (size_t)cJSON_GetArraySize(json_first(structure));

    JSON_EACH(row, structure) {
        struct str cells[MOST_STRUCTURE_CELLS] = { 0 }, *next = cells;

        if (count > ARRAY_LEN(cells) || (size_t)cJSON_GetArraySize(row) != count)
            return remote_payload_unreadable(err);
        JSON_EACH(cell, row)
            *next++ = json_str(cell);
        if (str_starts(task->request->sql, STR(REMOTE_ASK_ABOUT)) &&
            !is_about_wanted(task, cells, count))
            return remote_payload_unreadable(err);
        /* Nothing could end a query that samples it. */
        if (of_tables && str_is(cells[TABLE_KIND], "t"))
            cells[TABLE_KIND] = STR("f");
        remote_write_row(&task->collector, cells, count);
    }
    return true;
}

static void on_structure(struct remote_session *session, const struct remote_payload *payload,
                         const struct err *failure)
{
    struct err err;

    if (failure) {
        remote_fail_exploring(session, REMOTE_QUERY, failure);
        return;
    }

    const cJSON *structure = read_structure(&session->scratch, payload, &err);
    if (structure && write_structure(&session->task, structure, &err))
        remote_succeed(session);
    else
        remote_fail(session, &err);
}

static void on_records(struct remote_session *session, const struct remote_payload *payload,
                       const struct err *failure)
{
    struct remote_payload plain;
    struct err err;

    if (payload && !remote_records_read(&session->scratch, payload, &plain, &err))
        failure = &err;
    remote_deliver(session, &plain, failure);
}

static const char *about_sql(struct remote_session *session, struct str names)
{
    size_t size = 2 * names.len + 1;
    char *hex = ARENA_NEW(&session->scratch, char, size);
    struct err ignored;

    session->task.wanted_count =
        (size_t)cJSON_GetArraySize(json_parse(&session->scratch, names, &ignored));
    sodium_bin2hex(hex, size, (const unsigned char *)names.ptr, names.len);
    return arena_printf(&session->scratch, ABOUT, hex).ptr;
}

/* NULL if the request is a statement. */
static const char *structure_sql(struct remote_session *session, struct str request)
{
    if (str_starts(request, STR(REMOTE_ASK_ABOUT)))
        return about_sql(session, str_from(request, strlen(REMOTE_ASK_ABOUT)));
    for (enum introspect_step step = 0; step < INTROSPECT_STEP_COUNT; step++) {
        if (introspect_remote.sql[step] && str_is(request, introspect_remote.sql[step]))
            return introspect_postgres.sql[step];
    }
    return NULL;
}

void remote_postgres_serve(struct remote_session *session)
{
    const struct db_request *request = session->task.request;
    const char *sql = structure_sql(session, request->sql);
    size_t limit = request->limits.max_rows + 1;

    if (sql)
        ask_for_structure(session, sql, on_structure);
    else
        ask(session, remote_records_query(&session->scratch, request->sql, limit), limit,
            on_records);
}
