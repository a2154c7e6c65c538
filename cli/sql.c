/* assay sql */
#include "cli/terminal.h"
#include "cli/wiring.h"

struct query {
    const struct invocation *invocation;
    bool done;
    int status;
};

static void on_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct query *query = ctx;
    struct buf out = { 0 };

    query->done = true;
    if (err) {
        query->status = command_fail(query->invocation, err);
    } else if (query->invocation->json) {
        sql_result_write_json(&out, result, 1);
        buf_putc(&out, '\n');
    } else {
        terminal_add_result(&out, result, SIZE_MAX);
    }
    command_print(&out);
}

static int run(struct invocation *invocation)
{
    struct query query = { .invocation = invocation };
    struct source *source = NULL;
    struct buf sql = { 0 };
    struct err err;

    if (command_read_operand(invocation, &sql, &err) && (source = wire_source(invocation, &err)))
        command_wait(invocation->loop, &query.done, source_cancel_cb,
                     source_query(source, buf_str(&sql), on_result, &query));
    else
        query.status = command_fail(invocation, &err);
    source_close(source);
    buf_free(&sql);
    return query.status;
}

const struct command command_sql = {
    .name = "sql",
    .operand = "STATEMENT",
    .summary = "Runs one statement through the gateway; - reads standard input",
    .has_json = true,
    .run = run,
};
