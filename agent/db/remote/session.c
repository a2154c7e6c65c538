#include "agent/db/remote/session.h"

#include "agent/db/remote/postgres.h"
#include "agent/db/remote/remote.h"
#include "agent/db/remote/result.h"
#include "base/json_write.h"

/* JSON repeats names and adds quotes and indentation, and a server may send all of it twice. */
#define REPLY_GROWTH 4
#define LEAST_REPLY_LIMIT (4 * MIB)
/* A tight limit on users' queries must not starve the calls about the structure. */
#define LEAST_CALL_MS 2000

static const struct remote_address *address_of(const struct remote_session *session)
{
    return session->slot.source->state;
}

static void end_task(struct remote_session *session)
{
    collector_discard(&session->task.collector);
    arena_free(&session->task.arena);
    arena_free(&session->scratch);
    session->task = (struct remote_task){ 0 };
}

static void session_reset(struct db_slot *slot)
{
    struct remote_session *session = CONTAINER_OF(slot, struct remote_session, slot);

    mcp_client_close(session->client);
    end_task(session);
    arena_free(&session->learned);
    remote_forget_listing(session);
    *session = (struct remote_session){ .slot = *slot };
}

static void finish(struct remote_session *session, struct db_rows *rows)
{
    end_task(session);
    db_slot_finish(&session->slot, rows, NULL);
}

/* A server may echo the request's headers. A long message may end part-way through the token. */
static void blot_out(char *text, struct str token)
{
    struct str start = str_slice(token, 0, 8);

    for (char *at = text; token.len && (at = memmem(at, strlen(at), start.ptr, start.len));) {
        for (size_t i = 0; i < token.len && *at == token.ptr[i]; i++)
            *at++ = '*';
    }
}

void remote_fail(struct remote_session *session, const struct err *failure)
{
    const struct mcp_client_config *config = &address_of(session)->client;
    struct err err = *failure;

    if (err.code == ERR_TIMEOUT) {
        err_set(&err, ERR_TIMEOUT, "%s did not answer within the time limit of %u ms",
                config->server, session->task.limit_ms);
        err_hint(&err, "Check that it is well, or make the query cheaper.");
    }
    blot_out(err.message, str_of(config->token));
    blot_out(err.hint, str_of(config->token));
    /* After anything worse than a rejected query, the server may be another than it was. */
    if (err.code == ERR_SQL)
        end_task(session);
    else
        session_reset(&session->slot);
    db_slot_finish(&session->slot, NULL, &err);
}

static void conclude(struct remote_session *session, struct db_rows *rows, const struct err *err)
{
    if (rows)
        finish(session, rows);
    else
        remote_fail(session, err);
}

void remote_succeed(struct remote_session *session)
{
    struct err err;

    conclude(session, collector_take(&session->task.collector, &err), &err);
}

bool remote_turn_page(struct remote_session *session, struct err *err)
{
    if (++session->task.pages < REMOTE_MAX_PAGES)
        return true;
    err_set(err, ERR_UNAVAILABLE, "%s sent %d pages of one list without coming to an end",
            address_of(session)->client.server, REMOTE_MAX_PAGES);
    return err_hint(err, "Look at the server's paging, or have it expose less.");
}

/* Reading a whole schema is given minutes, but none of its calls is. */
static uint64_t choose_deadline(struct remote_session *session)
{
    struct remote_task *task = &session->task;
    unsigned given_ms = address_of(session)->settings.call_timeout_ms;
    unsigned call_ms = (unsigned)max_size(given_ms, LEAST_CALL_MS);
    uint64_t call_deadline = uv_now(session->slot.source->loop) + call_ms;
    bool is_tighter = given_ms && call_deadline < task->deadline;

    task->limit_ms = is_tighter ? call_ms : task->request->limits.timeout_ms;
    return is_tighter ? call_deadline : task->deadline;
}

static void ask(struct remote_session *session, struct mcp_client_request request,
                mcp_client_cb done)
{
    request.deadline = choose_deadline(session);
    request.max_bytes =
        max_size(REPLY_GROWTH * session->task.request->limits.max_bytes, LEAST_REPLY_LIMIT);
    if (!session->client)
        session->client = mcp_client_new(session->slot.source->loop, &address_of(session)->client);
    mcp_client_ask(session->client, &request, done, session);
}

void remote_ask_for_tools(struct remote_session *session, struct str cursor, mcp_client_cb on_page)
{
    struct buf members = { 0 };

    if (cursor.len)
        json_put_str(&members, "cursor", cursor);
    ask(session,
        (struct mcp_client_request){ "tools/list",
                                     .members = arena_copy(&session->scratch, buf_str(&members)) },
        on_page);
    buf_free(&members);
}

struct reading {
    struct remote_payload payload;
    struct err err;
    bool ok;
};

static const void *read_payload(struct arena *arena, const cJSON *result)
{
    struct reading *reading = ARENA_NEW(arena, struct reading, 1);

    reading->ok = remote_payload_read(arena, result, &reading->payload, &reading->err);
    return reading;
}

static void on_called(void *ctx, const void *result, const struct err *failure)
{
    struct remote_session *session = ctx;
    const struct reading *reading = result;

    arena_reset(&session->scratch);
    if (!failure && reading->ok) {
        struct remote_payload payload = reading->payload;

        payload.is_cut |=
            remote_tool_may_have_cut(session->task.tool, session->task.item_limit, payload.items);
        session->task.next(session, &payload, NULL);
        return;
    }

    struct err err = failure ? *failure : reading->err;
    /* Some servers report a rejected query as a fault of the request. */
    if (failure && failure->code == ERR_INVALID) {
        err.code = ERR_SQL;
        err.quotes_rows = true;
    }
    session->task.next(session, NULL, &err);
}

void remote_call(struct remote_session *session, enum remote_job job,
                 const struct str values[REMOTE_ROLE_COUNT], size_t limit, remote_step next)
{
    const struct remote_tool *tool = &session->tools[job];
    struct str kept[REMOTE_ROLE_COUNT];

    for (enum remote_role role = 0; role < REMOTE_ROLE_COUNT; role++)
        kept[role] = arena_copy(&session->scratch, values[role]);
    if (tool->needs_schema && !kept[REMOTE_SCHEMA].len)
        kept[REMOTE_SCHEMA] = session->facts[DB_DESCRIBE_DEFAULT_SCHEMA];
    session->task.tool = tool;
    session->task.item_limit = limit;
    session->task.next = next;

    struct mcp_client_request request = remote_tool_call(&session->scratch, tool, kept, limit);
    request.study = read_payload;
    ask(session, request, on_called);
}

void remote_deliver(struct remote_session *session, const struct remote_payload *payload,
                    const struct err *failure)
{
    struct err err;

    if (failure)
        remote_fail(session, failure);
    else
        conclude(session,
                 remote_result_read(&session->scratch, payload, session->task.request, &err), &err);
}

void remote_serve(struct remote_session *session)
{
    const struct db_request *request = session->task.request;

    if (str_is(request->sql, REMOTE_ASK_FACTS)) {
        remote_write_row(&session->task.collector, session->facts, ARRAY_LEN(session->facts));
        remote_succeed(session);
    } else if (session->is_postgres) {
        remote_postgres_serve(session);
    } else if (!remote_explore(session)) {
        /* One row more than the limit shows that there were more. */
        remote_call(session, REMOTE_QUERY,
                    (struct str[REMOTE_ROLE_COUNT]){ [REMOTE_SQL] = request->sql },
                    request->limits.max_rows + 1, remote_deliver);
    }
}

static void session_run(struct db_slot *slot, const struct db_request *request, void *ctx)
{
    struct remote_session *session = CONTAINER_OF(slot, struct remote_session, slot);
    struct remote_task *task = &session->task;

    (void)ctx;
    task->request = request;
    task->deadline = uv_now(slot->source->loop) + request->limits.timeout_ms;
    collector_start(&task->collector, request);
    /* No tool gives a plan. */
    if (request->explain || str_is(request->sql, REMOTE_ASK_NOTHING)) {
        remote_write_row(&task->collector, (struct str[]){ STR(""), STR("") }, 2);
        remote_succeed(session);
    } else if (session->is_acquainted && !str_is(request->sql, REMOTE_ASK_FACTS)) {
        remote_serve(session);
    } else {
        remote_acquaint(session);
    }
}

static bool open_source(struct db_source *source, struct str text, struct err *err)
{
    struct remote_address *address = source->state =
        ARENA_NEW(&source->arena, struct remote_address, 1);

    (void)text;
    source->describe_sql = REMOTE_ASK_FACTS;
    source->caveat =
        "Assay checks each statement against the catalog and keeps the limits on rows, bytes and "
        "time. These rest on the remote server: that its connection cannot write; that it ends a "
        "query which Assay has given up on; that it describes its tables truly, and no generated "
        "column or unmarked view copies hidden data; its time zone; and that it does not round or "
        "cut values before sending them.";
    return remote_address_read(source, address, err);
}

const struct db_driver db_remote_driver = {
    .default_pool_size = 4,
    .session_size = sizeof(struct remote_session),
    .open = open_source,
    .run = session_run,
    .reset = session_reset,
};
