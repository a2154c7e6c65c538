#include "agent/export/xlsx_worker/cells.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <time.h>

#include "agent/export/numeral.h"
#include "base/utf8.h"

#define MOST_CHARACTERS 32767
#define SECONDS_PER_DAY 86400.0
/* Spreadsheets count days, and disagree on those before March 1900. */
#define DAY_OF_1970 25569
#define FIRST_SURE_DAY 61

static lxw_format *add_format(lxw_workbook *workbook, const char *pattern)
{
    lxw_format *format = workbook_add_format(workbook);

    format_set_num_format(format, pattern);
    return format;
}

void sheet_start(struct sheet *sheet, lxw_workbook *workbook)
{
    sheet->worksheet = workbook_add_worksheet(workbook, "Result");
    sheet->heading = workbook_add_format(workbook);
    format_set_bold(sheet->heading);
    sheet->date = add_format(workbook, "yyyy-mm-dd");
    sheet->seconds = add_format(workbook, "yyyy-mm-dd hh:mm:ss");
    sheet->milliseconds = add_format(workbook, "yyyy-mm-dd hh:mm:ss.000");
    for (int places = 0; places <= MOST_DECIMALS; places++) {
        sheet->scratch.len = 0;
        buf_printf(&sheet->scratch, "%.*f", places, 0.0);
        sheet->decimals[places] = add_format(workbook, buf_cstr(&sheet->scratch));
    }
}

static const char *terminate(struct sheet *sheet, struct str text)
{
    sheet->scratch.len = 0;
    buf_add(&sheet->scratch, text);
    return buf_cstr(&sheet->scratch);
}

static bool looks_escaped(struct str text)
{
    bool looks = text.len >= strlen("_x0000") && text.ptr[0] == '_' && text.ptr[1] == 'x';

    for (size_t i = strlen("_x"); looks && i < strlen("_x0000"); i++)
        looks = isxdigit((unsigned char)text.ptr[i]);
    return looks;
}

/* The library escapes control characters as _x0001_, but not these. Returns the length in UTF-16,
 * which is what a cell's limit counts. */
static size_t escape(struct buf *out, struct str text)
{
    size_t units = 0;

    while (text.len) {
        size_t length = (unsigned char)text.ptr[0] < 0x80 ? 1 : utf8_char_len(text);
        struct str character = { text.ptr, length };

        if (length == 0)
            buf_puts(out, UTF8_REPLACEMENT);
        else if (!text.ptr[0] || looks_escaped(text))
            buf_printf(out, "_x%04X_", (unsigned)text.ptr[0]);
        else if (str_is(character, "\xEF\xBF\xBE"))
            buf_puts(out, "_xFFFE_");
        else if (str_is(character, "\xEF\xBF\xBF"))
            buf_puts(out, "_xFFFF_");
        else
            buf_add(out, character);
        units += length == 4 ? 2 : 1;
        text = str_from(text, max_size(length, 1));
    }
    return units;
}

static bool write_text(struct sheet *sheet, lxw_row_t row, lxw_col_t column, struct str text,
                       lxw_format *format)
{
    lxw_worksheet *worksheet = sheet->worksheet;

    /* The library would leave the cell out, as for NULL. It writes rich text's markup as it is. */
    if (text.len == 0) {
        worksheet_write_string(worksheet, row, column, "<t></t>", format);
        worksheet->array[column]->type = INLINE_RICH_STRING_CELL;
        return true;
    }
    sheet->scratch.len = 0;
    return escape(&sheet->scratch, text) <= MOST_CHARACTERS &&
           !worksheet_write_string(worksheet, row, column, buf_cstr(&sheet->scratch), format);
}

/* Zeros that end a whole number count, so that long identifiers are all alike. */
static size_t count_significant(struct numeral numeral)
{
    struct str whole = numeral.whole, fraction = numeral.fraction;

    while (fraction.len && fraction.ptr[fraction.len - 1] == '0')
        fraction.len--;
    while (whole.len && whole.ptr[0] == '0')
        whole = str_from(whole, 1);
    while (!whole.len && fraction.len && fraction.ptr[0] == '0')
        fraction = str_from(fraction, 1);
    return whole.len + fraction.len;
}

static bool write_number(struct sheet *sheet, lxw_row_t row, lxw_col_t column, struct str text)
{
    struct numeral numeral;

    if (!numeral_read(text, &numeral))
        return false;

    size_t digits = count_significant(numeral), places = numeral.fraction.len;
    double number = strtod(terminate(sheet, text), NULL);
    if (digits > DBL_DIG || (digits && !isnormal(number)))
        return false;
    return !worksheet_write_number(
        sheet->worksheet, row, column, number,
        numeral.has_exponent || places > MOST_DECIMALS ? NULL : sheet->decimals[places]);
}

/* The digits from there on, of a text that may have ended sooner. */
static int read_field(struct str text, size_t from, size_t length)
{
    int value = 0;

    for (size_t i = from; i < from + length; i++)
        value = value * 10 + (i < text.len ? text.ptr[i] - '0' : 0);
    return value;
}

/* NULL if a cell cannot hold it, as with a zone or microseconds. */
static lxw_format *find_date_format(const struct sheet *sheet, struct str text)
{
    static const char form[] = "0000-00-00 00:00:00.000";
    const size_t day_end = strlen("0000-00-00"), second_end = strlen("0000-00-00 00:00:00");

    if (text.len >= sizeof(form))
        return NULL;
    for (size_t i = 0; i < text.len; i++) {
        int c = i == day_end && text.ptr[i] == 'T' ? ' ' : text.ptr[i];

        if (form[i] == '0' ? !isdigit((unsigned char)c) : form[i] != c)
            return NULL;
    }
    if (text.len == day_end)
        return sheet->date;
    if (text.len == second_end)
        return sheet->seconds;
    return text.len > second_end + 1 ? sheet->milliseconds : NULL;
}

static bool write_date(struct sheet *sheet, lxw_row_t row, lxw_col_t column, struct str text)
{
    lxw_format *format = find_date_format(sheet, text);

    if (!format)
        return false;

    const struct tm given = {
        .tm_year = read_field(text, 0, 4) - 1900,
        .tm_mon = read_field(text, 5, 2) - 1,
        .tm_mday = read_field(text, 8, 2),
        .tm_hour = read_field(text, 11, 2),
        .tm_min = read_field(text, 14, 2),
        .tm_sec = read_field(text, 17, 2),
    };
    struct tm real = given;
    double seconds = (double)timegm(&real) + read_field(text, 20, 3) / 1000.0;
    double day = seconds / SECONDS_PER_DAY + DAY_OF_1970;
    /* timegm carries what is out of range, such as 30 February, into the next field. */
    return real.tm_mon == given.tm_mon && real.tm_mday == given.tm_mday &&
           real.tm_min == given.tm_min && day >= FIRST_SURE_DAY &&
           !worksheet_write_number(sheet->worksheet, row, column, day, format);
}

bool sheet_write_heading(struct sheet *sheet, lxw_col_t column, struct str name)
{
    return write_text(sheet, 0, column, name, sheet->heading);
}

bool sheet_write_cell(struct sheet *sheet, lxw_row_t row, lxw_col_t column, enum db_kind kind,
                      struct str text)
{
    if (!text.ptr || (kind == DB_KIND_NUMBER && write_number(sheet, row, column, text)) ||
        (kind == DB_KIND_DATE && write_date(sheet, row, column, text)))
        return true;
    if (kind == DB_KIND_BOOLEAN && (str_is(text, "true") || str_is(text, "false")))
        return !worksheet_write_boolean(sheet->worksheet, row, column, str_is(text, "true"), NULL);
    return write_text(sheet, row, column, text, NULL);
}
