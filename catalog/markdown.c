#include "catalog/markdown.h"

static struct str first_line(struct str text)
{
    struct str line, after;

    (void)str_cut(text, '\n', &line, &after);
    return line;
}

static size_t count_leading(struct str text, const char *characters)
{
    size_t count = 0;

    while (count < text.len && text.ptr[count] && strchr(characters, text.ptr[count]))
        count++;
    return count;
}

static bool is_item(struct str line)
{
    size_t digits = count_leading(line, "0123456789");
    size_t marker =
        digits + count_leading(str_slice(line, digits, digits + 1), digits ? ".)" : "-*+");

    return marker > digits && count_leading(str_from(line, marker), " \t");
}

static enum markdown_kind kind_of(struct str line)
{
    line = str_trim(line);
    if (!line.len)
        return MARKDOWN_BLANK;
    if (line.ptr[0] == '#' && count_leading(str_from(line, count_leading(line, "#")), " \t"))
        return MARKDOWN_HEADING;
    if (str_starts(line, STR("```")) || str_starts(line, STR("~~~")))
        return MARKDOWN_CODE;
    if (line.ptr[0] == '|')
        return MARKDOWN_ROW;
    return is_item(line) ? MARKDOWN_ITEM : MARKDOWN_PARAGRAPH;
}

static struct str take_line(struct markdown_reader *reader)
{
    struct str line = first_line(reader->rest);

    reader->rest = str_from(reader->rest, line.len + 1);
    reader->lines_read++;
    return line;
}

static bool continues(enum markdown_kind kind, struct str first, struct str line)
{
    enum markdown_kind next = kind_of(line);

    if (kind == MARKDOWN_ITEM && next == MARKDOWN_ITEM)
        return count_leading(line, " \t") > count_leading(first, " \t");
    return (kind == MARKDOWN_ITEM || kind == MARKDOWN_PARAGRAPH) && next == MARKDOWN_PARAGRAPH;
}

bool markdown_next(struct markdown_reader *reader, struct markdown_block *block)
{
    struct str start = reader->rest;

    if (!start.len)
        return false;

    struct str first = take_line(reader);
    *block = (struct markdown_block){ .kind = kind_of(first), .line = reader->lines_read };
    if (block->kind == MARKDOWN_HEADING)
        block->level = count_leading(str_trim(first), "#");
    if (block->kind == MARKDOWN_CODE) {
        struct str fence = str_slice(str_trim(first), 0, 3);

        while (reader->rest.len && !str_starts(str_trim(take_line(reader)), fence))
            continue;
    }
    while (reader->rest.len && continues(block->kind, first, first_line(reader->rest)))
        (void)take_line(reader);
    block->text = str_slice(start, 0, start.len - reader->rest.len);
    return true;
}
