/* Health, status and suggested questions. */
#include "web/api/routes.h"

#define MAX_SUGGESTIONS 12

void route_health(struct api_call *call)
{
    http_reply(call->http, 200, "text/plain", STR("ok\n"));
}

static void put_user(struct buf *out, const struct account *account)
{
    static const char *const roles[] = { "viewer", "editor", "administrator" };

    json_put_raw(out, "user", STR("{"));
    json_put_str(out, "name", account->name);
    json_put_text(out, "role", roles[account->role]);
    buf_putc(out, '}');
}

static void put_model(struct buf *out, const struct llm *llm)
{
    json_put_raw(out, "model", STR("{"));
    json_put_text(out, "mode", llm ? "model" : "verified");
    if (llm) {
        json_put_text(out, "provider", llm_provider(llm));
        json_put_text(out, "name", llm_model(llm));
    }
    buf_putc(out, '}');
}

static void put_problems(struct buf *out, const struct problems *problems)
{
    json_put_raw(out, "problems", STR("["));
    for (size_t i = 0; i < problems->count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        api_put_place(out, &problems->items[i]);
        json_put_str(out, "message", problems->items[i].message);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void write_source(struct buf *out, const struct source *source, const struct err *err)
{
    static const char *const origins[] = {
        [SOURCE_FOLDER] = "folder",
        [SOURCE_GENERATED] = "generated",
        [SOURCE_DEMO] = "demo",
    };
    const struct catalog *catalog = source_catalog(source);

    buf_putc(out, '{');
    json_put_text(out, "name", source_name(source));
    json_put_text(out, "engine", db_engine_name(source_db(source)));
    json_put_text(out, "database", db_name(source_db(source)));
    json_put_bool(out, "demo", source_origin(source) == SOURCE_DEMO);
    json_put_bool(out, "ok", !err);
    if (err) {
        json_key(out, "error");
        err_write_json(out, err);
    }
    if (source_facts(source))
        json_put_str(out, "timeZone", source_facts(source)->time_zone);
    if (catalog) {
        json_put_raw(out, "catalog", STR("{"));
        json_put_text(out, "origin", origins[source_origin(source)]);
        json_put_int(out, "tables", (int64_t)catalog_visible_table_count(catalog));
        json_put_int(out, "views", (int64_t)catalog_visible_view_count(catalog));
        json_put_int(out, "revision", source_revision(source));
        put_problems(out, source_problems(source));
        buf_putc(out, '}');
    }
    buf_putc(out, '}');
}

static void reply_status(void *ctx, const struct err *source_err)
{
    struct api_call *call = ctx;
    const struct api_config *config = &call->api->config;
    struct buf out = { 0 };

    buf_putc(&out, '{');
    json_put_text(&out, "version", ASSAY_VERSION);
    put_user(&out, call->account);
    put_model(&out, config->agent->llm);
    json_put_raw(&out, "sources", STR("["));
    write_source(&out, call->source, source_err);
    buf_putc(&out, ']');
    json_put_raw(&out, "jail", STR("{"));
    json_put_bool(&out, "seccomp", config->jail.seccomp);
    json_put_bool(&out, "namespaces", config->jail.namespaces);
    json_put_bool(&out, "landlock", config->jail.landlock);
    buf_puts(&out, "}}");
    api_reply(call, &out, NULL);
}

void route_status(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_PROOF, reply_status);
}

static void reply_suggestions(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct buf out = { 0 };
    size_t count = 0;
    const struct catalog_query *queries =
        err ? NULL : catalog_queries(source_catalog(call->source), &count);

    buf_puts(&out, "{\"questions\":[");
    for (size_t i = 0; i < min_size(count, MAX_SUGGESTIONS); i++) {
        json_comma(&out);
        json_write_str(&out, queries[i].question);
    }
    buf_puts(&out, "]}");
    api_reply(call, &out, err);
}

void route_suggestions(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_CATALOG, reply_suggestions);
}
