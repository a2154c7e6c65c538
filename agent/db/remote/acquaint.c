/* A session's first steps: the server's tools, and then the engine behind them. */
#include "agent/db/remote/dialect.h"
#include "agent/db/remote/postgres.h"
#include "agent/db/remote/result.h"
#include "agent/db/remote/session.h"

#define MAX_DEFINITIONS 2000
#define MAX_DEFINITION_LEN (32 * KIB)
#define MAX_DEFINITION_BYTES (4 * MIB)
#define MAX_FACT_LEN 128

static void probe(struct remote_session *session);

/* The configured one comes first. */
static enum db_engine engine_probed(const struct remote_session *session)
{
    return (session->slot.source->engine + session->task.probes) % REMOTE_DIALECT_COUNT;
}

static bool read_facts(struct remote_session *session, const struct remote_payload *payload)
{
    const struct str names[] = { STR("version"), STR("time_zone"), STR("default_schema"),
                                 STR("utc_offset") };
    struct db_request request = {
        .limits = { 1, ARRAY_LEN(names) * MAX_FACT_LEN },
        .columns = names,
        .column_count = ARRAY_LEN(names),
    };
    struct err ignored;
    struct db_rows *rows = remote_result_read(&session->scratch, payload, &request, &ignored);
    bool ok = rows && rows->row_count && rows->column_count == ARRAY_LEN(names) &&
              db_cell(rows, 0, DB_DESCRIBE_VERSION).len;

    for (size_t i = 0; ok && i < ARRAY_LEN(names); i++)
        session->facts[i] = arena_copy(&session->learned, db_cell(rows, 0, i));
    db_rows_unref(rows);
    return ok;
}

/* An engine that answers none of the probes is taken at the operator's word. */
static void on_probed(struct remote_session *session, const struct remote_payload *payload,
                      const struct err *failure)
{
    bool answered = payload && read_facts(session, payload);
    struct str *version = &session->facts[DB_DESCRIBE_VERSION];
    struct err err;

    if (failure && failure->code != ERR_SQL) {
        remote_fail(session, failure);
    } else if (answered && session->task.probes) {
        err_set(&err, ERR_UNAVAILABLE, "the MCP server runs %s, but its dialect is set to %s",
                version->ptr, remote_dialects[session->slot.source->engine].name);
        err_hint(&err, "Set ASSAY_MCP_DIALECT to %s.",
                 remote_dialects[engine_probed(session)].name);
        remote_fail(session, &err);
    } else if (!answered && ++session->task.probes < REMOTE_DIALECT_COUNT) {
        probe(session);
    } else {
        *version = arena_printf(&session->learned, "%s behind MCP", version->ptr);
        session->is_acquainted = !answered || engine_probed(session) != DB_POSTGRES;
        if (session->is_acquainted)
            remote_serve(session);
        else
            remote_postgres_probe(session);
    }
}

static void probe(struct remote_session *session)
{
    struct str sql = str_of(remote_dialects[engine_probed(session)].facts_sql);

    remote_call(session, REMOTE_QUERY, (struct str[REMOTE_ROLE_COUNT]){ [REMOTE_SQL] = sql }, 1,
                on_probed);
}

/* The result is only borrowed, so each is written out and read again, without its prose. */
static bool keep_definitions(struct remote_session *session, const cJSON *tools, struct err *err)
{
    struct buf text = { 0 };

    if (session->definition_count + (size_t)cJSON_GetArraySize(tools) > MAX_DEFINITIONS)
        return err_set(err, ERR_TOO_LARGE, "the MCP server offers more than %d tools",
                       MAX_DEFINITIONS);
    JSON_EACH(tool, tools) {
        text.len = 0;
        buf_puts(&text, "{\"name\":");
        json_write_node(&text, json_get(tool, "name"));
        buf_puts(&text, ",\"inputSchema\":");
        json_write_node(&text, json_get(tool, "inputSchema"));
        buf_putc(&text, '}');
        if (text.len > MAX_DEFINITION_LEN)
            continue;
        session->definition_bytes += text.len;
        *ARENA_PUSH(&session->learned, session->definitions, session->definition_count) =
            exact_json_parse(&session->learned, buf_str(&text), err);
    }
    buf_free(&text);
    return session->definition_bytes <= MAX_DEFINITION_BYTES ||
           err_set(err, ERR_TOO_LARGE, "the MCP server's tools have more than %zu MiB of schemas",
                   MAX_DEFINITION_BYTES / MIB);
}

static void on_tools(void *ctx, const void *result, const struct err *failure)
{
    struct remote_session *session = ctx;
    const struct remote_address *address = session->slot.source->state;
    struct str cursor = json_get_str(result, "nextCursor");
    struct err err;

    if (failure) {
        err = *failure;
        err.code = err.code == ERR_INVALID ? ERR_UNAVAILABLE : err.code;
        remote_fail(session, &err);
    } else if (!keep_definitions(session, json_get(result, "tools"), &err) ||
               !(cursor.len ? remote_turn_page(session, &err)
                            : remote_tools_choose(session->definitions, session->definition_count,
                                                  &address->settings, session->tools, &err))) {
        remote_fail(session, &err);
    } else if (cursor.len) {
        remote_ask_for_tools(session, cursor, on_tools);
    } else {
        probe(session);
    }
}

void remote_acquaint(struct remote_session *session)
{
    struct str *facts = session->facts;

    /* It points at the facts. */
    remote_forget_listing(session);
    arena_free(&session->learned);
    session->definitions = NULL;
    session->definition_count = session->definition_bytes = 0;
    session->is_acquainted = session->is_postgres = false;
    facts[DB_DESCRIBE_VERSION] = STR("an unknown engine");
    facts[DB_DESCRIBE_TIME_ZONE] = STR("UTC");
    facts[DB_DESCRIBE_DEFAULT_SCHEMA] =
        str_of(remote_dialects[session->slot.source->engine].default_schema);
    facts[DB_DESCRIBE_UTC_OFFSET] = STR("0");
    remote_ask_for_tools(session, STR(""), on_tools);
}
