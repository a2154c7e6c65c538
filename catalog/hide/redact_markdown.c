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
    size_t contexts[HEADING_LEVELS + 1] = { 0 }; /* Each of the headings down to that level. */
    struct removal removal = { 0 };
    enum markdown_kind previous = MARKDOWN_BLANK;

    for (struct markdown_block block; markdown_next(&reader, &block); previous = block.kind) {
        if (block.kind == MARKDOWN_HEADING) {
            size_t level = min_size(block.level, HEADING_LEVELS);
            size_t context = hidden_names_extend(file->names, contexts[level - 1], block.text);

            while (level <= HEADING_LEVELS)
                contexts[level++] = context;
        }
        if (goes_with(&removal, &block))
            continue;
        if (!hidden_names_in(file->names, NULL, contexts[HEADING_LEVELS], block.text)) {
            buf_add(out, block.text);
            continue;
        }
        redact_note(file, block.line);
        removal.section_level = block.level;
        /* A paragraph introduces the list right below it, and a header its table. */
        removal.rest_of_run = block.kind == MARKDOWN_PARAGRAPH ||
                              (block.kind == MARKDOWN_ROW && previous != MARKDOWN_ROW);
    }
}
