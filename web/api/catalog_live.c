/* POST /api/catalog/sample and /api/catalog/drift, which read the database. */
#include "web/api/catalog_routes.h"

#include "agent/curate/curate.h"
#include "catalog/describe.h"

#define SAMPLE_ROWS 20

/* If there is none, replies and returns NULL. */
static const struct catalog_table *find_table(struct api_call *call, struct str id)
{
    struct err err;
    const struct catalog_table *table =
        table_id_find(source_catalog(call->source), source_default_schema(call->source), id, &err);

    if (!table)
        api_reply_error(call, &err);
    return table;
}

static void write_sample_sql(struct buf *out, const struct catalog_table *table,
                             enum db_engine engine)
{
    size_t listed = 0;

    buf_puts(out, "SELECT ");
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].out_of_reach)
            continue;
        buf_puts(out, listed++ ? ", " : "");
        buf_add_quoted(out, table->columns[i].name, '"');
    }
    buf_puts(out, listed ? "\nFROM " : "*\nFROM ");
    /* Elsewhere "public" and "main" stand for the default, which is not so named. */
    if (table->schema.len && (engine == DB_POSTGRES || !revision_is_usual_schema(table->schema))) {
        buf_add_quoted(out, table->schema, '"');
        buf_putc(out, '.');
    }
    buf_add_quoted(out, table->name, '"');
    buf_printf(out, "\nLIMIT %d", SAMPLE_ROWS);
}

/* Lives in its exchange's arena. */
struct sampling {
    struct api_call *call;
    struct str sql;
};

static void reply_sample(void *ctx, struct sql_result *result, const struct err *err)
{
    const struct sampling *sampling = ctx;

    api_reply_result(sampling->call, sampling->sql, result, err);
}

static void start_sample(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct buf sql = { 0 };
    struct str id;

    if (err) {
        api_reply_error(call, err);
        return;
    }
    const struct catalog_table *table =
        api_text_field(call, "table", &id) ? find_table(call, id) : NULL;
    if (!table)
        return;

    struct sampling *sampling = ARENA_NEW(&call->http->arena, struct sampling, 1);
    write_sample_sql(&sql, table, db_engine(source_db(call->source)));
    *sampling = (struct sampling){ call, arena_copy(&call->http->arena, buf_str(&sql)) };
    buf_free(&sql);
    api_cancel_on_abort(call, source_query(call->source, sampling->sql, reply_sample, sampling));
}

void route_sample(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_CATALOG, start_sample);
}

/* Lives in its exchange's arena. */
struct checking {
    struct api_call *call;
    struct catalog *catalog;
    struct report report;
};

static void put_items(struct buf *out, const char *key, const struct report_list *list)
{
    json_put_raw(out, key, STR("["));
    for (size_t i = 0; i < list->count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_str(out, "path", list->items[i].place.path);
        json_put_int(out, "line", list->items[i].place.line);
        json_put_str(out, "message", list->items[i].message);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void reply_drift(void *ctx, const struct err *err)
{
    struct checking *checking = ctx;
    struct api_call *call = checking->call;
    struct buf out = { 0 };

    api_leave_place(call, PLACE_DRIFT_CHECK);
    audit_record(&call->actor, "catalog.check", json_get_str(call->body, "table"), STR(""), err);
    buf_putc(&out, '{');
    put_items(&out, "findings", &checking->report.findings);
    put_items(&out, "warnings", &checking->report.warnings);
    buf_putc(&out, '}');
    report_free(&checking->report);
    catalog_unref(checking->catalog);
    api_reply(call, &out, err);
}

static void start_drift(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct str id = json_get_str(call->body, "table");
    struct err refusal;

    if (err) {
        api_reply_error(call, err);
        return;
    }
    const struct catalog_table *only = id.ptr ? find_table(call, id) : NULL;
    if (id.ptr && !only)
        return;
    if (!api_take_place(call, PLACE_DRIFT_CHECK, &refusal)) {
        api_reply_error(call, &refusal);
        return;
    }

    struct checking *checking = ARENA_NEW(&call->http->arena, struct checking, 1);
    checking->call = call;
    checking->catalog = catalog_ref(source_catalog(call->source));

    struct curate_request request = { .loop = call->api->config.agent->loop,
                                      .db = source_db(call->source),
                                      .gateway = source_gateway(call->source),
                                      .catalog = checking->catalog,
                                      .only = only,
                                      .report = &checking->report,
                                      .done = reply_drift,
                                      .ctx = checking };
    http_on_abort(call->http, curate_cancel, curate_check_start(&request));
}

void route_drift(struct api_call *call)
{
    struct err err;

    if (!call->account->database_role.len) {
        api_with_source(call, SOURCE_NEEDS_CATALOG, start_drift);
        return;
    }
    /* Under the role, all that it may not read would seem gone; without it, values would show. */
    err_set(&err, ERR_FORBIDDEN,
            "a drift check reads the whole database, and your database role sees only part of it");
    err_hint(&err, "Ask an editor who has no database role to run it.");
    api_reply_error(call, &err);
}
