/* Rows as a CSV or XLSX file, made in constant memory and at the pace of whoever takes it. A file
 * that would be cut is an error. */
#pragma once

#include "agent/source/source.h"

struct export_op;

enum export_format {
    EXPORT_CSV,
    EXPORT_XLSX,
};

struct export_limits {
    unsigned max_rows;
    unsigned max_bytes; /* Of cell text, with one more for each cell. */
    unsigned timeout_ms;
};

struct export_request {
    enum export_format format;
    /* Either the rows, which are referenced, or a statement to run in full under the limits. */
    struct db_rows *rows;
    struct source *source;
    struct str sql;
    struct export_limits limits;
    /* Passes on nothing until the whole file is made, which XLSX never does anyway. */
    bool whole;
    /* Gets the next piece, with the file's size or else 0. Nothing more comes until export_resume,
     * but a failure may. */
    void (*on_piece)(void *ctx, struct str piece, size_t file_size);
};

struct export_summary {
    size_t row_count;                /* So far, if it failed. */
    const struct sql_result *result; /* For its time and warnings; NULL unless a statement ended. */
};

typedef void (*export_cb)(void *ctx, const struct export_summary *summary, const struct err *err);

/* Reads "csv" or "xlsx". */
MUST_USE bool export_format_named(struct str name, enum export_format *format, struct err *err);
/* That name, which is also the file's extension. */
const char *export_format_name(enum export_format format);
const char *export_media_type(enum export_format format);

struct export_op *export_start(uv_loop_t *loop, const struct export_request *request,
                               export_cb done, void *ctx);
/* May be called from on_piece. */
void export_resume(struct export_op *op);
/* Also ends the query. */
void export_cancel(struct export_op *op);

/* Appends the last line for a file of unknown size that failed after its first piece. */
void export_add_failure(struct buf *out, const struct err *err);
