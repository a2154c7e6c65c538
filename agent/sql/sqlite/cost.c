#include "agent/sql/sqlite/cost.h"

#include <sqlite3.h>

#include "agent/db/sqlite_tokens.h"
#include "base/map.h"

/* Counting stops here, well past the size at which a scan is costly. */
#define MAX_COUNTED 1000000
/* The planner's own guesses, where it has no statistics. */
#define ROWS_PER_INDEX_KEY 10
#define SHARE_IN_RANGE 0.25
#define MAX_COST 1e18

enum plan_column {
    PLAN_ID,
    PLAN_PARENT,
    PLAN_DETAIL = 3,
};

enum size_column {
    SIZE_NAME,
    SIZE_ROWS,
    SIZE_VIEW_SQL,
};

struct estimate {
    struct arena *arena;
    const struct db_rows *plan;
    struct tokens tokens; /* Of the statement and its views, where the aliases are. */
    struct map sizes;     /* By name in lower case. */
    double visited;
    bool unknown;
};

void cost_ask_size(struct buf *query, struct str name, bool is_table)
{
    char *row = is_table
                    ? sqlite3_mprintf("(%Q, (SELECT count(*) FROM (SELECT 1 FROM \"%w\" LIMIT %d)),"
                                      " NULL)",
                                      name.ptr, name.ptr, MAX_COUNTED)
                    : sqlite3_mprintf("(NULL, NULL, (SELECT sql FROM sqlite_schema"
                                      " WHERE type = 'view' AND name = %Q))",
                                      name.ptr);

    buf_puts(query, query->len ? ", " : "VALUES ");
    buf_puts(query, row);
    sqlite3_free(row);
}

static double clamp(double value, double least, double most)
{
    value = value > most ? most : value;
    return value < least ? least : value;
}

static void note_size(struct estimate *estimate, struct str name, double rows)
{
    double *size = ARENA_NEW(estimate->arena, double, 1);

    *size = rows;
    *map_at(estimate->arena, &estimate->sizes, tokens_fold(estimate->arena, name)) = size;
}

static double size_named(struct estimate *estimate, struct str name)
{
    const double *size = map_get(&estimate->sizes, tokens_fold(estimate->arena, name));

    return size ? *size : -1;
}

/* A plan calls a table by its alias. Of several with one alias, this takes the largest. */
static double size_of(struct estimate *estimate, struct str name)
{
    struct tokens tokens = estimate->tokens;
    double size = size_named(estimate, name);

    for (size_t i = 2; i < tokens.count; i++) {
        if (!str_eq_nocase(tokens.items[i].text, name) || tokens_is(tokens, i + 1, "."))
            continue;

        size_t before = tokens_is(tokens, i - 1, "AS") ? i - 2 : i - 1;
        size = clamp(size_named(estimate, tokens.items[before].text), size, MAX_COST);
    }
    estimate->unknown |= size < 0;
    return size;
}

static struct str up_to(struct str text, struct str end)
{
    const char *found = memmem(text.ptr, text.len, end.ptr, end.len);

    return found ? str_slice(text, 0, (size_t)(found - text.ptr)) : text;
}

/* The rows that a SCAN or SEARCH gives each time, of the so many times that it is run. */
static double rows_of_loop(struct estimate *estimate, bool scans, struct str detail, double runs)
{
    struct str name = up_to(up_to(detail, STR(" USING ")), STR(" LEFT-JOIN"));
    struct str how = str_from(detail, name.len);

    if (str_ends(name, STR("CONSTANT ROW")) || str_ends(name, STR("CONSTANT ROWS")) ||
        (!scans && !str_contains(how, STR("?"))))
        return 1;

    double size = size_of(estimate, name);
    if (scans)
        return size;
    if (str_contains(how, STR("AUTOMATIC")))
        estimate->visited += size;
    if (!str_contains(how, STR("=?")))
        return size * SHARE_IN_RANGE;
    if (str_contains(how, STR("PRIMARY KEY")) || str_contains(how, STR("sqlite_autoindex")))
        return 1;
    return clamp(size / runs, 1, ROWS_PER_INDEX_KEY);
}

/* Takes the steps under one parent, each loop being inside those before it. Gives their rows. */
static double visit(struct estimate *estimate, size_t *at, struct str parent, double runs)
{
    const struct db_rows *plan = estimate->plan;
    double rows = 1, parts = 0;
    bool loops = false;

    while (*at < plan->row_count && str_eq(db_cell(plan, *at, PLAN_PARENT), parent)) {
        struct str id = db_cell(plan, *at, PLAN_ID), verb, rest;

        str_cut(db_cell(plan, (*at)++, PLAN_DETAIL), ' ', &verb, &rest);
        estimate->unknown |= str_is(verb, "RECURSIVE");
        if (str_in_list(" SCAN SEARCH ", verb)) {
            rows *= rows_of_loop(estimate, str_is(verb, "SCAN"), rest, runs * rows);
            rows = clamp(rows, 1, MAX_COST);
            estimate->visited += runs * rows;
            loops = true;
            continue;
        }

        bool per_row = str_in_list(" CORRELATED MULTI-INDEX ", verb);
        double inner = visit(estimate, at, id, per_row ? clamp(runs * rows, 1, MAX_COST) : runs);
        if (str_in_list(" MATERIALIZE CO-ROUTINE ", verb))
            note_size(estimate, rest, inner);
        parts += inner;
    }
    return loops ? rows : parts;
}

double cost_estimate(struct arena *arena, struct str sql, const struct db_rows *plan,
                     const struct db_rows *sizes)
{
    struct estimate estimate = { arena, plan };
    struct buf texts = { 0 };
    size_t at = 0;
    uint64_t rows;

    for (size_t i = 0; sizes && i < sizes->row_count; i++) {
        if (str_to_u64(db_cell(sizes, i, SIZE_ROWS), &rows))
            note_size(&estimate, db_cell(sizes, i, SIZE_NAME), (double)rows);
        buf_printf(&texts, "%.*s\n", STR_ARG(db_cell(sizes, i, SIZE_VIEW_SQL)));
    }
    buf_add(&texts, sql);
    estimate.tokens = tokens_read(arena, buf_str(&texts));
    visit(&estimate, &at, STR("0"), 1);
    buf_free(&texts);
    return estimate.unknown || plan->cut != DB_WHOLE ? -1 : clamp(estimate.visited, 0, MAX_COST);
}
