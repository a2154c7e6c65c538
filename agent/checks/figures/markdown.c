/* Markdown's blocks: which lines are prose, and what each stands under. */
#include "agent/checks/figures/prose.h"

#define MAX_DEPTH 8

struct outline {
    struct fig_reader *reader;
    struct fig_sentence *first, *last;
    const struct fig_sentence *heading, *lead_in, *header;

    struct {
        size_t indent;
        const struct fig_sentence *item;
    } open[MAX_DEPTH];

    size_t depth;
};

static size_t leading(struct str text, const char *set)
{
    size_t len = 0;

    while (fig_byte(text, len) && strchr(set, text.ptr[len]))
        len++;
    return len;
}

static bool is_fence(struct str line)
{
    return str_starts(line, STR("```")) || str_starts(line, STR("~~~"));
}

/* The line under a table's header. */
static bool is_rule(struct str line)
{
    return leading(line, "|-: \t\r") == line.len && str_contains(line, STR("-")) &&
           str_contains(line, STR("|"));
}

/* The length of "- " or "**1.** " at the line's start; or 0. */
static size_t marker_len(struct str line)
{
    if (leading(line, "-*+") == 1 && fig_byte(line, 1) == ' ')
        return 2;
    if (str_starts(line, STR("• ")))
        return strlen("• ");

    size_t at = leading(line, "*"), digits = leading(str_from(line, at), "0123456789");
    at += digits;
    if (digits == 0 || digits > 4 || leading(str_from(line, at), ".)") != 1)
        return 0;
    at += 1 + leading(str_from(line, at + 1), "*");
    return fig_byte(line, at) == ' ' ? at + 1 : 0;
}

static struct str peek_line(struct str rest)
{
    struct str line, after;

    str_cut(rest, '\n', &line, &after);
    return line;
}

/* Joins the lines that a wrapped sentence runs on to. */
static struct str unwrap(struct str line, struct str *rest)
{
    struct str next;

    while (line.len && !strchr(".:!?*", line.ptr[line.len - 1])) {
        next = str_trim(peek_line(*rest));

        char first = fig_byte(next, 0);
        if (marker_len(next) || str_contains(next, STR("|")) ||
            !((first >= 'a' && first <= 'z') || fig_is_digit(first) || first == '$'))
            break;
        line.len = (size_t)(next.ptr + next.len - line.ptr);
        str_next(rest, '\n', &next);
    }
    return line;
}

/* Gives the block's first sentence; or NULL. */
static struct fig_sentence *add_block(struct outline *outline, struct str text, bool table_row,
                                      struct fig_sentence like)
{
    struct fig_sentence *first = NULL;

    while (text.len) {
        struct fig_sentence *sentence = ARENA_NEW(outline->reader->arena, struct fig_sentence, 1);

        *sentence = like;
        sentence->previous = outline->last;
        sentence->opens = !first;
        fig_sentence_read(outline->reader, &text, table_row, sentence);
        if (sentence->count == 0)
            continue;
        fig_sentence_settle(outline->reader, sentence);
        *(outline->last ? &outline->last->next : &outline->first) = sentence;
        outline->last = sentence;
        first = first ? first : sentence;
    }
    return first;
}

static const struct fig_sentence *parent_of(const struct outline *outline)
{
    if (outline->depth)
        return outline->open[outline->depth - 1].item;
    return outline->lead_in ? outline->lead_in : outline->heading;
}

static void add_item(struct outline *outline, struct str text, size_t indent)
{
    while (outline->depth &&
           (outline->open[outline->depth - 1].indent >= indent || outline->depth == MAX_DEPTH))
        outline->depth--;

    struct fig_sentence like = { .parent = parent_of(outline), .listed = true, .titles = true };
    outline->open[outline->depth].indent = indent;
    outline->open[outline->depth].item = add_block(outline, text, false, like);
    outline->depth++;
}

static void add_paragraph(struct outline *outline, struct str text)
{
    size_t hashes = leading(text, "#");
    bool bold = str_starts(text, STR("**")) && str_ends(text, STR("**")) &&
                !str_contains(str_slice(text, 2, text.len - 2), STR("*"));

    outline->depth = 0;
    outline->lead_in = NULL;
    if (bold || (hashes && fig_byte(text, hashes) == ' ')) {
        text = str_trim(str_from(text, hashes));
        outline->heading = add_block(outline, str_from(text, marker_len(text)), false,
                                     (struct fig_sentence){ .titles = hashes || text.len < 40 });
    } else if (add_block(outline, text, false,
                         (struct fig_sentence){ .parent = outline->heading }) &&
               str_ends(text, STR(":"))) {
        outline->lead_in = outline->last;
    }
}

static void add_row(struct outline *outline, struct str line)
{
    struct fig_sentence like = { .parent = parent_of(outline),
                                 .header = outline->header,
                                 .listed = outline->header != NULL };
    const struct fig_sentence *row =
        add_block(outline, str_from(line, fig_byte(line, 0) == '|'), true, like);

    outline->header = outline->header ? outline->header : row;
}

struct fig_sentence *fig_prose_read(struct fig_reader *reader, struct str markdown)
{
    struct outline outline = { reader };
    struct str line;
    bool fenced = false;

    while (str_next(&markdown, '\n', &line)) {
        size_t indent = leading(line, " \t>");

        line = str_trim(str_from(line, indent));
        fenced ^= is_fence(line);
        if (fenced || is_fence(line) || is_rule(line))
            continue;
        if (str_contains(line, STR("|")) && (outline.header || is_rule(peek_line(markdown)))) {
            add_row(&outline, line);
            continue;
        }
        outline.header = NULL;
        if (marker_len(line))
            add_item(&outline, unwrap(str_from(line, marker_len(line)), &markdown), indent);
        else if (line.len && indent && outline.depth)
            add_item(&outline, unwrap(line, &markdown), indent);
        else if (line.len)
            add_paragraph(&outline, line.ptr[0] == '#' ? line : unwrap(line, &markdown));
    }
    fig_settle_conventions(reader, outline.first);
    return outline.first;
}
