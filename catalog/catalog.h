/* An immutable catalog revision, safe to share between threads. Edits create a new one, so a
 * running turn never sees files change. All that it returns lives as long as it does. */
#pragma once

#include "catalog/snapshot.h"

struct catalog;

enum catalog_hidden {
    CATALOG_HIDDEN_UNSAID,
    CATALOG_HIDDEN_YES,
    CATALOG_HIDDEN_NO,
};

struct catalog_column {
    struct str name;
    struct str type;
    struct str description;
    enum catalog_hidden hidden;
};

/* A table or view that has a file, or that a relationship names. */
struct catalog_table {
    struct str schema; /* Empty if the catalog names none. */
    struct str name;
    struct str path; /* Empty if it has no file. */
    struct str description;
    bool is_view;
    bool hidden;
    struct catalog_column *columns;
    size_t column_count;
};

/* A verified query. */
struct catalog_query {
    struct str path;
    struct str question;
    struct str *also_asked;
    size_t also_asked_count;
    struct str sql;
    struct str chart; /* The input of generateChart as a JSON object, or empty. */
    bool built_in;
};

/* These two block: call them off the loop. They return one reference, or NULL with an ERR_CATALOG
 * that names the file, line and cause. */
MUST_USE struct catalog *catalog_load(const char *folder, struct err *err);
MUST_USE struct catalog *catalog_from_files(const struct catalog_file *files, size_t count,
                                            struct err *err);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);

/* What the model may read: nothing hidden is in it. */
struct snapshot *catalog_snapshot(const struct catalog *catalog);

/* Hidden ones included. */
const struct catalog_table *catalog_tables(const struct catalog *catalog, size_t *count);
size_t catalog_visible_table_count(const struct catalog *catalog);

/* How a database's own names are matched with the catalog's. */
struct catalog_naming {
    struct str default_schema; /* Stands in where a file names no schema. */
    bool ignore_case;          /* As SQLite does. */
};

/* The entry for a live table, given the database's own spelling; NULL if it has none. */
const struct catalog_table *catalog_find_table(const struct catalog *catalog,
                                               const struct catalog_naming *naming,
                                               struct str schema, struct str name);
/* Whether a live column, listed in the file or not, is out of reach: its file hides it, or it
 * looks secret and its file does not say `hidden: false`. The table may be NULL. */
bool catalog_hides_column(const struct catalog_table *table, struct str column);

/* People's queries in path order, then the built-in ones that list and count the tables. */
const struct catalog_query *catalog_queries(const struct catalog *catalog, size_t *count);
/* The query that asks this very question, apart from case, spacing and punctuation; or NULL. */
const struct catalog_query *catalog_match_query(const struct catalog *catalog, struct str question);
/* Fills nearest with up to max queries, likeliest first, and returns how many. */
size_t catalog_nearest_queries(const struct catalog *catalog, struct str question,
                               const struct catalog_query **nearest, size_t max);

/* The catalog as compact text for the system prompt, worked out once per revision. A small catalog
 * goes whole; of a large one this is an outline that says what it leaves out. */
struct str catalog_digest(const struct catalog *catalog);
