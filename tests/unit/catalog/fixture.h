#pragma once

#include "catalog/catalog.h"
#include "tests/unit/test.h"

/* The arguments are a path, its text, another path, and so on. Valid until the next use. */
#define FILES(...) list_files(__VA_ARGS__, NULL)
const char *const *list_files(const char *first, ...);

struct catalog *load_files(const char *const *files);
/* The files must be refused with a message that holds this text. */
void assert_refused(const char *const *files, const char *message);

/* The PostgreSQL table of that name, as `table` or `schema.table`; or NULL. */
const struct catalog_table *table_named(const struct catalog *catalog, const char *name);

/* Append what a jailed worker would read: one file, which may be absent, or all paths and texts. */
bool read_snapshot_file(struct buf *out, const struct catalog *catalog, const char *path);
void read_snapshot(struct buf *out, const struct catalog *catalog);
void assert_snapshot_file(const struct catalog *catalog, const char *path, const char *text);

/* In any case. */
void assert_str_lacks(struct str actual, const char *part);

#define BY_WORDS(text) ((struct search_question){ text })
