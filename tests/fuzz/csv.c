/* Writes rows as CSV and reads them back as RFC 4180 says. The first byte chooses the number of
 * columns. Then come their names and the cells, each ended by a |, with a lone ~ for NULL. */
#include "base/csv.h"
#include "agent/export/csv_rows.h"
#include "tests/fuzz/fuzz.h"

/* Takes a field and what ends it off the text. Gives a NULL ptr for one that is bare and empty. */
static struct str read_field(struct arena *arena, struct str *text, struct str ending)
{
    char *field = arena_alloc(arena, text->len + 1);
    bool is_quoted = str_starts(*text, STR("\""));
    size_t at = is_quoted, len = 0;

    for (;; at++) {
        assert(at < text->len);

        char c = text->ptr[at];
        if (is_quoted ? c == '"' && !str_starts(str_from(*text, ++at), STR("\""))
                      : c == ',' || c == '\r')
            break;
        assert(is_quoted || (c != '"' && c != '\n' && c != ';' && c != '\t'));
        field[len++] = c;
    }
    assert(str_starts(str_from(*text, at), ending));
    *text = str_from(*text, at + ending.len);
    return is_quoted || len ? (struct str){ field, len } : (struct str){ 0 };
}

static bool starts_formula(struct str text)
{
    text = str_trim(text);
    return text.len && text.ptr[0] && strchr("=+-@", text.ptr[0]);
}

/* Judged by the C library, not by the code under test. */
static bool is_negative_number(struct str text)
{
    char *end;

    if (!text.ptr)
        return false;
    (void)strtod(text.ptr, &end);
    return text.ptr[0] == '-' && end == text.ptr + text.len;
}

static void compare(struct str cell, struct str field)
{
    assert(!cell.ptr == !field.ptr);
    assert(!starts_formula(field) || is_negative_number(field));
    assert(str_eq(field, cell) || (starts_formula(cell) && str_starts(field, STR("'")) &&
                                   str_eq(str_from(field, 1), cell)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = fuzz_input(data, size), *texts = NULL, text = { 0 };
    struct db_rows *rows = db_rows_new();
    struct arena scratch = { 0 };
    struct buf out = { 0 };
    size_t width = 1 + fuzz_choose(&input, 4), count = 0;

    while (str_next(&input, '|', &text) || !count || count % width) {
        *ARENA_PUSH(&rows->arena, texts, count) =
            str_is(text, "~") ? (struct str){ 0 } : arena_copy(&rows->arena, text);
    }
    rows->column_count = width;
    rows->columns = ARENA_NEW(&rows->arena, struct db_column, width);
    for (size_t i = 0; i < width; i++)
        rows->columns[i].name = texts[i];
    rows->cells = texts + width;
    rows->row_count = count / width - 1;
    csv_add_heading(&out, rows);
    csv_add_rows(&out, rows);

    assert(str_starts(buf_str(&out), STR(CSV_START)));
    text = str_from(buf_str(&out), strlen(CSV_START));
    for (size_t i = 0; i < count; i++) {
        compare(texts[i], read_field(&scratch, &text, (i + 1) % width ? STR(",") : STR("\r\n")));
        arena_reset(&scratch);
    }
    assert(!text.len);
    arena_free(&scratch);
    buf_free(&out);
    db_rows_unref(rows);
    return 0;
}
