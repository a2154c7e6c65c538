#include "sandbox/worker/pattern/bracket.h"

#include <ctype.h>

#include "sandbox/worker/text.h"

#define UNBOUNDED    \
    {                \
        0, WCHAR_MAX \
    }
#define UNCLOSED "a [ is never closed. Write \\[ for the character itself."

static const struct {
    const char *name;
    const char *members;
    struct bracket_bounds bounds;
    bool one_case;
} classes[] = {
    { "[:alpha:]", "\\p{L}", { 'A', WCHAR_MAX } },
    { "[:alnum:]", "\\p{L}\\p{Nd}", { '0', WCHAR_MAX } },
    { "[:upper:]", "\\p{Lu}", { 'A', WCHAR_MAX }, true },
    { "[:lower:]", "\\p{Ll}", { 'a', WCHAR_MAX }, true },
    { "[:digit:]", "0-9", { '0', '9' } },
    { "[:xdigit:]", "0-9A-Fa-f", { '0', 'f' } },
    { "[:space:]", BRACKET_SPACE, UNBOUNDED },
    { "[:blank:]", BRACKET_BLANK, UNBOUNDED },
    { "[:punct:]", "\\p{P}\\p{S}", UNBOUNDED },
    { "[:cntrl:]", "\\x00-\\x09\\x0b-\\x1f\\x7f-\\x9f", UNBOUNDED },
    { "[:print:]", "[:print:]", UNBOUNDED },
    { "[:graph:]", "[:graph:]", UNBOUNDED },
};

void bracket_add_character(struct buf *out, wchar_t c)
{
    if (c < 0x80 && isalnum(c))
        buf_putc(out, (char)c);
    else
        buf_printf(out, "\\x{%x}", (unsigned)c);
}

static void widen(struct bracket_bounds *bounds, struct bracket_bounds more)
{
    if (more.low < bounds->low)
        bounds->low = more.low;
    if (more.high > bounds->high)
        bounds->high = more.high;
}

static bool take_class(struct str *rest, bool ignore_case, struct buf *out,
                       struct bracket_bounds *bounds)
{
    for (size_t i = 0; i < ARRAY_LEN(classes); i++) {
        if (text_take(rest, classes[i].name)) {
            buf_puts(out, ignore_case && classes[i].one_case ? "\\p{L}" : classes[i].members);
            widen(bounds, classes[i].bounds);
            return true;
        }
    }
    return false;
}

/* A character, which may be written [.c.] or [=c=]. */
static bool take_member(struct str *rest, wchar_t *c)
{
    const char *closer = text_take(rest, "[.") ? ".]" : text_take(rest, "[=") ? "=]" : "";
    size_t length = text_decode(*rest, c);

    *rest = str_from(*rest, length);
    return length && text_take(rest, closer);
}

static const char *translate_range(struct str *rest, struct buf *out, struct bracket_bounds *bounds)
{
    wchar_t low, high;

    if (!take_member(rest, &low))
        return UNCLOSED;
    bracket_add_character(out, low);
    widen(bounds, (struct bracket_bounds){ low, low });
    if (str_starts(*rest, STR("-]")) || !text_take(rest, "-"))
        return NULL;
    if (!take_member(rest, &high))
        return UNCLOSED;
    if (high < low)
        return "a range in [...] runs backwards. Put a literal - last.";
    buf_puts(out, low < '\n' && high > '\n' ? "-\\x09\\x0b-" : "-");
    bracket_add_character(out, high);
    widen(bounds, (struct bracket_bounds){ low, high });
    return NULL;
}

const char *bracket_translate(struct str *rest, bool ignore_case, struct buf *out,
                              struct bracket_bounds *bounds)
{
    const char *error = NULL;
    struct str members, after;

    if (str_cut(*rest, ']', &members, &after) && members.len > 2 && members.ptr[0] == ':' &&
        str_ends(members, STR(":")))
        return "a class is written [[:space:]], not [:space:]";

    bool negated = text_take(rest, "^");
    buf_puts(out, negated ? "[^\\n" : "[");
    *bounds = negated ? (struct bracket_bounds)UNBOUNDED : (struct bracket_bounds){ WCHAR_MAX, 0 };
    /* A ] that comes first is a member. */
    do {
        if (!str_starts(*rest, STR("[:")))
            error = translate_range(rest, out, bounds);
        else if (!take_class(rest, ignore_case, out, bounds))
            error =
                "there is no such character class. Try [[:alpha:]], [[:digit:]] or [[:space:]].";
    } while (!error && !text_take(rest, "]"));
    buf_putc(out, ']');
    return error;
}
