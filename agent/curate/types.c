#include "agent/curate/types.h"

#include <ctype.h>

/* Each is a list of one type's spellings, without spaces. */
static const char *const spellings[] = {
    " integer int int4 serial serial4 ",
    " bigint int8 bigserial serial8 ",
    " smallint int2 smallserial serial2 ",
    " numeric decimal ",
    " real float4 ",
    " doubleprecision float8 float double ",
    " boolean bool ",
    " charactervarying varchar ",
    " character char bpchar ",
    " timestampwithouttimezone timestamp ",
    " timestampwithtimezone timestamptz ",
    " timewithouttimezone time ",
    " timewithtimezone timetz ",
    " bitvarying varbit ",
};

struct type {
    struct buf name;      /* In lower case, without its schema, quotes or spaces. */
    struct buf modifiers; /* Like "(10,2)". */
    bool is_array;
};

static struct type parse(struct str text)
{
    struct type type = { 0 };
    bool in_parentheses = false;

    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = text.ptr[i];

        in_parentheses |= c == '(';
        if (c == '[' || c == ']')
            type.is_array = true;
        else if (c == '.' && !in_parentheses)
            type.name.len = 0;
        else if (c != ' ' && c != '"')
            buf_putc(in_parentheses ? &type.modifiers : &type.name, (char)tolower(c));
        in_parentheses &= c != ')';
    }
    return type;
}

static bool describes(struct str written, struct str actual)
{
    struct type a = parse(written), b = parse(actual);
    bool same = str_eq(buf_str(&a.name), buf_str(&b.name));

    for (size_t i = 0; !same && i < ARRAY_LEN(spellings); i++)
        same = str_in_list(spellings[i], buf_str(&a.name)) &&
               str_in_list(spellings[i], buf_str(&b.name));
    same = same && a.is_array == b.is_array &&
           (!a.modifiers.len || str_eq(buf_str(&a.modifiers), buf_str(&b.modifiers)));
    buf_free(&a.name);
    buf_free(&a.modifiers);
    buf_free(&b.name);
    buf_free(&b.modifiers);
    return same;
}

bool types_agree(struct str written, const struct schema_column *column)
{
    return !written.len || !column->type.len || str_eq(written, column->type) ||
           describes(written, column->type) || describes(written, column->base_type) ||
           (column->enum_type && str_is_nocase(written, "enum"));
}
