/* assay sql */
#include <unistd.h>

#include "base/fd.h"
#include "base/log.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

struct query {
    const struct invocation *invocation;
    struct export_op *op;
    bool is_to_terminal;
    bool is_streaming; /* Part of a file of unknown size has been written. */
    struct err output_err;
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

static void on_piece(void *ctx, struct str piece, size_t file_size)
{
    struct query *query = ctx;

    query->is_streaming = file_size == 0;
    if (query->is_to_terminal)
        terminal_write(stdout, piece);
    if (query->is_to_terminal ? !ferror(stdout) : fd_write_all(STDOUT_FILENO, piece)) {
        export_resume(query->op);
    } else {
        err_sys(&query->output_err, "write to standard output");
        export_cancel(query->op);
    }
}

static void on_exported(void *ctx, const struct export_summary *summary, const struct err *err)
{
    struct query *query = ctx;
    struct buf line = { 0 };

    query->done = true;
    if (!err) {
        for (size_t i = 0; i < summary->result->warning_count; i++)
            log_line("%s", summary->result->warnings[i].message.ptr);
        return;
    }
    if (query->is_streaming)
        export_add_failure(&line, err);
    command_print(&line);
    query->status =
        command_fail(query->invocation, query->output_err.code ? &query->output_err : err);
}

static void cancel_export(void *op)
{
    export_cancel(op);
}

static bool read_format(const struct invocation *invocation, const char *name,
                        enum export_format *format, struct err *err)
{
    if (invocation->json)
        return err_set(err, ERR_INVALID, "--format and --json cannot be used together");
    if (!export_format_named(str_of(name), format, err))
        return false;
    if (*format != EXPORT_XLSX || !isatty(STDOUT_FILENO))
        return true;
    err_set(err, ERR_INVALID, "a workbook cannot be shown in a terminal");
    return err_hint(err, "Send it to a file, with > result.xlsx.");
}

static int run(struct invocation *invocation)
{
    struct query query = { .invocation = invocation, .is_to_terminal = isatty(STDOUT_FILENO) };
    struct export_request request = { .limits = invocation->settings.export_limits,
                                      .on_piece = on_piece };
    const char *format = command_option(invocation, "format");
    struct source *source = NULL;
    struct buf sql = { 0 };
    struct err err;

    if (format && !read_format(invocation, format, &request.format, &err))
        return command_misused(invocation, &err);
    if (command_read_operand(invocation, &sql, &err) && (source = wire_source(invocation, &err)))
        wire_mention_defaults(invocation, source);
    if (!source) {
        query.status = command_fail(invocation, &err);
    } else if (format) {
        request.source = source;
        request.sql = buf_str(&sql);
        query.op = export_start(invocation->loop, &request, on_exported, &query);
        command_wait(invocation->loop, &query.done, cancel_export, query.op);
    } else {
        command_wait(invocation->loop, &query.done, source_cancel_cb,
                     source_query(source, buf_str(&sql), on_result, &query));
    }
    source_close(source);
    buf_free(&sql);
    return query.status;
}

const struct command command_sql = {
    .name = "sql",
    .operand = "STATEMENT",
    .summary = "Runs one statement through the gateway; - reads standard input",
    .has_json = true,
    .options = { { "format", "csv|xlsx", "Writes every row as a file, to standard output" } },
    .run = run,
};
