/* Splits Markdown into the pieces that a glossary is made of, and that hiding removes whole. */
#pragma once

#include "base/str.h"

enum markdown_kind {
    MARKDOWN_BLANK,
    MARKDOWN_HEADING,
    MARKDOWN_CODE, /* A fenced block. */
    MARKDOWN_ROW,  /* Of a table. */
    MARKDOWN_ITEM, /* Of a list, with what is indented below it. */
    MARKDOWN_PARAGRAPH,
};

struct markdown_block {
    enum markdown_kind kind;
    struct str text; /* Whole lines. */
    size_t level;    /* Of a heading. */
    unsigned line;
};

struct markdown_reader {
    struct str rest;
    unsigned lines_read;
};

/* False at the end. The blocks add up to the whole text. */
bool markdown_next(struct markdown_reader *reader, struct markdown_block *block);
