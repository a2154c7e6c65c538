/* Administrators' routes that test, add, change and remove sources. */
#include "agent/source/connections.h"

#include "web/api/routes.h"

#define MAX_DATABASES 1000

/* Lives in the call's arena. */
struct attempt {
    struct api_call *call;
    struct connections *connections;
    struct connection connection;
    enum store_connection_change change;
    bool saves;
    struct source *source;
    struct db_op *running;
    struct buf reply;
};

static struct connections *connections_of(const struct api_call *call)
{
    return sources_connections(call->api->config.agent->sources);
}

static void reply_list(void *ctx, const struct probe_finding *findings, size_t count)
{
    struct api_call *call = ctx;
    struct buf out = { 0 };

    buf_puts(&out, "{\"connections\":[");
    for (size_t i = 0; i < count; i++) {
        const struct store_connection *stored =
            connections_find(connections_of(call), findings[i].name);

        json_comma(&out);
        buf_putc(&out, '{');
        api_put_finding(&out, &findings[i]);
        json_put_text(&out, "origin", stored ? "store" : "settings");
        if (stored) {
            json_put_str(&out, "updatedBy", stored->updated_by);
            json_put_str(&out, "updatedAt", stored->updated_at);
        }
        buf_putc(&out, '}');
    }
    buf_puts(&out, "]}");
    api_reply(call, &out, NULL);
}

void route_list_connections(struct api_call *call)
{
    api_probe(call, &account_operator, reply_list);
}

static void finish(void *ctx, const struct err *err)
{
    static const char *const actions[] = {
        [STORE_CONNECTION_ADD] = "connection.add",
        [STORE_CONNECTION_REPLACE] = "connection.replace",
        [STORE_CONNECTION_DELETE] = "connection.delete",
    };
    struct attempt *attempt = ctx;
    struct api_call *call = attempt->call;
    struct buf reply = attempt->reply;

    audit_record(&call->actor, attempt->saves ? actions[attempt->change] : "connection.test",
                 str_of(attempt->connection.name), STR(""), err);
    source_close(attempt->source);
    if (err || !attempt->saves) {
        api_reply(call, &reply, err);
        return;
    }
    buf_free(&reply);
    http_reply(call->http, attempt->change == STORE_CONNECTION_ADD ? 201 : 204, NULL, STR(""));
}

static void save(struct attempt *attempt)
{
    http_on_abort(attempt->call->http, NULL, NULL);
    connections_change(attempt->connections, attempt->change, &attempt->connection,
                       attempt->call->account->name, finish, attempt);
}

static void fail_to_connect(struct attempt *attempt, const struct err *err)
{
    struct err named = *err;

    source_name_url("the URL", &named);
    finish(attempt, &named);
}

static void on_databases(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct attempt *attempt = ctx;
    struct buf *out = &attempt->reply;

    if (err) {
        fail_to_connect(attempt, err);
        return;
    }
    json_put_raw(out, "databases", STR("["));
    if (!rows)
        json_write_str(out, str_of(db_name(source_db(attempt->source))));
    for (size_t i = 0; rows && i < rows->row_count; i++) {
        json_comma(out);
        json_write_str(out, db_cell(rows, i, 0));
    }
    buf_putc(out, ']');
    json_put_bool(out, "truncated", rows && rows->cut != DB_WHOLE);
    buf_putc(out, '}');
    finish(attempt, NULL);
}

/* NULL where a connection leads to one database only. */
static const char *databases_sql(const struct db *db)
{
    if (db_is_remote(db))
        return NULL;
    if (db_engine(db) == DB_POSTGRES)
        return "SELECT datname FROM pg_catalog.pg_database WHERE datallowconn AND NOT datistemplate"
               " AND pg_catalog.has_database_privilege(oid, 'CONNECT') ORDER BY datname";
    if (db_engine(db) == DB_MYSQL)
        return "SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN"
               " ('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY schema_name";
    return NULL;
}

static void on_described(void *ctx, struct db_rows *row, const struct err *err)
{
    struct attempt *attempt = ctx;
    struct db *db = source_db(attempt->source);
    struct buf *out = &attempt->reply;
    struct db_request request = { str_of(databases_sql(db)),
                                  { MAX_DATABASES, MIB,
                                    source_limits(attempt->source)->timeout_ms } };

    if (err) {
        fail_to_connect(attempt, err);
        return;
    }
    if (attempt->saves) {
        save(attempt);
        return;
    }
    buf_puts(out, "{\"ok\":true");
    json_put_text(out, "engine", db_engine_name(db));
    json_put_text(out, "database", db_name(db));
    json_put_str(out, "version", db_cell(row, 0, DB_DESCRIBE_VERSION));
    if (db_cell(row, 0, DB_DESCRIBE_EXCESS_RIGHTS).len)
        json_put_str(out, "excessRights", db_cell(row, 0, DB_DESCRIBE_EXCESS_RIGHTS));
    if (request.sql.len)
        attempt->running = db_query(db, &request, on_databases, attempt);
    else
        on_databases(attempt, NULL, NULL);
}

static void cancel(void *ctx)
{
    db_cancel(((struct attempt *)ctx)->running);
}

static const char *optional_field(const struct api_call *call, const char *name)
{
    struct str value = str_trim(json_get_str(call->body, name));

    return value.len ? arena_copy(&call->http->arena, value).ptr : NULL;
}

/* Nothing is saved untested, so that a slip cannot replace a credential that works. */
static void connect_first(struct attempt *attempt)
{
    struct api_call *call = attempt->call;
    struct err err;

    attempt->connection.url = optional_field(call, "url");
    attempt->connection.token = optional_field(call, "token");
    attempt->connection.dialect = optional_field(call, "dialect");
    if (attempt->connection.url)
        attempt->source = connections_try(attempt->connections, &attempt->connection, &err);
    else
        err_set(&err, ERR_INVALID, "the request needs \"url\", as a string");
    if (!attempt->source) {
        finish(attempt, &err);
        return;
    }
    attempt->running = db_describe(source_db(attempt->source), on_described, attempt);
    http_on_abort(call->http, cancel, attempt);
}

static struct attempt *attempt_new(struct api_call *call)
{
    struct attempt *attempt = ARENA_NEW(&call->http->arena, struct attempt, 1);

    *attempt = (struct attempt){ call, connections_of(call) };
    return attempt;
}

static void start_change(struct api_call *call, enum store_connection_change change,
                         struct str name)
{
    struct attempt *attempt = attempt_new(call);
    struct err err;

    attempt->saves = true;
    attempt->change = change;
    /* What is unfit for a name may be a URL that was put in the wrong place. */
    if (sources_check_name(name, &err))
        attempt->connection.name = arena_copy(&call->http->arena, name).ptr;
    if (!connections_check_change(attempt->connections, change, name, &err))
        finish(attempt, &err);
    else if (change == STORE_CONNECTION_DELETE)
        save(attempt);
    else
        connect_first(attempt);
}

void route_test_connection(struct api_call *call)
{
    connect_first(attempt_new(call));
}

void route_add_connection(struct api_call *call)
{
    start_change(call, STORE_CONNECTION_ADD, json_get_str(call->body, "name"));
}

void route_replace_connection(struct api_call *call)
{
    start_change(call, STORE_CONNECTION_REPLACE, call->parameter);
}

void route_delete_connection(struct api_call *call)
{
    start_change(call, STORE_CONNECTION_DELETE, call->parameter);
}
