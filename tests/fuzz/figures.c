/* The figure checker. An input is an answer, and after each form feed one more part: the question,
 * a query, and its result as lines of cells between bars, under their names. */
#include "agent/checks/figures.h"

#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/trial.h"

#define MAX_COLUMNS 12

static const char *const standing[] = {
    "city|orders|sales|margin\nLyon|1204|98450.75|0.312\nPorto|860|61200.00|0.275\nGraz|415||0.198",
    "month|revenue\n2025-03|7100\n2026-01-01|8210\n2026-02-01|9040\n2026-03-01|11375",
};

/* A column's kind, and whether the result is cut, follow from the names. */
static struct db_rows *read_result(const char *text)
{
    struct str names, name, rest;
    size_t count = 1;

    str_cut(str_of(text), '\n', &names, &rest);
    for (size_t i = 0; i < names.len; i++)
        count += names.ptr[i] == '|';

    struct db_rows *rows = trial_rows(min_size(count, MAX_COLUMNS), rest.len ? rest.ptr : "");
    rows->cut = str_starts(names, STR("~")) ? DB_CUT_AT_ROWS : DB_WHOLE;
    rows->columns = ARENA_NEW(&rows->arena, struct db_column, rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        str_cut(names, '|', &name, &names);
        rows->columns[i] = (struct db_column){
            arena_copy(&rows->arena, name),
            str_is(name, "wait") ? STR("interval") : STR(""),
            str_ends(name, STR("s")) ? DB_KIND_NUMBER : DB_KIND_TEXT,
        };
    }
    return rows;
}

static void assert_sound(const struct figure *figure, struct str answer,
                         const struct figure_evidence *evidence, size_t count)
{
    assert(figure->text.len && figure->text.ptr == answer.ptr + figure->offset);
    assert(figure->offset + figure->text.len <= answer.len);
    assert(figure->how.len && figure->result <= count);
    if (!figure->result) {
        assert(figure->row < 0 && figure->column < 0);
        return;
    }

    const struct db_rows *rows = evidence[figure->result - 1].rows;
    assert(figure->row < (long)rows->row_count && figure->column < (long)rows->column_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str rest = fuzz_input(data, size), answer, question, sql;
    struct db_rows *rows[ARRAY_LEN(standing) + 1];
    struct figure_evidence evidence[ARRAY_LEN(rows)];
    struct arena arena = { 0 };
    struct figure *figures, *again;
    bool is_text = utf8_valid(rest);

    str_cut(rest, '\f', &answer, &rest);
    str_cut(rest, '\f', &question, &rest);
    str_cut(rest, '\f', &sql, &rest);
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        rows[i] = read_result(i < ARRAY_LEN(standing) ? standing[i] : arena_copy(&arena, rest).ptr);
        evidence[i] = (struct figure_evidence){ (unsigned)i + 1, sql, rows[i] };
    }

    size_t count = figures_check(&arena, answer, question, evidence, ARRAY_LEN(rows), &figures);
    size_t recount = figures_check(&arena, answer, question, evidence, ARRAY_LEN(rows), &again);
    assert(recount == count);
    for (size_t i = 0; i < count; i++) {
        assert_sound(&figures[i], answer, evidence, ARRAY_LEN(rows));
        assert(i == 0 || figures[i].offset >= figures[i - 1].offset + figures[i - 1].text.len);
        assert(figures[i].supported == again[i].supported && str_eq(figures[i].how, again[i].how));
        assert(!is_text || (utf8_valid(figures[i].text) && utf8_valid(figures[i].how)));
    }

    /* With no result and no question, nothing can support a figure. */
    count = figures_check(&arena, answer, STR(""), NULL, 0, &figures);
    for (size_t i = 0; i < count; i++)
        assert(!figures[i].supported);
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        db_rows_unref(rows[i]);
    arena_free(&arena);
    return 0;
}
