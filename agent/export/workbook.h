/* A workbook that an assay-xlsx process is writing. Private to agent/export.
 *
 * Packing a large one takes seconds and cannot be interrupted, except by killing the process, which
 * also frees its temporary files. */
#pragma once

#include <uv.h>

#include "agent/db/rows.h"
#include "base/err.h"

struct workbook;

/* Comes once for each workbook_add, or whenever it fails. The size is 0 until the file is whole. */
typedef void (*workbook_cb)(void *ctx, size_t file_size, const struct err *err);

/* It is written to the file, by way of nameless files in the folder. */
MUST_USE struct workbook *workbook_new(uv_loop_t *loop, int file, const char *folder,
                                       workbook_cb ready, void *ctx, struct err *err);
void workbook_add(struct workbook *workbook, const struct db_rows *rows, bool are_last);
/* No callback follows. May be called from one. */
void workbook_free(struct workbook *workbook);
