#include "agent/curate/emit.h"

#include <ctype.h>
#include <utf8proc.h>

/* Reads one character; invalid bytes come one at a time, as -1. */
static int32_t next_character(struct str *rest)
{
    int32_t c;
    utf8proc_ssize_t len =
        utf8proc_iterate((const uint8_t *)rest->ptr, (utf8proc_ssize_t)rest->len, &c);

    *rest = str_from(*rest, len > 0 ? (size_t)len : 1);
    return len > 0 ? c : -1;
}

/* Controls, and what YAML takes for a line break or forbids. */
static bool needs_escape(int32_t c)
{
    return c < ' ' || (c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029 || c == 0xFEFF ||
           c == 0xFFFE || c == 0xFFFF;
}

static bool is_printable(struct str text, const char *also)
{
    while (text.len) {
        int32_t c = next_character(&text);

        if (needs_escape(c) && !(c > 0 && c < ' ' && strchr(also, c)))
            return false;
    }
    return true;
}

static bool can_be_plain(struct str text, bool in_flow)
{
    if (!text.len || !is_printable(text, "") || str_trim(text).len != text.len)
        return false;
    /* What starts otherwise could be a number, a date or an indicator. */
    unsigned char first = text.ptr[0];
    if (!isalpha(first) && first != '_' && first < 0x80)
        return false;
    for (size_t i = 0; in_flow && i < text.len; i++) {
        if (strchr(",[]{}:?", text.ptr[i]))
            return false;
    }
    return !str_contains(text, STR(": ")) && !str_contains(text, STR(" #")) &&
           !str_ends(text, STR(":")) &&
           !str_in_list_nocase(" null true false yes no on off y n ", text);
}

static void add_double_quoted(struct buf *out, struct str text)
{
    buf_putc(out, '"');
    while (text.len) {
        struct str before = text;
        int32_t c = next_character(&text);

        if (c == '"' || c == '\\')
            buf_printf(out, "\\%c", c);
        else if (c == '\n')
            buf_puts(out, "\\n");
        else if (needs_escape(c))
            buf_printf(out, "\\u%04X", c < 0 ? 0xFFFD : (unsigned)c);
        else
            buf_add(out, str_slice(before, 0, before.len - text.len));
    }
    buf_putc(out, '"');
}

static void add_scalar(struct buf *out, struct str text, bool in_flow)
{
    if (can_be_plain(text, in_flow))
        buf_add(out, text);
    else if (str_contains(text, STR("\"")) && !str_contains(text, STR("'")) &&
             is_printable(text, ""))
        buf_printf(out, "'%.*s'", STR_ARG(text));
    else
        add_double_quoted(out, text);
}

void emit_scalar(struct buf *out, struct str text)
{
    add_scalar(out, text, false);
}

void emit_flow_scalar(struct buf *out, struct str text)
{
    add_scalar(out, text, true);
}

void emit_list(struct buf *out, const struct str *items, size_t count)
{
    buf_putc(out, '[');
    for (size_t i = 0; i < count; i++) {
        buf_puts(out, i ? ", " : "");
        emit_flow_scalar(out, items[i]);
    }
    buf_putc(out, ']');
}

void emit_entry(struct buf *out, const char *lead, struct str text)
{
    if (!text.len)
        return;
    buf_printf(out, "%s: ", lead);
    if (str_contains(text, STR("\n")) && str_trim(text).len == text.len &&
        is_printable(text, "\n\t")) {
        int indent = (int)strspn(lead, " -") + 2;

        buf_puts(out, "|-");
        for (struct str line; str_next(&text, '\n', &line);)
            buf_printf(out, "\n%*s%.*s", line.len ? indent : 0, "", STR_ARG(line));
    } else {
        emit_scalar(out, text);
    }
    buf_putc(out, '\n');
}

void emit_list_entry(struct buf *out, const char *lead, const struct str *items, size_t count)
{
    buf_printf(out, "%s: ", lead);
    emit_list(out, items, count);
    buf_putc(out, '\n');
}
