/* The catalog's files. */
#include "web/api/routes.h"
#include "web/api/tar.h"

void api_put_place(struct buf *out, const struct problem *problem)
{
    json_put_str(out, "path", problem->path);
    json_put_int(out, "line", problem->line);
    json_put_int(out, "column", problem->column);
}

static void reply_failure(struct api_call *call, const struct problem *problem,
                          const struct err *err)
{
    struct buf out = { 0 };

    if (!problem) {
        api_reply_error(call, err);
        return;
    }
    buf_puts(&out, "{\"error\":{");
    json_put_text(&out, "code", err_code_name(err->code));
    json_put_text(&out, "message", err->message);
    api_put_place(&out, problem);
    buf_puts(&out, "}}");
    http_reply(call->http, 422, "application/json", buf_str(&out));
    buf_free(&out);
}

static void reply_list(void *ctx, const struct file_result *result, const struct err *err)
{
    struct buf out = { 0 };

    buf_puts(&out, "{\"files\":[");
    for (size_t i = 0; i < result->file_count; i++) {
        json_comma(&out);
        json_write_str(&out, result->files[i].path);
    }
    buf_putc(&out, ']');
    file_result_put_edits(&out, result);
    buf_putc(&out, '}');
    api_reply(ctx, &out, err);
}

static void reply_export(void *ctx, const struct file_result *result, const struct err *err)
{
    struct api_call *call = ctx;
    struct buf archive = { 0 };

    if (err) {
        api_reply_error(call, err);
        return;
    }
    tar_write(&archive, result->files, result->file_count);
    http_add_header(call->http, "Content-Disposition",
                    arena_printf(&call->http->arena, "attachment; filename=\"catalog-%s.tar\"",
                                 source_name(call->source)));
    http_reply(call->http, 200, "application/x-tar", buf_str(&archive));
    buf_free(&archive);
}

static void reply_file(void *ctx, const struct file_result *result, const struct err *err)
{
    struct api_call *call = ctx;

    if (err) {
        reply_failure(call, result->problem, err);
        return;
    }
    if (result->version.len)
        http_add_header(call->http, "ETag", result->version);
    if (!result->text.ptr) {
        http_reply(call->http, result->created ? 201 : 204, NULL, STR(""));
        return;
    }
    /* A proxy that compressed the reply would weaken its ETag. */
    call->http->caching = "no-store, no-transform";
    http_add_header(call->http, "Content-Security-Policy", STR("sandbox; default-src 'none'"));
    http_reply(call->http, 200, "text/plain; charset=utf-8", result->text);
}

static void request_file(struct api_call *call, enum file_action action, file_cb reply)
{
    struct file_request request = {
        .action = action,
        .path = call->parameter,
        .text = call->http->body,
        .if_match = http_header(call->http, "if-match"),
        .if_none_match = http_header(call->http, "if-none-match"),
        .resolves = str_is(http_query(call->http, "resolve"), "true"),
        .actor = &call->actor,
    };

    source_file(call->source, &request, reply, call);
}

void route_list_files(struct api_call *call)
{
    request_file(call, FILE_LIST, reply_list);
}

void route_read_file(struct api_call *call)
{
    request_file(call, FILE_READ, reply_file);
}

void route_write_file(struct api_call *call)
{
    request_file(call, FILE_WRITE, reply_file);
}

void route_delete_file(struct api_call *call)
{
    request_file(call, FILE_DELETE, reply_file);
}

void route_read_edit(struct api_call *call)
{
    request_file(call, FILE_READ_EDIT, reply_file);
}

void route_discard_edit(struct api_call *call)
{
    request_file(call, FILE_DISCARD_EDIT, reply_file);
}

void route_export_catalog(struct api_call *call)
{
    request_file(call, FILE_EXPORT, reply_export);
}
