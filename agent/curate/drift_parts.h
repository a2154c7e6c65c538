/* Shared by the files of the comparison. */
#pragma once

#include "agent/curate/drift.h"

#define DRIFT_ABSENT "is not in the database, or this role cannot read it"

struct drift {
    const struct survey *survey;
    const struct catalog *catalog;
    struct workspace *folder;
    bool mend;
    struct report *report;
    /* Each catalog table's live one, by position; NULL if it has vanished. */
    const struct schema_table **live;
    struct arena arena;

    /* The file being compared. */
    struct str path;
    struct edit *edit;
    struct buf remedy; /* The entries for the next edit. */
    struct arena file_arena;
};

MUST_USE bool drift_open(struct drift *drift, struct str path, struct err *err);
/* Opens the file at this path, or at the same with .yml, if that is the one that exists. */
MUST_USE bool drift_open_usual(struct drift *drift, const char *path, struct err *err);
MUST_USE bool drift_close(struct drift *drift, struct err *err);

/* Valid until the remedy is next written. */
struct str drift_take_remedy(struct drift *drift);
/* These two use up the remedy, on a map of the open file. Unless mending, they refuse. */
enum edit_result drift_set(struct drift *drift, const struct yaml_node *map);
enum edit_result drift_add(struct drift *drift, const struct yaml_node *map);

/* The line is one of the open file's. */
PRINTF_LIKE(3, 4) void drift_finding(struct drift *drift, unsigned line, const char *format, ...);
PRINTF_LIKE(2, 3) void drift_change(struct drift *drift, const char *format, ...);

/* NULL if the catalog lacks it. */
const struct catalog_table *drift_entry(const struct survey *survey, const struct catalog *catalog,
                                        const struct schema_table *table);
/* Unlike catalog_find_column, this minds case wherever the engine does. NULL if it is unlisted. */
const struct catalog_column *drift_column_entry(const struct survey *survey,
                                                const struct catalog_table *entry,
                                                const struct schema_column *column);
/* Lives until the file is closed. */
const char *drift_table_name(struct drift *drift, const struct schema_table *table);
bool drift_is_true(const struct yaml_node *map, const char *key);

/* By a factor of two or more. */
bool drift_estimate_is_off(const struct catalog_table *entry, const struct schema_table *table);
MUST_USE bool drift_table(struct drift *drift, const struct catalog_table *entry,
                          const struct schema_table *table, struct err *err);
MUST_USE bool drift_joins(struct drift *drift, struct err *err);

/* The node is the column's entry in the open file. */
void drift_values(struct drift *drift, const struct yaml_node *node,
                  const struct catalog_column *entry, const struct schema_column *column,
                  const char *name);
MUST_USE bool drift_enum_types(struct drift *drift, struct err *err);
