#include "agent/turn/references.h"

#include <ctype.h>

#define MAX_REFERENCE 200
/* A short reference can name a cell of megabytes, any number of times. */
#define MAX_FILLED_BYTES MIB
#define MAX_WORD (2 * KIB)

void markdown_add_text(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] && strchr("\\`*_[]<>&|~#", text.ptr[i]))
            buf_putc(out, '\\');
        buf_putc(out, (char)(iscntrl((unsigned char)text.ptr[i]) ? ' ' : text.ptr[i]));
    }
}

static long find_column(const struct db_rows *rows, struct str name)
{
    long found = -1;

    if (name.len > 2 && name.ptr[0] == '"' && str_ends(name, STR("\"")))
        name = str_slice(name, 1, name.len - 1);
    for (size_t i = 0; i < rows->column_count; i++) {
        if (str_eq(rows->columns[i].name, name))
            return (long)i;
        if (found < 0 && str_eq_nocase(rows->columns[i].name, name))
            found = (long)i;
    }
    return found;
}

/* Reads rN.COLUMN, rN[ROW].COLUMN or rN[last].COLUMN into the figure. Returns its result, or NULL
 * with the reason in how. */
static struct exhibit *resolve(struct evidence *evidence, struct str body, struct figure *figure)
{
    struct str place, name, id, index;
    uint64_t number, row = 1;
    bool has_column = str_cut(str_trim(body), '.', &place, &name);
    bool has_row = str_cut(place, '[', &id, &index);

    figure->how = STR("a reference is written like {{r1[2].column}}");
    if (!has_column || !str_starts(id, STR("r")) || !str_to_u64(str_from(id, 1), &number))
        return NULL;

    struct exhibit *exhibit = evidence_find(evidence, number);
    figure->how = STR("there is no such result");
    if (!exhibit)
        return NULL;

    const struct db_rows *rows = exhibit->result->rows;
    if (str_is(index, "last]"))
        row = rows->row_count;
    else if (has_row && !str_to_u64(str_slice(index, 0, index.len - 1), &row))
        row = 0;
    figure->how = STR("the result has no such row; rows count from 1");
    if (row == 0 || row > rows->row_count)
        return NULL;

    long column = find_column(rows, name);
    figure->how = STR("the result has no such column");
    if (column < 0)
        return NULL;
    *figure = (struct figure){ .supported = true,
                               .result = exhibit->number,
                               .row = (long)row - 1,
                               .column = column,
                               .how = STR("a cell, filled in") };
    return exhibit;
}

static struct str last_word(struct str text)
{
    size_t start = text.len;

    while (start && text.len - start < MAX_WORD && !isspace((unsigned char)text.ptr[start - 1]))
        start--;
    return str_from(text, start);
}

/* A value in a link's address would leave with the first click. This catches a mistake: a model
 * that meant to could build the address in SQL. */
static bool in_address(struct str before, struct str pending)
{
    struct str word = last_word(pending);
    struct buf whole = { 0 };

    if (word.len == pending.len)
        buf_add(&whole, last_word(before));
    buf_add(&whole, word);
    word = buf_str(&whole);
    bool found = str_contains(word, STR("//")) || str_contains(word, STR("](")) ||
                 str_contains(word, STR("www."));
    buf_free(&whole);
    return found;
}

static bool add_cell(struct references *references, const struct db_rows *rows,
                     struct figure *figure, struct buf *out)
{
    struct str cell = db_cell(rows, (size_t)figure->row, (size_t)figure->column);

    if (cell.len > MAX_FILLED_BYTES - references->filled_bytes) {
        *figure = (struct figure){ .row = -1,
                                   .column = -1,
                                   .how = STR("one answer may quote at most 1 MiB of cells") };
        return false;
    }
    references->filled_bytes += cell.len;
    markdown_add_text(out, str_trim(cell).len ? cell : cell.ptr ? STR("(blank)") : STR("NULL"));
    return true;
}

static void fill(struct references *references, struct evidence *evidence, struct str before,
                 struct str reference, struct buf *out)
{
    struct figure *figure = ARENA_PUSH(&references->arena, references->filled, references->count);
    struct exhibit *exhibit = NULL;
    size_t start = out->len;

    *figure = (struct figure){ .row = -1, .column = -1, .how = STR("a link cannot hold a value") };
    if (!in_address(before, buf_str(out)))
        exhibit = resolve(evidence, str_slice(reference, 2, reference.len - 2), figure);
    if (!exhibit || !add_cell(references, exhibit->result->rows, figure, out))
        buf_add(out, reference);
    figure->offset = before.len + start;
    figure->text = arena_copy(&references->arena, str_from(buf_str(out), start));
}

void references_fill(struct references *references, struct evidence *evidence, struct str before,
                     struct str delta, bool last, struct buf *out)
{
    buf_add(&references->held, delta);

    struct str rest = buf_str(&references->held);
    while (rest.len) {
        struct str window = str_slice(rest, 0, MAX_REFERENCE);
        bool opens = str_starts(rest, STR("{{")) && !str_starts(rest, STR("{{{"));
        const char *close = opens ? memmem(window.ptr, window.len, "}}", 2) : NULL;
        size_t taken = close ? (size_t)(close - rest.ptr) + 2 : 1;

        if (close)
            fill(references, evidence, before, str_slice(rest, 0, taken), out);
        else if (!last && rest.len < MAX_REFERENCE && (opens || str_is(rest, "{")))
            break;
        else
            buf_putc(out, rest.ptr[0]);
        rest = str_from(rest, taken);
    }
    buf_drop(&references->held, references->held.len - rest.len);
}

void references_clear(struct references *references)
{
    references->filled = NULL;
    references->count = references->filled_bytes = 0;
}

void references_free(struct references *references)
{
    buf_free(&references->held);
    arena_free(&references->arena);
}
