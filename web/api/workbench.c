/* /api/workbench */
#include "web/api/workbench.h"

#include "agent/auth/secret.h"
#include "agent/sql/plan_steps.h"
#include "agent/store/runs.h"
#include "base/timestamp.h"
#include "web/api/starters.h"

struct planning {
    struct api_call *call;
    struct catalog *catalog;
};

static struct store_run_key history_key(const struct api_call *call)
{
    return (struct store_run_key){ call->account->id, call->actor.source };
}

/* An error's message may quote rows, so only its code is kept. */
static void remember(struct api_call *call, struct str sql, const struct sql_result *result,
                     const struct err *err)
{
    struct secret_digest id = secret_digest(STR("statement"), sql);
    struct buf outcome = { 0 };

    /* A user who was removed while it ran must leave nothing behind. */
    if (!sql.len || sql.len > SQL_MAX_LEN ||
        !auth_identify(call->api->config.auth, call->proof).account)
        return;
    buf_putc(&outcome, '{');
    if (err) {
        json_put_text(&outcome, "error", err_code_name(err->code));
    } else {
        json_put_int(&outcome, "rows", (int64_t)result->rows->row_count);
        json_put_bool(&outcome, "truncated", result->rows->cut != DB_WHOLE);
        buf_printf(&outcome, ",\"ms\":%.1f", result->ms);
    }
    buf_putc(&outcome, '}');
    store_add_run(call->actor.store, history_key(call),
                  &(struct store_run){ secret_digest_str(&id), sql,
                                       timestamp_in(&call->http->arena, 0), buf_str(&outcome) });
    buf_free(&outcome);
}

static void on_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct api_call *call = ctx;
    struct str sql = json_get_str(call->body, "sql");

    remember(call, str_trim(sql), result, err);
    api_reply_result(call, sql, result, err);
}

void route_workbench_run(struct api_call *call)
{
    struct str sql;

    if (api_text_field(call, "sql", &sql))
        api_cancel_on_abort(call, source_query(call->source, sql, on_result, call));
}

static void write_plan(struct buf *out, const struct planning *op, const struct sql_plan *plan)
{
    buf_putc(out, '{');
    json_put_strs(out, "tables", plan->tables, plan->table_count);
    plan_put_estimate(out, "rows", plan->rows);
    plan_put_estimate(out, "cost", plan->cost);
    sql_result_put_warnings(
        out,
        &(struct sql_result){ .warnings = plan->warnings, .warning_count = plan->warning_count },
        false);
    plan_put_steps(out, plan, source_db(op->call->source), op->catalog);
    buf_putc(out, '}');
}

static void on_planned(void *ctx, const struct sql_plan *plan, const struct err *err)
{
    struct planning *op = ctx;
    struct buf out = { 0 };

    audit_record(&op->call->actor, "plan", json_get_str(op->call->body, "sql"), STR(""), err);
    if (plan)
        write_plan(&out, op, plan);
    catalog_unref(op->catalog);
    api_reply(op->call, &out, err);
}

static void cancel_plan(void *op)
{
    sql_cancel(op);
}

static void start_plan(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct planning *op = ARENA_NEW(&call->http->arena, struct planning, 1);

    if (err) {
        api_reply_error(call, err);
        return;
    }
    *op = (struct planning){ call, catalog_ref(source_catalog(call->source)) };
    http_on_abort(call->http, cancel_plan,
                  sql_plan(source_gateway(call->source), op->catalog,
                           json_get_str(call->body, "sql"), on_planned, op));
}

void route_workbench_plan(struct api_call *call)
{
    struct str sql;

    if (api_text_field(call, "sql", &sql))
        api_with_source(call, SOURCE_NEEDS_CATALOG, start_plan);
}

static void reply_names(void *call, const struct err *err)
{
    if (err)
        api_reply_error(call, err);
    else
        catalog_work_start(call, starters_write_names);
}

void route_workbench_names(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_FACTS, reply_names);
}

static void reply_starters(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct buf out = { 0 };
    struct err absent;

    if (!err && !starters_write(&out, call->source, http_query(call->http, "table"), &absent))
        err = &absent;
    api_reply(call, &out, err);
}

void route_workbench_starters(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_FACTS, reply_starters);
}

static void reply_history(void *call, const struct store_run *runs, size_t count,
                          const struct err *err)
{
    struct buf out = { 0 };

    buf_puts(&out, "{\"history\":[");
    for (size_t i = 0; i < count; i++) {
        json_comma(&out);
        buf_putc(&out, '{');
        json_put_str(&out, "id", runs[i].id);
        json_put_str(&out, "sql", runs[i].sql);
        json_put_str(&out, "ranAt", runs[i].ran_at);
        json_put_raw(&out, "outcome", runs[i].outcome);
        buf_putc(&out, '}');
    }
    buf_puts(&out, "]}");
    api_reply(call, &out, err);
}

void route_list_history(struct api_call *call)
{
    store_list_runs(call->actor.store, history_key(call), reply_history, call);
}

void route_forget_history(struct api_call *call)
{
    store_forget_runs(call->actor.store, history_key(call), call->parameter, reply_history, call);
}
