#include "cli/terminal.h"

#include <unistd.h>
#include <utf8proc.h>

#include "base/control.h"
#include "base/utf8.h"

/* One long cell does not widen every row. */
#define MAX_PADDED_WIDTH 60
#define CLEAR_LINE "\r\033[K"

static size_t count_printable_ascii(struct str text)
{
    size_t count = 0;

    while (count < text.len && text.ptr[count] >= ' ' && text.ptr[count] <= '~')
        count++;
    return count;
}

/* Returns how many columns of the screen the text takes. */
static size_t add_visible(struct buf *out, struct str text, bool keep_layout)
{
    size_t width = 0;

    while (text.len) {
        size_t plain = count_printable_ascii(text);

        if (plain) {
            buf_add(out, str_slice(text, 0, plain));
            width += plain;
            text = str_from(text, plain);
            continue;
        }

        utf8proc_int32_t code = -1;
        utf8proc_ssize_t length =
            utf8proc_iterate((const utf8proc_uint8_t *)text.ptr, (utf8proc_ssize_t)text.len, &code);
        bool is_layout = code == '\n' || code == '\t' || str_starts(text, STR("\r\n"));
        size_t before = out->len;

        if (length <= 0) {
            length = 1;
            buf_puts(out, UTF8_REPLACEMENT);
            width++;
        } else if (!control_character(str_slice(text, 0, (size_t)length)) ||
                   (keep_layout && is_layout)) {
            buf_add(out, str_slice(text, 0, (size_t)length));
            width += (size_t)utf8proc_charwidth(code);
        } else {
            if (code == '\n' || code == '\t')
                buf_puts(out, code == '\n' ? "\\n" : "\\t");
            else
                buf_printf(out, "\\u%04x", (unsigned)code);
            width += out->len - before;
        }
        text = str_from(text, (size_t)length);
    }
    return width;
}

void terminal_add_text(struct buf *out, struct str text, bool keep_layout)
{
    add_visible(out, text, keep_layout);
}

void terminal_write(FILE *stream, struct str text)
{
    struct buf shown = { 0 };

    add_visible(&shown, text, true);
    fwrite(buf_str(&shown).ptr, 1, shown.len, stream);
    fflush(stream);
    buf_free(&shown);
}

void terminal_show_progress(const char *format, ...)
{
    struct buf line = { 0 };
    va_list args;

    if (!isatty(STDERR_FILENO))
        return;
    va_start(args, format);
    buf_vprintf(&line, format, args);
    va_end(args);
    fprintf(stderr, CLEAR_LINE "%s", buf_cstr(&line));
    buf_free(&line);
}

void terminal_clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
}

static void repeat(struct buf *out, char c, size_t count)
{
    memset(buf_reserve(out, count), c, count);
    out->len += count;
}

/* Line 0 is the heading. */
static size_t render_cell(struct buf *scratch, const struct db_rows *rows, size_t line,
                          size_t column)
{
    struct str cell = line ? db_cell(rows, line - 1, column) : rows->columns[column].name;

    scratch->len = 0;
    return add_visible(scratch, cell.ptr ? cell : STR("NULL"), false);
}

static void add_line(struct buf *out, struct buf *scratch, const struct db_rows *rows, size_t line,
                     const size_t *widths)
{
    for (size_t column = 0; column < rows->column_count; column++) {
        size_t width = render_cell(scratch, rows, line, column);
        size_t padding = widths[column] - min_size(width, widths[column]);
        bool right = rows->columns[column].kind == DB_KIND_NUMBER;

        buf_puts(out, column ? " | " : "");
        repeat(out, ' ', right ? padding : 0);
        buf_add(out, buf_str(scratch));
        repeat(out, ' ', right || column + 1 == rows->column_count ? 0 : padding);
    }
    buf_putc(out, '\n');
}

static void add_table(struct buf *out, const struct db_rows *rows, size_t shown)
{
    size_t *widths = mem_zalloc(rows->column_count * sizeof(*widths));
    struct buf scratch = { 0 };

    for (size_t line = 0; line <= shown; line++) {
        for (size_t column = 0; column < rows->column_count; column++)
            widths[column] =
                max_size(widths[column],
                         min_size(render_cell(&scratch, rows, line, column), MAX_PADDED_WIDTH));
    }
    add_line(out, &scratch, rows, 0, widths);
    for (size_t column = 0; column < rows->column_count; column++) {
        buf_puts(out, column ? "-+-" : "");
        repeat(out, '-', widths[column]);
    }
    buf_putc(out, '\n');
    for (size_t line = 1; line <= shown; line++)
        add_line(out, &scratch, rows, line, widths);
    buf_free(&scratch);
    free(widths);
}

void terminal_add_result(struct buf *out, const struct sql_result *result, size_t max_rows)
{
    size_t count = result->rows->row_count, shown = min_size(count, max_rows);

    add_table(out, result->rows, shown);
    if (count == 0)
        buf_puts(out, "(no rows)\n");
    else if (shown < count)
        buf_printf(out, "(the first %zu of %zu rows; --json prints them all)\n", shown, count);
    else
        buf_printf(out, "(%zu row%s)\n", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < result->warning_count; i++) {
        buf_puts(out, "Warning: ");
        terminal_add_text(out, result->warnings[i].message, false);
        buf_putc(out, '\n');
    }
}
