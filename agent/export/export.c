/* Each chunk of rows goes to one of three places, and the next is asked for once it has gone: to
 * the caller, to a temporary file, or to the helper that writes a workbook into such a file. */
#include "agent/export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "agent/export/csv_rows.h"
#include "agent/export/workbook.h"
#include "base/csv.h"

#define PIECE_SIZE (256 * KIB)

struct export_op {
    uv_loop_t *loop;
    struct export_request request;
    struct source_op *query;
    struct sql_result *result;
    size_t row_count, cell_bytes;
    bool has_heading, has_all_rows;
    struct buf piece;
    struct workbook *workbook;

    int file; /* Nameless; -1 if there is none. */
    size_t file_size, file_passed;
    uv_fs_t file_work;

    unsigned awaited; /* The callbacks that must come before it can end. */
    bool is_over;
    struct err err;
    export_cb done;
    void *ctx;
};

static const struct {
    const char *name, *media_type;
} formats[] = {
    [EXPORT_CSV] = { "csv", CSV_TYPE },
    [EXPORT_XLSX] = { "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" },
};

bool export_format_named(struct str name, enum export_format *format, struct err *err)
{
    for (*format = 0; *format < ARRAY_LEN(formats); (*format)++) {
        if (str_is_nocase(name, formats[*format].name))
            return true;
    }
    return err_set(err, ERR_INVALID, "the format must be csv or xlsx");
}

const char *export_format_name(enum export_format format)
{
    return formats[format].name;
}

const char *export_media_type(enum export_format format)
{
    return formats[format].media_type;
}

void export_add_failure(struct buf *out, const struct err *err)
{
    struct buf line = { 0 };

    buf_puts(&line, "INCOMPLETE EXPORT: ");
    err_write_text(&line, err);
    csv_add_text(out, buf_str(&line));
    buf_puts(out, CSV_ROW_END);
    buf_free(&line);
}

static void call_back(void *ctx)
{
    struct export_op *op = ctx;
    struct export_summary summary = { op->row_count, op->result };

    op->done(op->ctx, &summary, op->err.code == ERR_NONE ? NULL : &op->err);
    sql_result_unref(op->result);
    db_rows_unref(op->request.rows);
    buf_free(&op->piece);
    free(op);
}

static void on_file_closed(uv_fs_t *work)
{
    uv_fs_req_cleanup(work);
    call_back(work->data);
}

/* Closing a large file takes a while, since that deletes it. */
static void end_if_quiet(struct export_op *op)
{
    if (op->awaited)
        return;
    if (op->file >= 0)
        uv_fs_close(op->loop, &op->file_work, op->file, on_file_closed);
    else
        loop_defer(op->loop, call_back, op);
}

/* Err is NULL if the whole file has been taken. */
static void end(struct export_op *op, const struct err *err)
{
    if (op->is_over)
        return;
    op->is_over = true;
    if (err)
        op->err = *err;
    if (op->query)
        source_cancel(op->query);
    workbook_free(op->workbook);
    end_if_quiet(op);
}

/* Starts each awaited callback. False if the export has ended meanwhile. */
static bool arrive(struct export_op *op)
{
    op->awaited--;
    if (op->is_over)
        end_if_quiet(op);
    return !op->is_over;
}

static bool explain_file_failure(struct err *err)
{
    err_sys(err, "keep the export in a temporary file");
    return err_hint(err, "Set TMPDIR to a writable folder that has room.");
}

/* A read or write that falls short means a full disk. */
static bool finish_file_work(uv_fs_t *work)
{
    struct export_op *op = work->data;
    ssize_t count = work->result;
    struct err err;

    uv_fs_req_cleanup(work);
    if (!arrive(op))
        return false;
    if (count == (ssize_t)op->piece.len)
        return true;
    errno = count < 0 ? (int)-count : ENOSPC;
    explain_file_failure(&err);
    end(op, &err);
    return false;
}

static void on_read(uv_fs_t *work)
{
    struct export_op *op = work->data;

    if (!finish_file_work(work))
        return;
    op->file_passed += op->piece.len;
    op->request.on_piece(op->ctx, buf_str(&op->piece), op->file_size);
}

static void read_piece(struct export_op *op)
{
    size_t size = min_size(op->file_size - op->file_passed, PIECE_SIZE);

    op->piece.len = 0;

    uv_buf_t room = { buf_reserve(&op->piece, size), size };
    op->piece.len = size;
    op->awaited++;
    uv_fs_read(op->loop, &op->file_work, op->file, &room, 1, (int64_t)op->file_passed, on_read);
}

void export_resume(struct export_op *op)
{
    if (op->is_over)
        return;
    if (!op->has_all_rows)
        source_resume(op->query);
    else if (op->file_passed < op->file_size)
        read_piece(op);
    else
        end(op, NULL);
}

static void on_written(uv_fs_t *work)
{
    struct export_op *op = work->data;

    if (!finish_file_work(work))
        return;
    op->file_size += op->piece.len;
    export_resume(op);
}

static void on_workbook_ready(void *ctx, size_t file_size, const struct err *err)
{
    struct export_op *op = ctx;

    op->file_size = file_size;
    if (err)
        end(op, err);
    else
        export_resume(op);
}

/* The file is its owner's alone, and has a name only for an instant. */
static bool open_file(struct export_op *op, struct err *err)
{
    char folder[PATH_MAX];
    size_t size = sizeof(folder);
    struct buf path = { 0 };

    errno = -uv_os_tmpdir(folder, &size);
    if (errno)
        return explain_file_failure(err);
    buf_printf(&path, "%s/assay-export-XXXXXX", folder);
    buf_cstr(&path);
    op->file = mkostemp(path.ptr, O_CLOEXEC);

    bool ok = (op->file >= 0 && unlink(path.ptr) == 0) || explain_file_failure(err);
    buf_free(&path);
    if (!ok || op->request.format != EXPORT_XLSX)
        return ok;
    op->workbook = workbook_new(op->loop, op->file, folder, on_workbook_ready, op, err);
    return op->workbook;
}

static void write_csv(struct export_op *op, const struct db_rows *rows)
{
    struct buf *piece = &op->piece;
    bool is_only_piece = !op->has_heading && op->has_all_rows;

    piece->len = 0;
    if (!op->has_heading)
        csv_add_heading(piece, rows);
    op->has_heading = true;
    csv_add_rows(piece, rows);
    if (op->file < 0) {
        op->request.on_piece(op->ctx, buf_str(piece), is_only_piece ? piece->len : 0);
        return;
    }
    op->awaited++;
    uv_fs_write(op->loop, &op->file_work, op->file, &(uv_buf_t){ piece->ptr, piece->len }, 1,
                (int64_t)op->file_size, on_written);
}

static bool check_limits(struct export_op *op, const struct db_rows *rows, struct err *err)
{
    const struct export_request *request = &op->request;

    for (size_t i = 0; i < rows->row_count * rows->column_count; i++)
        op->cell_bytes += rows->cells[i].len + 1;
    if (rows->cut != DB_WHOLE && db_is_remote(source_db(request->source)))
        err_set(
            err, ERR_TOO_LARGE,
            "a source behind an MCP server cannot stream, and this result was cut after %zu rows",
            rows->row_count);
    else if (rows->cut == DB_CUT_AT_BYTES)
        err_set(err, ERR_TOO_LARGE,
                "a row is larger than the limit of %zu bytes (ASSAY_MAX_RESULT_BYTES)",
                source_limits(request->source)->max_bytes);
    else if (rows->cut == DB_CUT_AT_ROWS || op->row_count > request->limits.max_rows)
        err_set(
            err, ERR_TOO_LARGE,
            "the result has more than the %u rows that an export may hold (ASSAY_EXPORT_MAX_ROWS)",
            request->limits.max_rows);
    else if (op->cell_bytes > request->limits.max_bytes)
        err_set(err, ERR_TOO_LARGE,
                "the result has more than the %u bytes that an export may hold "
                "(ASSAY_EXPORT_MAX_BYTES)",
                request->limits.max_bytes);
    else
        return true;
    return err_hint(err, "Filter the rows or select less, and export them in parts.");
}

static void take_rows(void *ctx, const struct db_rows *rows)
{
    struct export_op *op = ctx;
    const struct export_request *request = &op->request;
    bool needs_file = request->format == EXPORT_XLSX || (request->whole && !op->has_all_rows);
    struct err err;

    op->row_count += rows->row_count;
    if ((request->source && !check_limits(op, rows, &err)) ||
        (needs_file && op->file < 0 && !open_file(op, &err)))
        end(op, &err);
    else if (op->workbook)
        workbook_add(op->workbook, rows, op->has_all_rows);
    else
        write_csv(op, rows);
}

static void on_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct export_op *op = ctx;
    struct err failure;

    op->query = NULL;
    if (!arrive(op))
        return;
    if (err) {
        failure = *err;
        if (err->code == ERR_TIMEOUT && !db_is_remote(source_db(op->request.source)))
            err_hint(&failure, "%s An export's time is set by ASSAY_EXPORT_TIMEOUT_MS.", err->hint);
        end(op, &failure);
        return;
    }
    op->result = sql_result_ref(result);
    op->has_all_rows = true;
    take_rows(op, result->rows);
}

static void take_given_rows(void *ctx)
{
    struct export_op *op = ctx;

    op->has_all_rows = true;
    if (arrive(op))
        take_rows(op, op->request.rows);
}

struct export_op *export_start(uv_loop_t *loop, const struct export_request *request,
                               export_cb done, void *ctx)
{
    struct export_op *op = NEW(struct export_op);
    struct sql_stream stream = { request->limits.max_rows, request->limits.timeout_ms, take_rows };

    *op = (struct export_op){ loop, *request, .file = -1, .awaited = 1, .done = done, .ctx = ctx };
    op->file_work.data = op;
    if (request->rows) {
        db_rows_ref(request->rows);
        loop_defer(loop, take_given_rows, op);
    } else if (db_is_remote(source_db(request->source))) {
        op->query = source_query(request->source, request->sql, on_result, op);
    } else {
        op->query = source_stream(request->source, request->sql, &stream, on_result, op);
    }
    return op;
}

void export_cancel(struct export_op *op)
{
    struct err err;

    err_set(&err, ERR_CANCELLED, "the export was cancelled");
    end(op, &err);
}
