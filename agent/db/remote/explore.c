/* Answers the requests about the structure: lists the tables, then describes one after another. */
#include "agent/db/remote/remote.h"
#include "agent/db/remote/session.h"

#define LISTING_FRESH_MS 10000
#define MOST_ITEMS 10000

static void visit_next(struct remote_session *session);

void remote_fail_exploring(struct remote_session *session, enum remote_job job,
                           const struct err *failure)
{
    struct err err = *failure;

    if (err.code == ERR_SQL) {
        err_set(&err, ERR_UNAVAILABLE, "the MCP server's tool %s failed: %s",
                session->tools[job].name.ptr, failure->message);
        err_hint(&err, "Check that the server can reach its database.");
    }
    remote_fail(session, &err);
}

/* False if the server has left something out for good. */
static bool check_whole(struct remote_session *session, enum remote_job job,
                        const struct remote_payload *payload, struct err *err)
{
    const struct remote_tool *tool = &session->tools[job];

    if (!payload->is_cut)
        return true;
    if (payload->cursor.len && tool->parameters[REMOTE_CURSOR])
        return remote_turn_page(session, err);
    err_set(err, ERR_TOO_LARGE, "the MCP server's tool %s gave only part of its list",
            tool->name.ptr);
    return err_hint(err, "Have the server expose fewer tables, or raise its own limit.");
}

static bool check_width(struct remote_session *session, const struct remote_payload *payload,
                        struct err *err)
{
    session->task.described_items += (size_t)cJSON_GetArraySize(payload->items);
    return session->task.described_items <= REMOTE_MAX_COLUMNS ||
           err_set(err, ERR_TOO_LARGE, "the MCP server describes a table of more than %d columns",
                   REMOTE_MAX_COLUMNS);
}

static void describe(struct remote_session *session, struct str cursor);

static void on_described(struct remote_session *session, const struct remote_payload *payload,
                         const struct err *failure)
{
    struct remote_task *task = &session->task;
    struct err err;

    task->subject.described = payload;
    if (failure) {
        remote_fail_exploring(session, REMOTE_DESCRIBE, failure);
    } else if (!check_width(session, payload, &err) ||
               !check_whole(session, REMOTE_DESCRIBE, payload, &err) ||
               !(task->write(&task->collector, &task->subject) ||
                 remote_payload_unreadable(&err))) {
        remote_fail(session, &err);
    } else if (payload->is_cut) {
        describe(session, payload->cursor);
    } else {
        task->subject.position++;
        visit_next(session);
    }
}

static bool searches(const struct remote_session *session, enum remote_job job, const char *type)
{
    return remote_tool_offers(&session->tools[job], REMOTE_OBJECT_TYPE, type);
}

static void describe(struct remote_session *session, struct str cursor)
{
    const struct remote_table *table = session->task.subject.table;
    const struct remote_tool *tool = &session->tools[REMOTE_DESCRIBE];
    struct str values[REMOTE_ROLE_COUNT] = {
        [REMOTE_TABLE] = table->name,
        [REMOTE_SCHEMA] = table->schema,
        [REMOTE_OBJECT_TYPE] = table->is_view ? STR("view") : STR("table"),
        [REMOTE_DETAIL] = remote_tool_offers(tool, REMOTE_DETAIL, "full") ? STR("full") : STR(""),
        [REMOTE_CURSOR] = cursor,
    };

    if (!tool->parameters[REMOTE_SCHEMA] && table->schema.len &&
        !str_eq(table->schema, session->listing.default_schema))
        values[REMOTE_TABLE] =
            arena_printf(&session->scratch, "%s.%s", table->schema.ptr, table->name.ptr);
    if (session->task.write == remote_write_indexes && searches(session, REMOTE_DESCRIBE, "index"))
        values[REMOTE_OBJECT_TYPE] = STR("index");
    else if (searches(session, REMOTE_DESCRIBE, "column"))
        values[REMOTE_OBJECT_TYPE] = STR("column");
    remote_call(session, REMOTE_DESCRIBE, values, MOST_ITEMS, on_described);
}

static const struct remote_table *find(const struct remote_session *session, const cJSON *wanted)
{
    return remote_listing_find(&session->listing, json_get_str(wanted, "schema"),
                               json_get_str(wanted, "name"));
}

static void visit_next(struct remote_session *session)
{
    struct remote_task *task = &session->task;
    struct remote_subject *subject = &task->subject;

    task->pages = 0;
    task->described_items = 0;
    for (; task->about_all ? subject->position < session->listing.count : task->wanted != NULL;
         subject->position++) {
        if (task->about_all) {
            subject->table = &session->listing.tables[subject->position];
        } else {
            subject->table = find(session, task->wanted);
            task->wanted = task->wanted->next;
        }
        if (task->write == remote_write_table) {
            remote_write_table(&task->collector, subject);
        } else if (subject->table) {
            describe(session, STR(""));
            return;
        }
    }
    remote_succeed(session);
}

static void list(struct remote_session *session, struct str cursor);

static void on_listed(struct remote_session *session, const struct remote_payload *payload,
                      const struct err *failure)
{
    struct remote_task *task = &session->task;
    struct err err;

    if (failure) {
        remote_fail_exploring(session, REMOTE_LIST, failure);
    } else if (!check_whole(session, REMOTE_LIST, payload, &err) ||
               !remote_listing_add(&session->listing, payload->items, task->listing_views, &err)) {
        remote_fail(session, &err);
    } else if (payload->is_cut) {
        list(session, payload->cursor);
    } else if (!task->listing_views && searches(session, REMOTE_LIST, "view")) {
        task->listing_views = true;
        list(session, STR(""));
    } else {
        remote_listing_sort(&session->listing);
        session->listing_expires_at = uv_now(session->slot.source->loop) + LISTING_FRESH_MS;
        visit_next(session);
    }
}

static void list(struct remote_session *session, struct str cursor)
{
    struct str values[REMOTE_ROLE_COUNT] = {
        [REMOTE_OBJECT_TYPE] = session->task.listing_views ? STR("view") : STR("table"),
        [REMOTE_CURSOR] = cursor,
    };

    remote_call(session, REMOTE_LIST, values, MOST_ITEMS, on_listed);
}

static bool listing_will_do(const struct remote_session *session)
{
    for (const cJSON *wanted = session->task.wanted; wanted; wanted = wanted->next) {
        if (!find(session, wanted))
            return false;
    }
    return session->task.write != remote_write_table &&
           uv_now(session->slot.source->loop) < session->listing_expires_at;
}

static bool read_request(struct remote_task *task)
{
    static const struct {
        const char *start;
        remote_writer write;
    } requests[] = {
        { REMOTE_ASK_TABLES, remote_write_table },
        { REMOTE_ASK_COLUMNS, remote_write_columns },
        { REMOTE_ASK_INDEXES, remote_write_indexes },
        { REMOTE_ASK_FOREIGN_KEYS, remote_write_foreign_keys },
        { REMOTE_ASK_ABOUT, remote_write_about },
    };
    struct err ignored;

    for (size_t i = 0; i < ARRAY_LEN(requests); i++) {
        struct str sql = task->request->sql, start = str_of(requests[i].start);

        if (!str_starts(sql, start))
            continue;
        task->write = requests[i].write;
        task->about_all = sql.len == start.len;
        task->wanted = json_first(json_parse(&task->arena, str_from(sql, start.len), &ignored));
        return true;
    }
    return false;
}

void remote_forget_listing(struct remote_session *session)
{
    arena_free(&session->listing.arena);
    session->listing = (struct remote_listing){ 0 };
    session->listing_expires_at = 0;
}

bool remote_explore(struct remote_session *session)
{
    struct remote_task *task = &session->task;
    struct remote_listing *listing = &session->listing;

    if (!read_request(task))
        return false;
    task->pages = 0;
    task->subject = (struct remote_subject){ listing, .scratch = &session->scratch };
    /* A tool that searches by the type of object knows no foreign keys. */
    if (task->write == remote_write_foreign_keys && searches(session, REMOTE_DESCRIBE, "column")) {
        remote_succeed(session);
    } else if (listing_will_do(session)) {
        visit_next(session);
    } else {
        remote_forget_listing(session);
        listing->engine = session->slot.source->engine;
        listing->default_schema = session->facts[DB_DESCRIBE_DEFAULT_SCHEMA];
        list(session, STR(""));
    }
    return true;
}
