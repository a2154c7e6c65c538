/* Two columns agree if their sorted values do, pair by pair. The cells then get labels, equal for
 * those that rounding cannot tell apart, and rows are compared by the hashes of their labels. */
#include "agent/eval/compare.h"

#include <stdlib.h>

#include "agent/eval/value.h"
#include "base/map.h"

/* Bounds the search among many columns that hold the same values. */
#define MAX_PAIRINGS_PER_COLUMN 200

enum {
    GOLD,
    RESULT,
    SIDES
};

struct entry {
    struct value value;
    size_t row;
};

/* The rows, as far as the gold columns paired so far describe them. */
struct partial {
    uint64_t *hashes[SIDES];
    bool follows_key; /* A column that sorts the gold rows has the same sequence in the result. */
};

struct comparison {
    const struct db_rows *rows[SIDES];
    size_t row_count;
    bool is_ordered;
    struct entry *sorted[SIDES]; /* Column after column. */
    bool *taken;                 /* Of the result's columns. */
    uint64_t *scratch[SIDES];
    size_t pairings_left;
    struct arena arena;
};

static int order_entries(const void *a, const void *b)
{
    return value_order(&((const struct entry *)a)->value, &((const struct entry *)b)->value);
}

static int order_hashes(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

    return (x > y) - (x < y);
}

static struct entry *sort_columns(struct arena *arena, const struct db_rows *rows)
{
    struct entry *sorted = ARENA_NEW(arena, struct entry, rows->row_count * rows->column_count);

    for (size_t column = 0; column < rows->column_count; column++) {
        struct entry *entries = sorted + column * rows->row_count;

        for (size_t row = 0; row < rows->row_count; row++)
            entries[row] = (struct entry){ value_of(db_cell(rows, row, column)), row };
        qsort(entries, rows->row_count, sizeof(*entries), order_entries);
    }
    return sorted;
}

/* Whether the column rises or falls all the way down, NULLs aside. */
static bool sorts_rows(const struct db_rows *rows, size_t column)
{
    struct value last = { 0 };
    bool rises = false, falls = false;

    for (size_t row = 0; row < rows->row_count; row++) {
        struct value value = value_of(db_cell(rows, row, column));

        if (!value.text.ptr)
            continue;
        rises |= last.text.ptr && value_order(&last, &value) < 0;
        falls |= last.text.ptr && value_order(&last, &value) > 0;
        last = value;
    }
    return rises != falls;
}

static bool sides_equal(const struct comparison *comparison, uint64_t *const values[SIDES])
{
    return memcmp(values[GOLD], values[RESULT], comparison->row_count * sizeof(uint64_t)) == 0;
}

/* Leaves the labels in scratch, by row. False if the columns do not agree. */
static bool label_cells(struct comparison *comparison, size_t gold_column, size_t result_column)
{
    const struct entry *gold = comparison->sorted[GOLD] + gold_column * comparison->row_count;
    const struct entry *result = comparison->sorted[RESULT] + result_column * comparison->row_count;

    for (size_t i = 0, label = 0; i < comparison->row_count; i++) {
        if (!value_agrees(&gold[i].value, &result[i].value))
            return false;
        label +=
            i && order_entries(&gold[i - 1], &gold[i]) && order_entries(&result[i - 1], &result[i]);
        comparison->scratch[GOLD][gold[i].row] = label;
        comparison->scratch[RESULT][result[i].row] = label;
    }
    return true;
}

/* Adds the labels to the rows. False if the sides no longer have the same rows. */
static bool refine(struct comparison *comparison, const struct partial *from, struct partial *to)
{
    for (size_t side = 0; side < SIDES; side++) {
        uint64_t *scratch = comparison->scratch[side];

        for (size_t row = 0; row < comparison->row_count; row++) {
            uint64_t pair[] = { from->hashes[side][row], scratch[row] };

            scratch[row] = map_hash((struct str){ (const char *)pair, sizeof(pair) });
            to->hashes[side][row] = scratch[row];
        }
        qsort(scratch, comparison->row_count, sizeof(*scratch), order_hashes);
    }
    return sides_equal(comparison, comparison->scratch);
}

/* Pairs the gold columns from this one on. There is a partial for each, and one more. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than an engine allows columns.
static bool pair_columns(struct comparison *comparison, struct partial *partials, size_t column)
{
    struct partial *from = &partials[column], *to = from + 1;

    if (column == comparison->rows[GOLD]->column_count)
        return !comparison->is_ordered || from->follows_key ||
               sides_equal(comparison, from->hashes);
    for (size_t other = 0; other < comparison->rows[RESULT]->column_count; other++) {
        if (comparison->taken[other] || !comparison->pairings_left ||
            !label_cells(comparison, column, other))
            continue;
        comparison->pairings_left--;
        to->follows_key = from->follows_key || (sides_equal(comparison, comparison->scratch) &&
                                                sorts_rows(comparison->rows[GOLD], column));
        comparison->taken[other] = true;
        if (refine(comparison, from, to) && pair_columns(comparison, partials, column + 1))
            return true;
        comparison->taken[other] = false;
    }
    return false;
}

bool compare_results(const struct db_rows *gold, const struct db_rows *result, bool is_ordered)
{
    if (gold->cut != DB_WHOLE || result->cut != DB_WHOLE || gold->row_count != result->row_count)
        return false;

    struct comparison comparison = {
        .rows = { gold, result },
        .row_count = gold->row_count,
        .is_ordered = is_ordered,
        .pairings_left = MAX_PAIRINGS_PER_COLUMN * gold->column_count,
    };
    struct arena *arena = &comparison.arena;
    struct partial *partials = ARENA_NEW(arena, struct partial, gold->column_count + 1);

    comparison.taken = ARENA_NEW(arena, bool, result->column_count);
    for (size_t side = 0; side < SIDES; side++) {
        comparison.sorted[side] = sort_columns(arena, comparison.rows[side]);
        comparison.scratch[side] = ARENA_NEW(arena, uint64_t, gold->row_count);
        for (size_t i = 0; i <= gold->column_count; i++)
            partials[i].hashes[side] = ARENA_NEW(arena, uint64_t, gold->row_count);
    }
    bool matches = pair_columns(&comparison, partials, 0);
    arena_free(arena);
    return matches;
}
