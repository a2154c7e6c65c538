/* Health, status and suggested questions. */
#include "agent/source/probe.h"
#include "web/api/routes.h"

#define MAX_SUGGESTIONS 12

static void put_user(struct buf *out, const struct account *account)
{
    json_put_raw(out, "user", STR("{"));
    json_put_str(out, "name", account->name);
    json_put_text(out, "role", role_name(account->role));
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
        if (problems->items[i].is_conflict)
            json_put_bool(out, "conflict", true);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

/* Problems can name what is hidden, so they are for editors. */
static void put_catalog(struct buf *out, const struct source *source, bool is_editor)
{
    static const char *const origins[] = {
        [SOURCE_FOLDER] = "folder",
        [SOURCE_GENERATED] = "generated",
        [SOURCE_DEMO] = "demo",
    };
    static const struct problems none;
    const struct catalog *catalog = source_catalog(source);

    json_put_raw(out, "catalog", STR("{"));
    json_put_text(out, "origin", origins[source_origin(source)]);
    json_put_int(out, "tables", (int64_t)catalog_visible_table_count(catalog));
    json_put_int(out, "views", (int64_t)catalog_visible_view_count(catalog));
    json_put_int(out, "revision", source_revision(source));
    if (is_editor && source_edit_count(source))
        json_put_int(out, "edits", (int64_t)source_edit_count(source));
    put_problems(out, is_editor ? source_problems(source) : &none);
    buf_putc(out, '}');
}

void api_put_finding(struct buf *out, const struct probe_finding *finding)
{
    json_put_str(out, "name", finding->name);
    json_put_text(out, "engine", finding->source ? db_engine_name(source_db(finding->source)) : "");
    json_put_text(out, "database", finding->source ? db_name(source_db(finding->source)) : "");
    json_put_bool(out, "demo", finding->source && source_origin(finding->source) == SOURCE_DEMO);
    json_put_bool(out, "ok", !finding->err.code);
    if (finding->err.code) {
        json_key(out, "error");
        err_write_json(out, &finding->err);
    }
}

static void write_source(struct buf *out, const struct probe_finding *finding, bool is_editor)
{
    const struct source *source = finding->source;

    json_comma(out);
    buf_putc(out, '{');
    api_put_finding(out, finding);
    if (source && db_remote_caveat(source_db(source)))
        json_put_text(out, "remoteCaveat", db_remote_caveat(source_db(source)));
    if (source && source_facts(source))
        json_put_str(out, "timeZone", source_facts(source)->time_zone);
    if (source && source_catalog(source))
        put_catalog(out, source, is_editor);
    buf_putc(out, '}');
}

static void reply_status(void *ctx, const struct probe_finding *findings, size_t count)
{
    struct api_call *call = ctx;
    const struct api_config *config = &call->api->config;
    struct buf out = { 0 };

    buf_putc(&out, '{');
    json_put_text(&out, "version", ASSAY_VERSION);
    put_user(&out, call->account);
    put_model(&out, config->agent->llm);
    json_put_raw(&out, "sources", STR("["));
    for (size_t i = 0; i < count; i++)
        write_source(&out, &findings[i], call->account->role >= ROLE_EDITOR);
    buf_putc(&out, ']');
    json_put_raw(&out, "jail", STR("{"));
    json_put_bool(&out, "seccomp", config->jail.seccomp);
    json_put_bool(&out, "namespaces", config->jail.namespaces);
    json_put_bool(&out, "landlock", config->jail.landlock);
    buf_puts(&out, "}}");
    api_reply(call, &out, NULL);
}

void api_probe(struct api_call *call, const struct account *account, probe_cb reply)
{
    const struct agent *agent = call->api->config.agent;

    http_on_abort(call->http, probe_cancel,
                  probe_start(agent->loop, agent->sources, account, false, reply, call));
}

void route_status(struct api_call *call)
{
    api_probe(call, call->account, reply_status);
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
