/* assay-xlsx TEMPORARY_FOLDER: writes one workbook to the descriptor that it was given.
 *
 * Each base/wire.h message is u32 whether it is the last, u64 column count, u64 row count, each
 * column's name and u32 kind, and the cells. Each reply is u64 the file's size (0 until the last),
 * and an error's u32 code, message and hint. */
#include <endian.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "agent/export/xlsx_worker/cells.h"
#include "base/child.h"

#define MOST_ROWS 1048575 /* Below the heading. */
#define MOST_COLUMNS 16384
/* Well within what a ZIP file holds without the extensions that some readers lack. */
#define MOST_SHEET_MIB 2048
#define WIDEST 50
#define MARGIN 3
#define SHEET_PART "xl/worksheets/sheet1.xml"
/* In a ZIP file's closing directory, how far before an entry's name its unpacked size is. */
#define SIZE_BEFORE_NAME 22
#define CSV_HINT "Export it as CSV."

struct worker {
    lxw_workbook *workbook;
    struct sheet sheet;
    lxw_row_t next_row;
    size_t column_count;

    struct column {
        struct str name; /* In the current message. */
        enum db_kind kind;
        size_t width;
    } columns[MOST_COLUMNS];
};

static bool explain_full_disk(struct err *err)
{
    err_set(err, ERR_INTERNAL, "cannot write the workbook's temporary files");
    return err_hint(err, "Set TMPDIR to a writable folder that has room, or export as CSV.");
}

static bool explain_long_cell(const struct worker *worker, const struct column *column,
                              struct err *err)
{
    err_set(err, ERR_TOO_LARGE,
            "row %u of the column \"%.*s\" is longer than the 32,767 characters that an Excel cell "
            "holds",
            worker->next_row, STR_ARG(column->name));
    return err_hint(err, CSV_HINT);
}

static bool write_heading(struct worker *worker, struct err *err)
{
    for (size_t i = 0; i < worker->column_count; i++) {
        worker->columns[i].width = worker->columns[i].name.len;
        if (!sheet_write_heading(&worker->sheet, (lxw_col_t)i, worker->columns[i].name))
            return explain_long_cell(worker, &worker->columns[i], err);
    }
    worksheet_freeze_panes(worker->sheet.worksheet, ++worker->next_row, 0);
    return true;
}

static bool write_row(struct worker *worker, struct wire_reader *message, struct err *err)
{
    if (worker->next_row > MOST_ROWS) {
        err_set(err, ERR_TOO_LARGE,
                "the result has more than the %d rows that an Excel sheet holds", MOST_ROWS);
        return err_hint(err, CSV_HINT);
    }
    for (size_t i = 0; i < worker->column_count; i++) {
        struct column *column = &worker->columns[i];
        struct str text = wire_get_str(message);

        column->width = max_size(column->width, text.len);
        if (!sheet_write_cell(&worker->sheet, worker->next_row, (lxw_col_t)i, column->kind, text))
            return explain_long_cell(worker, column, err);
    }
    worker->next_row++;
    return true;
}

static bool check_room(const struct worker *worker, struct err *err)
{
    FILE *rows = worker->sheet.worksheet->optimize_tmpfile;

    if (ferror(rows))
        return explain_full_disk(err);
    if ((size_t)ftell(rows) <= MOST_SHEET_MIB * MIB)
        return true;
    err_set(err, ERR_TOO_LARGE, "the sheet would be larger than %d MiB once unpacked",
            MOST_SHEET_MIB);
    return err_hint(err, CSV_HINT);
}

static bool write_rows(struct worker *worker, struct wire_reader *message, struct err *err)
{
    worker->column_count = wire_get_u64(message);
    if (!worker->sheet.worksheet)
        return explain_full_disk(err);
    if (worker->column_count > MOST_COLUMNS) {
        err_set(err, ERR_TOO_LARGE,
                "the result has more than the %d columns that an Excel sheet holds", MOST_COLUMNS);
        return err_hint(err, CSV_HINT);
    }

    uint64_t row_count = wire_get_u64(message);
    for (size_t i = 0; i < worker->column_count; i++) {
        worker->columns[i].name = wire_get_str(message);
        worker->columns[i].kind = wire_get_u32(message);
    }
    if (worker->next_row == 0 && !write_heading(worker, err))
        return false;
    while (row_count--) {
        if (!write_row(worker, message, err))
            return false;
    }
    return check_room(worker, err);
}

static bool has_free_space(size_t bytes)
{
    struct statvfs disk;

    return fstatvfs(CHILD_SHARED_FD, &disk) == 0 && disk.f_bavail * disk.f_frsize >= bytes;
}

/* As the packed file's directory gives it; 0 if that lacks the sheet. */
static size_t read_sheet_size(off_t file_size)
{
    char tail[KIB];
    uint32_t size;

    if (pread(CHILD_SHARED_FD, tail, sizeof(tail), file_size - (off_t)sizeof(tail)) != sizeof(tail))
        return 0;

    const char *name = memmem(tail, sizeof(tail), SHEET_PART, strlen(SHEET_PART));
    if (!name || name - tail < SIZE_BEFORE_NAME)
        return 0;
    memcpy(&size, name - SIZE_BEFORE_NAME, sizeof(size));
    return le32toh(size);
}

/* The library copies the rows to another temporary file, and does not check those writes. So there
 * must be room beforehand, and since others may take it, the rows must be there afterwards. */
static bool pack(struct worker *worker, struct stat *file, struct err *err)
{
    size_t rows_size = (size_t)ftell(worker->sheet.worksheet->optimize_tmpfile);

    for (size_t i = 0; i < worker->column_count; i++)
        worksheet_set_column(worker->sheet.worksheet, (lxw_col_t)i, (lxw_col_t)i,
                             (double)min_size(worker->columns[i].width + MARGIN, WIDEST), NULL);
    if (!has_free_space(rows_size + MIB) || workbook_close(worker->workbook) != LXW_NO_ERROR ||
        fstat(CHILD_SHARED_FD, file) < 0 || read_sheet_size(file->st_size) <= rows_size)
        return explain_full_disk(err);
    return true;
}

int main(int argc, char **argv)
{
    static struct worker worker;
    struct buf incoming = { 0 }, reply = { 0 };
    struct wire_reader message;
    char path[32];

    if (argc != 2) {
        fputs("assay-xlsx is started by assay; it is not a command of its own\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    signal(SIGXFSZ, SIG_IGN);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", CHILD_SHARED_FD);
    worker.workbook = workbook_new_opt(
        path, &(lxw_workbook_options){ .constant_memory = true, .tmpdir = argv[1] });
    sheet_start(&worker.sheet, worker.workbook);

    while (wire_receive(&incoming, &message)) {
        bool is_last = wire_get_u32(&message);
        struct stat file = { 0 };
        struct err err = { 0 };

        if (write_rows(&worker, &message, &err) && is_last)
            pack(&worker, &file, &err);
        wire_begin(&reply);
        wire_put_u64(&reply, (uint64_t)file.st_size);
        wire_put_u32(&reply, err.code);
        wire_put_str(&reply, str_of(err.message));
        wire_put_str(&reply, str_of(err.hint));
        if (!wire_send(&reply))
            break;
    }
    _exit(EXIT_SUCCESS);
}
