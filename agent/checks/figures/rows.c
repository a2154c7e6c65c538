/* Sets of a sheet's rows, and what their cells come to. */
#include <math.h>
#include <stdlib.h>

#include "agent/checks/figures/sheet.h"

/* Up to here, looking at each row is quicker than ranking the column. */
#define FEW_ROWS 64

struct fig_rank {
    double value;
    uint32_t row;
};

enum recipe {
    RUN,
    BOTH,
    EITHER,
    DATED,
    KEYED,
    EARLIER,
    DISTINCT
};

/* The set made this way, empty and marked fresh if there is none yet. */
static struct fig_rows *recall(struct fig_sheet *sheet, enum recipe recipe, uint64_t a, uint64_t b,
                               bool *fresh)
{
    const uint64_t parts[] = { recipe, a, b };
    struct str key = { (const char *)parts, sizeof(parts) };
    struct fig_rows *rows = map_get(&sheet->made, key);

    *fresh = !rows;
    if (!rows) {
        rows = ARENA_NEW(sheet->arena, struct fig_rows, 1);
        *map_at(sheet->arena, &sheet->made, arena_copy(sheet->arena, key)) = rows;
    }
    return rows;
}

static void add_row(struct fig_sheet *sheet, struct fig_rows *rows, size_t row)
{
    *ARENA_PUSH(sheet->arena, rows->rows, rows->count) = (uint32_t)row;
}

static struct fig_rows *unless_empty(struct fig_rows *rows)
{
    return rows->count ? rows : NULL;
}

static int compare_rows(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

    return (x > y) - (x < y);
}

static bool has_row(const struct fig_rows *rows, uint32_t row)
{
    return bsearch(&row, rows->rows, rows->count, sizeof(row), compare_rows);
}

static bool is_cut(const struct fig_sheet *sheet)
{
    return sheet->evidence->rows->cut != DB_WHOLE;
}

struct fig_rows *fig_rows_run(struct fig_sheet *sheet, size_t first, size_t count)
{
    bool fresh;

    if (count == 0 || first > sheet->row_count || count > sheet->row_count - first)
        return NULL;

    struct fig_rows *rows = recall(sheet, RUN, first, count, &fresh);
    if (fresh && sheet->all) {
        rows->rows = sheet->all->rows + first;
        rows->count = count;
    }
    for (size_t row = rows->count; row < count; row++)
        add_row(sheet, rows, first + row);
    rows->open = is_cut(sheet) && count > 1 && first + count == sheet->row_count;
    return rows;
}

struct fig_rows *fig_rows_both(struct fig_sheet *sheet, struct fig_rows *a, struct fig_rows *b)
{
    struct fig_rows *fewer = a->count <= b->count ? a : b, *more = fewer == a ? b : a;
    bool fresh;

    if (fewer->count == 1)
        return has_row(more, fewer->rows[0]) ? fewer : NULL;

    struct fig_rows *rows = recall(sheet, BOTH, (uintptr_t)a, (uintptr_t)b, &fresh);
    for (size_t i = 0; fresh && i < fewer->count; i++)
        if (has_row(more, fewer->rows[i]))
            add_row(sheet, rows, fewer->rows[i]);
    if (fresh && a->name.len && b->name.len)
        rows->name = arena_printf(sheet->arena, "%.*s, %.*s", STR_ARG(a->name), STR_ARG(b->name));
    rows->open = a->open && b->open && rows->count > 1;
    return rows->count == fewer->count ? fewer : unless_empty(rows);
}

struct fig_rows *fig_rows_either(struct fig_sheet *sheet, struct fig_rows *a, struct fig_rows *b)
{
    bool fresh;

    if (!a || !b || a == b)
        return a ? a : b;

    struct fig_rows *rows = recall(sheet, EITHER, (uintptr_t)a, (uintptr_t)b, &fresh);
    if (fresh)
        rows->rows = ARENA_NEW(sheet->arena, uint32_t, a->count + b->count);
    for (size_t i = 0, k = 0; fresh && (i < a->count || k < b->count);) {
        uint32_t x = i < a->count ? a->rows[i] : UINT32_MAX;
        uint32_t y = k < b->count ? b->rows[k] : UINT32_MAX;

        rows->rows[rows->count++] = x < y ? x : y;
        i += x <= y;
        k += y <= x;
    }
    rows->open = a->open || b->open;
    return rows->count == a->count ? a : rows;
}

struct fig_rows *fig_rows_between(struct fig_sheet *sheet, const struct fig_rows *a,
                                  const struct fig_rows *b)
{
    a = a->latest ? a->latest : a;
    b = b->latest ? b->latest : b;

    size_t first = min_size(a->rows[0], b->rows[0]);
    size_t last = max_size(a->rows[a->count - 1], b->rows[b->count - 1]);

    return fig_rows_run(sheet, first, last - first + 1);
}

static struct fig_rows *rows_dated(struct fig_sheet *sheet, struct fig_date date, struct str name);

/* A day's rows are among its month's, and those among that month's of any year. So many dates take
 * only a few passes over all the rows. */
static const struct fig_rows *rows_around(struct fig_sheet *sheet, struct fig_date date)
{
    if (date.day && !date.either_order)
        date.day = 0;
    else if (date.year && date.first_month)
        date.year = 0;
    else
        return sheet->all;
    return rows_dated(sheet, date, STR(""));
}

static struct fig_rows *rows_dated(struct fig_sheet *sheet, struct fig_date date, struct str name)
{
    bool fresh;
    struct fig_rows *rows = recall(sheet, DATED, (uint64_t)fig_date_order(date),
                                   date.last_month * 2U + date.either_order, &fresh);
    const struct fig_rows *around = fresh ? rows_around(sheet, date) : NULL;

    for (size_t at = 0; around && at < around->count; at++)
        for (size_t i = 0; i < sheet->date_count; i++)
            if (fig_date_covers(date, sheet->dates[i][around->rows[at]])) {
                add_row(sheet, rows, around->rows[at]);
                break;
            }
    rows->name = rows->name.len ? rows->name : name;
    rows->open = is_cut(sheet) && rows->count > 1;
    return unless_empty(rows);
}

struct fig_rows *fig_rows_dated(struct fig_sheet *sheet, struct fig_date date, struct str name)
{
    struct fig_rows *rows = rows_dated(sheet, date, name);

    if (!rows || date.year || rows->latest)
        return rows;
    for (size_t i = 0; i < rows->count; i++)
        if (sheet->dates[0][rows->rows[i]].year > date.year)
            date.year = sheet->dates[0][rows->rows[i]].year;

    struct fig_rows *latest = rows_dated(sheet, date, name);
    rows->latest = latest && latest->count < rows->count ? latest : NULL;
    return rows;
}

struct fig_rows *fig_rows_keyed(struct fig_sheet *sheet, struct fig_column *column, double key)
{
    bool fresh;

    if (key > column->magnitude || key > 1e15)
        return NULL;

    struct fig_rows *rows = recall(sheet, KEYED, column->index, (uint64_t)key, &fresh);
    for (size_t row = 0; fresh && row < sheet->row_count; row++)
        if (column->values[row] == key)
            add_row(sheet, rows, row);
    if (fresh)
        rows->name = arena_printf(sheet->arena, "%.*s %.0f", STR_ARG(column->name), key);
    rows->open = is_cut(sheet) && rows->count > 1;
    return unless_empty(rows);
}

static bool same_labels(const struct fig_sheet *sheet, size_t a, size_t b)
{
    const struct db_rows *rows = sheet->evidence->rows;

    for (size_t i = 0; i < sheet->column_count; i++)
        if (!sheet->columns[i].values && !sheet->columns[i].dated &&
            !str_eq(db_cell(rows, a, i), db_cell(rows, b, i)))
            return false;
    return true;
}

struct fig_rows *fig_rows_earlier(struct fig_sheet *sheet, size_t row, int distance)
{
    if (sheet->date_count == 0)
        return NULL;

    bool fresh;
    struct fig_rows *rows = recall(sheet, EARLIER, row, (uint64_t)distance, &fresh);
    const struct fig_date *dates = sheet->dates[0];
    int limit = fig_date_order(dates[row]) - distance, latest = 0;
    size_t found = 0;

    for (size_t other = 0; fresh && other < sheet->row_count; other++) {
        int order = fig_date_order(dates[other]);

        if (order <= limit && order > latest && same_labels(sheet, row, other)) {
            latest = order;
            found = other;
        }
    }
    if (latest)
        add_row(sheet, rows, found);
    return unless_empty(rows);
}

struct fig_sum fig_sum_of(struct fig_sheet *sheet, struct fig_rows *rows,
                          const struct fig_column *column)
{
    if (rows->count == 1)
        return (struct fig_sum){ column->values[rows->rows[0]], 1 };
    if (!rows->sums)
        rows->sums = ARENA_NEW(sheet->arena, struct fig_sum, sheet->column_count);

    struct fig_sum *sum = &rows->sums[column->index];
    for (size_t i = 0; !sum->known && i < rows->count; i++)
        if (!isnan(column->values[rows->rows[i]])) {
            sum->total += column->values[rows->rows[i]];
            sum->count++;
        }
    sum->known = true;
    return *sum;
}

static int compare_ranks(const void *a, const void *b)
{
    const struct fig_rank *x = a, *y = b;

    return x->value != y->value ? (x->value > y->value) * 2 - 1 : compare_rows(&x->row, &y->row);
}

static void rank(struct fig_sheet *sheet, struct fig_column *column)
{
    if (column->ranked)
        return;
    column->ranked = ARENA_NEW(sheet->arena, struct fig_rank, sheet->row_count);
    for (uint32_t row = 0; row < sheet->row_count; row++)
        if (!isnan(column->values[row]))
            column->ranked[column->ranked_count++] = (struct fig_rank){ column->values[row], row };
    qsort(column->ranked, column->ranked_count, sizeof(*column->ranked), compare_ranks);
}

/* How many values are less than this one. */
static size_t count_below(struct fig_sheet *sheet, struct fig_column *column, double value)
{
    rank(sheet, column);

    size_t low = 0, high = column->ranked_count;
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (column->ranked[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double fig_median_of(struct fig_sheet *sheet, struct fig_column *column)
{
    rank(sheet, column);

    size_t count = column->ranked_count;
    return (column->ranked[(count - 1) / 2].value + column->ranked[count / 2].value) / 2;
}

long fig_find_value(struct fig_sheet *sheet, const struct fig_rows *rows, struct fig_column *column,
                    struct fig_span span)
{
    if (span.low > column->values[column->greatest] || span.high < column->values[column->least])
        return -1;
    if (rows->count <= FEW_ROWS) {
        for (size_t i = 0; i < rows->count; i++) {
            double value = column->values[rows->rows[i]];

            if (value >= span.low && value <= span.high)
                return rows->rows[i];
        }
        return -1;
    }
    for (size_t i = count_below(sheet, column, span.low);
         i < column->ranked_count && column->ranked[i].value <= span.high; i++)
        if (has_row(rows, column->ranked[i].row))
            return column->ranked[i].row;
    return -1;
}

size_t fig_count_values(struct fig_sheet *sheet, struct fig_column *column, struct fig_span span)
{
    return count_below(sheet, column, nextafter(span.high, INFINITY)) -
           count_below(sheet, column, span.low);
}

size_t fig_count_distinct(struct fig_sheet *sheet, const struct fig_column *column)
{
    bool fresh;
    struct fig_rows *firsts = recall(sheet, DISTINCT, column->index, 0, &fresh);
    struct map seen = { 0 };

    for (size_t row = 0; fresh && row < sheet->row_count; row++) {
        struct str cell = db_cell(sheet->evidence->rows, row, column->index);

        if (cell.ptr && !map_get(&seen, cell)) {
            *map_at(sheet->arena, &seen, cell) = firsts;
            add_row(sheet, firsts, row);
        }
    }
    return firsts->count;
}
