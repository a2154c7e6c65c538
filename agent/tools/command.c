/* executeCommand: a command line in the jail. */
#include <inttypes.h>

#include "agent/tools/tool.h"
#include "base/json_write.h"

#define MAX_OUTPUT (16 * KIB)

static void add_lines(struct buf *out, struct str text)
{
    buf_add(out, text);
    if (text.len && !str_ends(text, STR("\n")))
        buf_putc(out, '\n');
}

static void describe(struct buf *out, const struct jail_output *output)
{
    add_lines(out, output->out);
    if (output->out.len < output->total_bytes)
        buf_printf(out,
                   "[Cut: this is the first %zu bytes of %" PRIu64 " (%" PRIu64 " lines in all). "
                   "Narrow it down with a closer pattern, grep -l, head or tail.]\n",
                   output->out.len, output->total_bytes, output->total_lines);
    add_lines(out, output->errors);
    if (out->len == 0)
        buf_puts(out, "[No output]\n");
    if (output->status)
        buf_printf(out, "[Exit status %d]\n", output->status);
}

static void on_output(void *ctx, const struct jail_output *output, const struct err *err)
{
    struct tool_call *call = ctx;

    if (!err) {
        buf_putc(&call->output, '{');
        json_put_str(&call->output, "stdout", output->out);
        json_put_str(&call->output, "stderr", output->errors);
        json_put_int(&call->output, "exitCode", output->status);
        json_put_bool(&call->output, "truncated", output->out.len < output->total_bytes);
        buf_putc(&call->output, '}');
        describe(&call->for_model, output);
    }
    tool_finish(call, err);
}

static bool is_sql(struct str command)
{
    command = str_trim(command);
    struct str word = str_slice(command, 0, strcspn(command.ptr, " \t\r\n"));

    return str_is_nocase(word, "select") || str_is_nocase(word, "with") || str_is(word, "psql") ||
           str_is(word, "sqlite3");
}

static void start(struct tool_call *call)
{
    struct jail_request request = {
        .snapshot = catalog_snapshot(call->context->catalog),
        .user = call->context->user,
        .max_output = MAX_OUTPUT,
    };
    struct err err;

    if (!tool_text_argument(call, "command", &request.command))
        return;
    if (is_sql(request.command)) {
        err_set(&err, ERR_INVALID, "executeCommand runs no SQL");
        err_hint(&err, "Call " TOOL_SQL " with the statement.");
        tool_finish(call, &err);
        return;
    }
    call->op = jail_run(call->context->jail, &request, on_output, call);
}

static void cancel(struct tool_call *call)
{
    jail_cancel(call->op);
}

const struct tool tool_command = {
    .name = "executeCommand",
    .description = "Reads the catalog's files, in /catalog, with ls, cat, grep, find, head, tail "
                   "and wc. Pipes and globs work. It runs no SQL.",
    .schema = TOOL_SCHEMA("\"command\":{\"type\":\"string\"}", "\"command\""),
    .start = start,
    .cancel = cancel,
};
