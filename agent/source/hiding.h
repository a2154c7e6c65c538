/* Keeps an accident from exposing what the catalog hid. A column that no file lists is readable, as
 * is a table that only a relationship names, so a file that is cut short, emptied or deleted would
 * otherwise widen the boundary. */
#pragma once

#include "base/arena.h"
#include "catalog/catalog.h"

/* What one file hid when it was last in force. */
struct hiding {
    struct catalog_file file;
    struct str schema, table;
    bool whole_table;
    struct catalog_texts columns;
    bool ends_hidden; /* The last of those is the last column that the file lists. */
};

struct hidings {
    struct hiding *items;
    size_t count;
};

/* Copies into the arena what the catalog hides, and the earlier hidings of tables that it lacks:
 * their files may yet come back in part. */
struct hidings hidings_of(struct arena *arena, const struct catalog *catalog,
                          const struct hidings *earlier);

/* The table, if the catalog exposes some of the hiding without evidently meaning to; then why holds
 * the cause and the remedy. The file at the path `whole` is known not to be cut short. */
const struct catalog_table *hiding_lost(const struct hiding *hiding, const struct catalog *catalog,
                                        struct str whole, struct err *why);

/* Whether a text, which need not parse, seems to hide something that the old one does not. */
bool hiding_attempted(struct str old, struct str text);

/* The catalog's entry for the hiding's table; NULL if it has none. */
const struct catalog_table *hiding_find_table(const struct hiding *hiding,
                                              const struct catalog *catalog);
/* The text of a file that hides the whole table. */
struct str hiding_whole_file(struct arena *arena, const struct catalog_table *table);
