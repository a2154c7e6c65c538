/* The messages are described in xlsx_worker/main.c. */
#include "agent/export/workbook.h"

#include "base/child.h"

#define MAX_REPLY (4 * KIB)

struct workbook {
    struct child *worker;
    struct buf message;
    workbook_cb ready;
    void *ctx;
};

static void on_message(void *ctx, struct wire_reader *message)
{
    struct workbook *workbook = ctx;
    size_t file_size = wire_get_u64(message);
    enum err_code code = wire_get_u32(message);
    struct str text = wire_get_str(message), hint = wire_get_str(message);
    struct err err;

    err_set(&err, code, "%.*s", STR_ARG(text));
    err_hint(&err, "%.*s", STR_ARG(hint));
    workbook->ready(workbook->ctx, file_size, code == ERR_NONE ? NULL : &err);
}

static void on_worker_lost(void *ctx, const char *how)
{
    struct workbook *workbook = ctx;
    struct err err;

    err_set(&err, ERR_INTERNAL, "the process that writes the workbook %s", how);
    err_hint(&err, "Try again, or export as CSV.");
    workbook->ready(workbook->ctx, 0, &err);
}

struct workbook *workbook_new(uv_loop_t *loop, int file, const char *folder, workbook_cb ready,
                              void *ctx, struct err *err)
{
    struct workbook *workbook = NEW(struct workbook);
    struct child_options options = {
        .program = "assay-xlsx",
        .args = (const char *[]){ folder, NULL },
        .shared_fd = file,
        .max_message = MAX_REPLY,
        .on_message = on_message,
        .on_exit = on_worker_lost,
        .ctx = workbook,
    };

    *workbook = (struct workbook){ child_spawn(loop, &options, err), .ready = ready, .ctx = ctx };
    if (workbook->worker)
        return workbook;
    free(workbook);
    return NULL;
}

void workbook_add(struct workbook *workbook, const struct db_rows *rows, bool are_last)
{
    struct buf *message = &workbook->message;

    wire_begin(message);
    wire_put_u32(message, are_last);
    wire_put_u64(message, rows->column_count);
    wire_put_u64(message, rows->row_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        wire_put_str(message, rows->columns[i].name);
        wire_put_u32(message, rows->columns[i].kind);
    }
    for (size_t i = 0; i < rows->row_count * rows->column_count; i++)
        wire_put_str(message, rows->cells[i]);
    child_send(workbook->worker, message);
}

void workbook_free(struct workbook *workbook)
{
    if (!workbook)
        return;
    child_close(workbook->worker);
    buf_free(&workbook->message);
    free(workbook);
}
