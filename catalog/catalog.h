/* An immutable catalog revision, safe to share between threads. Edits create a new one, so a
 * running turn never sees files change. All that it returns lives as long as it does. Descriptions,
 * synonyms and rules that name something hidden are left out. */
#pragma once

#include "catalog/snapshot.h"

/* The longest statement that the gateway takes. A built-in query keeps within it. */
#define SQL_MAX_LEN (32 * KIB)

struct catalog;

enum catalog_hidden {
    CATALOG_HIDDEN_UNSAID,
    CATALOG_HIDDEN_YES,
    CATALOG_HIDDEN_NO,
};

struct catalog_place {
    struct str path;
    unsigned line;
};

struct catalog_texts {
    struct str *items;
    size_t count;
};

/* One list of a column's values: its `enum_values`, its `sampled` ones, or an entry of enums/. */
struct catalog_values {
    struct catalog_place place;
    struct catalog_texts values;
    struct str *meanings; /* NULL, or one for each value, which may be empty. */
    uint64_t distinct;    /* How many the column holds, where the file says so; else 0. */
    struct str min, max;  /* A sampled range, which has no values. */
    bool complete;        /* No other value occurs. */
    bool sampled;         /* Read from the rows, not written by a person. */
};

struct catalog_column {
    struct str name;
    struct str type;
    struct str description;
    enum catalog_hidden hidden; /* As written. */
    unsigned line;
    bool out_of_reach; /* What catalog_hides_column says of it. */
    bool description_draft;
    struct catalog_texts synonyms;
    struct catalog_values *lists;
    size_t list_count;
    /* The pgvector column that holds this one's embeddings, and the model that made them. */
    struct str embedding_column, embedding_model;
};

/* Columns that together identify a row. */
struct catalog_key {
    struct catalog_texts columns;
    unsigned line;
    bool primary;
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
    unsigned line;
    bool description_draft;
    int64_t row_count_estimate; /* -1 if unknown. */
    struct catalog_texts synonyms;
    struct catalog_texts rules; /* Its business rules, measures and partition key, as prose. */
    struct catalog_key *keys;
    size_t key_count;
    const struct column_index *column_index; /* For catalog_find_column; NULL if they are few. */
};

enum catalog_cardinality {
    CATALOG_MANY_TO_ONE, /* Also where the file does not say. */
    CATALOG_ONE_TO_ONE,
    CATALOG_ONE_TO_MANY,
    CATALOG_MANY_TO_MANY,
};

/* From relationships/ or a table's foreign keys; one that is written in both appears once. */
struct catalog_relationship {
    struct catalog_place place;
    const struct catalog_table *from, *to;
    struct catalog_texts from_columns, to_columns; /* Paired in order. */
    enum catalog_cardinality cardinality;
    struct str description;
    bool inferred;
    bool hidden; /* It joins a hidden table or column. */
};

/* A section or table row of glossary.md. */
struct catalog_term {
    struct catalog_place place;
    struct str name;
    struct str definition;
};

/* A whole statement under `sql` or `sql_pattern` outside queries/. It may hold placeholders. */
struct catalog_example {
    struct catalog_place place;
    struct str name;
    struct str sql;
    bool hidden; /* It names something hidden, or its table is. */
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
    unsigned line; /* Of its SQL. */
};

/* These two block: call them off the loop. They return one reference, or NULL with an ERR_CATALOG
 * that names the file, line and cause. */
MUST_USE struct catalog *catalog_load(const char *folder, struct err *err);
MUST_USE struct catalog *catalog_from_files(const struct catalog_file *files, size_t count,
                                            struct err *err);
/* Likewise: the same catalog without any value that was sampled from the database. */
MUST_USE struct catalog *catalog_without_samples(const struct catalog *catalog, struct err *err);
/* Likewise: new files for a catalog, without samples if it is without them. */
MUST_USE struct catalog *catalog_revise(const struct catalog *catalog,
                                        const struct catalog_file *files, size_t count,
                                        struct err *err);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);
/* Above 0, and unlike that of any other revision in this process. */
uint64_t catalog_serial(const struct catalog *catalog);
/* Whether it has a reference besides the caller's. */
bool catalog_is_shared(const struct catalog *catalog);
/* Finds the faults that a file has whatever the others say. */
MUST_USE bool catalog_check_file(const struct catalog_file *file, struct err *err);

/* The exact bytes that it was built from, in path order. They name what is hidden. */
const struct catalog_file *catalog_files(const struct catalog *catalog, size_t *count);
/* NULL if there is none. */
const struct catalog_file *catalog_find_file(const struct catalog *catalog, struct str path);

/* What the model may read: nothing hidden is in it. */
struct snapshot *catalog_snapshot(const struct catalog *catalog);

/* Hidden ones included. */
const struct catalog_table *catalog_tables(const struct catalog *catalog, size_t *count);
/* Views included. */
size_t catalog_visible_table_count(const struct catalog *catalog);
size_t catalog_visible_view_count(const struct catalog *catalog);

const struct catalog_relationship *catalog_relationships(const struct catalog *catalog,
                                                         size_t *count);
const struct catalog_example *catalog_examples(const struct catalog *catalog, size_t *count);
/* None names anything hidden. */
const struct catalog_term *catalog_terms(const struct catalog *catalog, size_t *count);
/* Prose and queries that the model does not get, because they name something hidden. */
const struct catalog_place *catalog_withheld(const struct catalog *catalog, size_t *count);
/* Entries of enums/ for a table or column that the catalog lacks. */
const struct catalog_place *catalog_stray_lists(const struct catalog *catalog, size_t *count);

/* How a database's own names are matched with the catalog's. */
struct catalog_naming {
    struct str default_schema; /* Stands in where a file names no schema. */
    bool ignore_case;          /* As SQLite does. */
};

/* The entry for a live table, given the database's own spelling; NULL if it has none. */
const struct catalog_table *catalog_find_table(const struct catalog *catalog,
                                               const struct catalog_naming *naming,
                                               struct str schema, struct str name);
/* The column of that name, or failing that, one that differs only in case; or NULL. */
const struct catalog_column *catalog_find_column(const struct catalog_table *table,
                                                 struct str name);
/* Whether a live column, listed in the file or not, is out of reach: its file hides it, or it
 * looks secret and its file does not say `hidden: false`. The table may be NULL. */
bool catalog_hides_column(const struct catalog_table *table, struct str column);

/* People's queries in path order, then the built-in ones that list and count the tables. None names
 * anything hidden. */
const struct catalog_query *catalog_queries(const struct catalog *catalog, size_t *count);
/* The query that asks this very question, apart from case, spacing and punctuation; or NULL. */
const struct catalog_query *catalog_match_query(const struct catalog *catalog, struct str question);
/* Fills nearest with up to max queries, likeliest first, and returns how many. */
size_t catalog_nearest_queries(const struct catalog *catalog, struct str question,
                               const struct catalog_query **nearest, size_t max);

/* The catalog as compact text for the system prompt, worked out once per revision. A small catalog
 * goes whole; of a large one this is an outline that says what it leaves out. */
struct str catalog_digest(const struct catalog *catalog);
bool catalog_digest_is_whole(const struct catalog *catalog);
