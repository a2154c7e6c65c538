/* POST /api/sql */
#include "web/api/routes.h"

void api_reply_result(struct api_call *call, struct str sql, const struct sql_result *result,
                      const struct err *err)
{
    struct buf out = { 0 };

    audit_statement(&call->actor, sql, result, err);
    if (!err)
        sql_result_write_json(&out, result, 1);
    api_reply(call, &out, err);
}

static void on_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct api_call *call = ctx;

    api_reply_result(call, json_get_str(call->body, "sql"), result, err);
}

void route_sql(struct api_call *call)
{
    struct str sql;

    if (api_text_field(call, "sql", &sql))
        api_cancel_on_abort(call, source_query(call->source, sql, on_result, call));
}
