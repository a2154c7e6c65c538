#include "catalog/markdown.h"
#include "catalog/read/reading.h"

struct glossary {
    struct catalog *catalog;
    struct str path;
    struct markdown_block heading;
    struct buf section; /* What stands under the heading, apart from terms of its own. */
};

static struct str without_markup(struct str text)
{
    static const char markup[] = " \t\n#*_`\":|-";

    while (text.len && strchr(markup, text.ptr[0]))
        text = str_from(text, 1);
    while (text.len && strchr(markup, text.ptr[text.len - 1]))
        text.len--;
    return text;
}

static void add_term(struct glossary *g, unsigned line, struct str name, struct str definition)
{
    struct catalog *catalog = g->catalog;

    name = without_markup(name);
    if (name.len && without_markup(definition).len)
        *ARENA_PUSH(&catalog->arena, catalog->terms, catalog->term_count) = (struct catalog_term){
            .place = { g->path, line },
            .name = arena_copy(&catalog->arena, name),
            .definition = arena_copy(&catalog->arena, str_trim(definition)),
        };
}

static void end_section(struct glossary *g)
{
    add_term(g, g->heading.line, g->heading.text, buf_str(&g->section));
    g->section.len = 0;
}

/* A table's header is the row above its rule of dashes. */
static bool is_header(struct markdown_reader after)
{
    struct markdown_block next;

    return markdown_next(&after, &next) && next.kind == MARKDOWN_ROW &&
           !without_markup(next.text).len;
}

static void read_row(struct glossary *g, const struct markdown_block *row)
{
    struct str name, cells;

    (void)str_cut(str_from(str_trim(row->text), 1), '|', &name, &cells);
    add_term(g, row->line, name, str_slice(cells, 0, cells.len - str_ends(cells, STR("|"))));
}

/* Reads `**Term**: definition`, alone or as a list item. */
static bool read_bold_term(struct glossary *g, const struct markdown_block *block)
{
    struct str text = str_trim(block->text), name, definition;

    if (block->kind == MARKDOWN_ITEM)
        text = str_trim(str_from(text, 1));
    if (!str_starts(text, STR("**")) || !str_cut(str_from(text, 2), '*', &name, &definition) ||
        !without_markup(definition).len || str_is(without_markup(name), "SQL"))
        return false;
    definition = str_from(definition, 1);
    add_term(g, block->line, name, str_from(definition, str_starts(definition, STR(":"))));
    return true;
}

void read_glossary(struct catalog *catalog, struct str path, struct str text)
{
    struct glossary g = { .catalog = catalog, .path = path };
    struct markdown_reader reader = { text };

    for (struct markdown_block block; markdown_next(&reader, &block);) {
        if (block.kind == MARKDOWN_HEADING) {
            end_section(&g);
            g.heading = block;
        } else if (block.kind == MARKDOWN_ROW) {
            if (!is_header(reader))
                read_row(&g, &block);
        } else if (without_markup(block.text).len) {
            /* Below a term's own heading, bold labels are parts of its definition. */
            bool may_be_term = block.kind == MARKDOWN_ITEM || !g.section.len;

            if (!may_be_term || !read_bold_term(&g, &block))
                buf_add(&g.section, block.text);
        }
    }
    end_section(&g);
    buf_free(&g.section);
}
