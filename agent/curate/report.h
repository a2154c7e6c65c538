/* What a catalog command did and found. A zeroed one is empty and ready. */
#pragma once

#include "agent/curate/survey.h"
#include "catalog/catalog.h"

struct report_item {
    struct catalog_place place; /* The path may be empty, and the line 0. */
    struct str message;
};

struct report_list {
    struct report_item *items;
    size_t count;
};

struct report {
    size_t tables, relationships, inferred_relationships, queries;
    size_t drafted, undescribed;
    struct report_list hidden;   /* The message is the name of what has just been hidden. */
    struct report_list changes;  /* Made to the files. */
    struct report_list findings; /* Where the catalog is untrue. */
    struct report_list warnings;
    struct arena arena;
};

void report_free(struct report *report);
/* The list is one of the report's. The message becomes a single line. */
PRINTF_LIKE(4, 5)
void report_add(struct report *report, struct report_list *list, struct catalog_place place,
                const char *format, ...);
PRINTF_LIKE(4, 0)
void report_vadd(struct report *report, struct report_list *list, struct catalog_place place,
                 const char *format, va_list args);
/* Without a column, it is the table that is hidden. */
void report_add_hidden(struct report *report, const struct survey *survey,
                       const struct schema_table *table, const struct schema_column *column);
void report_add_all_hidden(struct report *report, const struct survey *survey,
                           const struct schema_table *table);
/* Counts the tables and joins, and warns of each table that could not be sampled. */
void report_add_survey(struct report *report, const struct survey *survey);
/* Orders the findings by file and line. */
void report_sort(struct report *report);

/* Appends the count and the noun, with an s unless there is one. */
void report_write_count(struct buf *out, size_t count, const char *noun);
/* Appends the members of an object. Paths are shown with the folder before them. */
void report_write_json(struct buf *out, const struct report *report, const char *folder);
/* A line for each item, like "FOLDER/PATH:LINE: MESSAGE". */
void report_write_text(struct buf *out, const struct report *report, const char *folder);
