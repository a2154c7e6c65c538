#include "catalog/hide/redact.h"
#include "catalog/markdown.h"

#define HEADING_LEVELS 6

/* What goes with a block that is removed. */
struct removal {
    size_t section_level; /* All up to the next heading of this level; 0 for none. */
    bool rest_of_run;     /* All up to the next blank line. */
};

static bool goes_with(struct removal *removal, const struct markdown_block *block)
{
    if (block->kind == MARKDOWN_HEADING && block->level <= removal->section_level)
        removal->section_level = 0;
    if (block->kind == MARKDOWN_HEADING || block->kind == MARKDOWN_BLANK)
        removal->rest_of_run = false;
    return removal->section_level || removal->rest_of_run;
}

void redact_markdown(const struct redaction *file, struct buf *out)
{
    struct markdown_reader reader = { file->text };
    struct str headings[HEADING_LEVELS] = { 0 };
    struct buf context = { 0 };
    struct removal removal = { 0 };
    enum markdown_kind previous = MARKDOWN_BLANK;

    for (struct markdown_block block; markdown_next(&reader, &block); previous = block.kind) {
        if (block.kind == MARKDOWN_HEADING) {
            size_t level = min_size(block.level, HEADING_LEVELS);

            headings[level - 1] = block.text;
            context.len = 0;
            for (size_t i = 0; i < HEADING_LEVELS; i++) {
                if (i >= level)
                    headings[i] = STR("");
                buf_add(&context, headings[i]);
            }
        }
        if (goes_with(&removal, &block))
            continue;
        if (!hidden_names_in(file->names, NULL, buf_str(&context), block.text)) {
            buf_add(out, block.text);
            continue;
        }
        redact_note(file, block.line);
        removal.section_level = block.level;
        /* A paragraph introduces the list right below it, and a header its table. */
        removal.rest_of_run = block.kind == MARKDOWN_PARAGRAPH ||
                              (block.kind == MARKDOWN_ROW && previous != MARKDOWN_ROW);
    }
    buf_free(&context);
}
