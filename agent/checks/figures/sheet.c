#include "agent/checks/figures/sheet.h"

#include <math.h>
#include <stdlib.h>

#include "agent/checks/figures/cues.h"
#include "base/utf8.h"

#define MAX_NAME_BYTES 60
#define SECONDS_A_DAY 86400.0
/* Words that fit too many columns to single one out. */
#define VAGUE                                                                                 \
    (CUE_TOTAL | CUE_AVERAGE | CUE_COUNT | CUE_PERCENT | CUE_LINK | CUE_PLACE | CUE_ARTICLE | \
     CUE_PER)

static struct str cell_at(const struct fig_sheet *sheet, size_t row, size_t column)
{
    return db_cell(sheet->evidence->rows, row, column);
}

/* Takes the next part of a name like totalSales. */
static bool next_hump(struct str *rest, struct str *hump)
{
    size_t len = 1;

    while (len < rest->len && !(fig_is_capital(rest->ptr[len]) && rest->ptr[len - 1] >= 'a'))
        len++;
    *hump = str_slice(*rest, 0, len);
    *rest = str_from(*rest, len);
    return hump->len > 0;
}

/* Gives the name's last word. */
static struct fig_token read_name(struct fig_column *column)
{
    struct fig_token token, last = { 0 };
    struct str rest = column->name, hump;

    column->factor = 1;
    while (next_hump(&rest, &hump))
        while (fig_token_next(&hump, &token)) {
            uint64_t cues = token.mark == '%' ? CUE_PERCENT : fig_meaning_of(&token).cues;

            column->cues |= cues;
            if (!token.key)
                continue;
            if (str_is_nocase(token.text, "cents"))
                column->factor = 0.01;
            else if (!(cues & VAGUE) && column->word_count < FIG_COLUMN_WORDS)
                column->words[column->word_count++] = token.key;
            last = token;
        }
    if (fig_scale_of(last.text) != 0)
        column->factor = fig_scale_of(last.text);
    return last;
}

/* PostgreSQL's "3 days 04:00:00", in days. */
static bool read_interval(struct str cell, double *days)
{
    const char *at = cell.ptr;
    char *end;
    double number = strtod(at, &end), seconds = 0;

    *days = 0;
    if (str_starts(str_of(end), STR(" day"))) {
        *days = number;
        at = end + strcspn(end + 1, " ") + 1;
    }

    /* The sign is that of the minutes and seconds too. */
    double sign = strchr(at, '-') ? -1 : 1;
    for (; *at; at = end + (*end == ':')) {
        seconds = seconds * 60 + fabs(strtod(at, &end));
        if (end == at)
            return false;
    }
    *days += sign * seconds / SECONDS_A_DAY;
    return true;
}

/* Text counts where SQL has formatted a number, as in "$1,204.50" and "12%". */
static bool read_number(struct str cell, const struct db_column *described, double *value,
                        uint64_t *cues)
{
    struct fig_numeral numeral;
    uint64_t whole;
    char *end;

    if (str_to_u64(cell, &whole)) {
        *value = (double)whole;
        return true;
    }
    if (str_is(described->type, "interval"))
        return read_interval(cell, value);
    *value = strtod(cell.ptr, &end);
    if (cell.len && end == cell.ptr + cell.len &&
        (described->kind == DB_KIND_NUMBER || !fig_is_letter(cell.ptr[cell.len - 1])))
        return true;
    cell = str_trim(cell);
    if (!fig_numeral_read(cell, &numeral) || numeral.text.len != cell.len)
        return false;
    *cues |= numeral.unit == FIG_PERCENT ? CUE_PERCENT : 0;
    *value = fig_numeral_value(&numeral) * (numeral.sign < 0 ? -1 : 1);
    return true;
}

static void read_values(struct fig_sheet *sheet, struct fig_column *column)
{
    const struct db_column *described = &sheet->evidence->rows->columns[column->index];
    double *values = NULL;

    for (size_t row = 0; row < sheet->row_count; row++) {
        struct str cell = cell_at(sheet, row, column->index);
        double value = NAN;

        if (cell.ptr && !read_number(cell, described, &value, &column->cues)) {
            if (described->kind != DB_KIND_NUMBER)
                return;
            value = NAN;
        }
        if (!values)
            values = ARENA_NEW(sheet->arena, double, sheet->row_count);
        values[row] = isfinite(value) ? value : NAN;
        if (!isfinite(value))
            continue;
        column->fractional = column->fractional || value != floor(value);
        column->magnitude = fmax(column->magnitude, fabs(value));
        if (!(values[column->least] <= value))
            column->least = row;
        if (!(values[column->greatest] >= value))
            column->greatest = row;
    }
    if (values && !isnan(values[column->least]))
        column->values = values;
}

static bool is_key(const struct fig_sheet *sheet, const struct fig_column *column,
                   const struct fig_token *last)
{
    struct str word = last->text;

    if (column->fractional || column->cues & (CUE_PER | CUE_TOTAL | CUE_AVERAGE | CUE_PERCENT))
        return false;
    if (sheet->evidence->rows->columns[column->index].kind == DB_KIND_TEXT)
        return fig_is_digit(fig_byte(cell_at(sheet, column->least, column->index), 0));
    if (fig_meaning_of(last).cues & CUE_KEY)
        return !(column->cues & (CUE_LAST | CUE_ANOTHER | CUE_PRONOUN)) || str_is(word, "id");
    return word.len > 2 && str_is_nocase(str_from(word, word.len - 2), "id") &&
           !str_in_list(" paid unpaid valid invalid bid void ", word);
}

static struct fig_date *add_dates(struct fig_sheet *sheet)
{
    struct fig_date *dates = ARENA_NEW(sheet->arena, struct fig_date, sheet->row_count);

    *ARENA_PUSH(sheet->arena, sheet->dates, sheet->date_count) = dates;
    return dates;
}

static void read_dates(struct fig_sheet *sheet, struct fig_column *column)
{
    struct fig_date *dates = NULL, date;

    for (size_t row = 0; row < sheet->row_count; row++) {
        struct str cell = str_trim(cell_at(sheet, row, column->index));

        if (!cell.len)
            continue;

        /* A timestamp may go on with fractions of a second and a zone. */
        size_t len = fig_date_read(cell, &date);
        bool whole = len && (len == cell.len || (date.day && !fig_space_len(str_from(cell, len))));
        if (!dates && !whole)
            return;
        if (!dates)
            dates = add_dates(sheet);
        dates[row] = date;
        column->dated = true;
    }
}

/* Columns of years, quarters and months make one date between them. */
static void read_date_parts(struct fig_sheet *sheet)
{
    struct fig_date *dates = NULL;

    for (size_t i = 0; i < sheet->column_count; i++) {
        struct fig_column *column = &sheet->columns[i];

        if (!column->key || !column->values)
            continue;

        bool years = fig_is_year(column->values[column->least]) && fig_is_year(column->magnitude);
        int months = fig_column_has_word(column, fig_key_of("month"))     ? 1
                     : fig_column_has_word(column, fig_key_of("quarter")) ? 3
                                                                          : 0;
        if (!years && (!months || column->magnitude * months > 12))
            continue;
        dates = dates ? dates : add_dates(sheet);
        column->dated = true;
        for (size_t row = 0; row < sheet->row_count; row++) {
            int value = column->values[row] >= 1 ? (int)column->values[row] : 0;

            if (years) {
                dates[row].year = (short)value;
            } else if (value) {
                dates[row].last_month = (unsigned char)(value * months);
                dates[row].first_month = (unsigned char)((value - 1) * months + 1);
            }
        }
    }
}

/* It has no label, or one like "Total", and a cell that is the sum of those around it. */
static bool is_summary(struct fig_sheet *sheet, size_t row)
{
    struct str label = cell_at(sheet, row, 0);
    struct fig_token word;

    if (fig_token_next(&label, &word) && !(fig_meaning_of(&word).cues & (CUE_TOTAL | CUE_WHOLE)))
        return false;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct fig_column *column = &sheet->columns[i];

        if (column->values && fabs(fig_sum_of(sheet, sheet->all, column).total -
                                   2 * column->values[row]) < column->magnitude * 1e-4)
            return true;
    }
    return false;
}

static void find_summary(struct fig_sheet *sheet)
{
    size_t last = sheet->row_count - 1;

    sheet->body = sheet->all;
    if (sheet->row_count < 3 || sheet->column_count == 0)
        return;

    bool leads = is_summary(sheet, 0);
    if (leads || is_summary(sheet, last)) {
        sheet->summary = fig_rows_run(sheet, leads ? 0 : last, 1);
        sheet->body = fig_rows_run(sheet, leads, last);
    }
}

static bool multiplies_by_100(struct str sql)
{
    struct fig_token token, before = { 0 };

    /* Tokens leave out the asterisk, so any 100 that is no limit or threshold counts. */
    for (; fig_token_next(&sql, &token); before = token)
        if (str_is(token.text, "100") && !str_is_nocase(before.text, "limit") &&
            before.mark != '<' && before.mark != '>' && before.mark != '=')
            return true;
    return false;
}

void fig_sheet_read(struct arena *arena, const struct figure_evidence *evidence,
                    struct fig_sheet *sheet)
{
    const struct db_rows *rows = evidence->rows;
    bool labelled = false;

    *sheet = (struct fig_sheet){
        .arena = arena,
        .evidence = evidence,
        .row_count = rows->row_count,
        .columns = ARENA_NEW(arena, struct fig_column, rows->column_count),
        .column_count = rows->column_count,
        .hundredfold = multiplies_by_100(evidence->sql),
    };
    for (size_t i = 0; i < rows->column_count; i++) {
        struct fig_column *column = &sheet->columns[i];

        column->index = i;
        column->name = rows->columns[i].name;

        struct fig_token last = read_name(column);
        read_values(sheet, column);
        if (column->values)
            column->key = is_key(sheet, column, &last);
        else
            read_dates(sheet, column);
        labelled = labelled || !column->values || column->key;
    }
    /* With nothing else to tell rows apart, the first column does: rating, count. */
    if (!labelled && rows->column_count > 1 && rows->row_count > 1)
        sheet->columns[0].key = !sheet->columns[0].fractional;
    read_date_parts(sheet);
    sheet->all = fig_rows_run(sheet, 0, rows->row_count);
    find_summary(sheet);
}

bool fig_column_has_word(const struct fig_column *column, uint64_t key)
{
    for (size_t i = 0; i < column->word_count; i++)
        if (column->words[i] == key)
            return true;
    return false;
}

bool fig_sql_mentions(struct fig_sheet *sheet, struct str name)
{
    struct fig_token token;
    struct str key = { (const char *)&token.key, sizeof(token.key) };

    for (struct str sql = sheet->evidence->sql; !sheet->sql_read && fig_token_next(&sql, &token);)
        if (!map_get(&sheet->sql_words, key))
            *map_at(sheet->arena, &sheet->sql_words, arena_copy(sheet->arena, key)) = sheet;
    sheet->sql_read = true;
    return fig_token_next(&name, &token) && map_get(&sheet->sql_words, key);
}

struct str fig_row_name(const struct fig_sheet *sheet, size_t row)
{
    for (size_t i = 0; i < sheet->column_count; i++)
        if (!sheet->columns[i].values && cell_at(sheet, row, i).len)
            return utf8_prefix(cell_at(sheet, row, i), MAX_NAME_BYTES);
    if (sheet->columns->key)
        return arena_printf(sheet->arena, "%.*s %.*s", STR_ARG(sheet->columns->name),
                            STR_ARG(cell_at(sheet, row, 0)));
    return arena_printf(sheet->arena, "row %zu", row + 1);
}
